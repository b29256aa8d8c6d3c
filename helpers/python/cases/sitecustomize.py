"""Loads the hooks that the environment asks for, in every Python process of a benchmark.

noisegate_cases is left until the process imports a harness, whose timing calls it takes over.
"""

from __future__ import annotations

import atexit
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec
from types import ModuleType

HARNESSES = ("triton.testing", "flashinfer.testing.utils", "torch.utils.benchmark.utils.timer")
FOLDER = os.path.dirname(__file__)
INTERRUPTED_STATUS = 130


def load(name: str) -> ModuleType:
    sys.path.insert(0, FOLDER)
    try:
        return __import__(name)
    finally:
        sys.path.remove(FOLDER)


class Finder:
    takes_cases = True

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if fullname not in HARNESSES:
            return None
        later = sys.meta_path[[each is self for each in sys.meta_path].index(True) + 1:]
        spec = next(filter(None, (finder.find_spec(fullname, path) for finder in later)), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_take_over(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == fullname:
                    load("noisegate_cases").take_over(module)

            setattr(spec.loader, "exec_module", execute_and_take_over)
        return spec


def skip_teardown() -> None:
    """This runs after all of the program's own clean-up. Taking PyTorch apart takes a second."""
    cases = sys.modules.get("noisegate_cases")
    if cases and cases.Case.interrupted:
        os._exit(INTERRUPTED_STATUS)


def run_hidden_sitecustomize() -> None:
    sys.path[:] = [folder for folder in sys.path if folder != FOLDER]
    spec = PathFinder.find_spec("sitecustomize")
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


if "NOISEGATE_BYTECODE" in os.environ:
    load("noisegate_bytecode")
if "NOISEGATE_CASES" in os.environ and not any(hasattr(f, "takes_cases") for f in sys.meta_path):
    sys.meta_path.insert(0, Finder())
    atexit.register(skip_teardown)
if "NOISEGATE_ORIGINS" in os.environ:
    load("noisegate_origins")
if __name__ == "sitecustomize":
    run_hidden_sitecustomize()
