"""Notes where a project's modules are imported from, during a warm-up run.

It runs inside someone else's program, as `sitecustomize`, and changes no import's outcome.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.machinery import PathFinder
from importlib.util import module_from_spec

MODULES = os.environ.get("NOISEGATE_IMPORT_MODULES", "").split()
WATCHER = os.environ.get("NOISEGATE_IMPORT_WATCHER", "")
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


def is_standard(path: str) -> bool:
    return path.startswith(STANDARD_LIBRARY) and "-packages" + os.sep not in path


class Watcher:
    noisegate = True

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: object = None
    ) -> None:
        parts = fullname.split(".")
        if parts[0] not in MODULES and ".".join(parts[:2]) not in MODULES:
            return
        finders = (f for f in sys.meta_path if f is not self and hasattr(f, "find_spec"))
        spec = next(filter(None, (finder.find_spec(fullname, path) for finder in finders)), None)
        if spec and spec.has_location and spec.origin and not is_standard(spec.origin):
            with open(WATCHER + ".log", "ab") as log:
                log.write(os.fsencode(f"{fullname} {os.path.realpath(spec.origin)}\n"))


def run_hidden_sitecustomize() -> None:
    others = [folder for folder in sys.path if folder != os.path.dirname(WATCHER)]
    spec = PathFinder.find_spec("sitecustomize", others)
    if spec and spec.loader:
        sys.modules["sitecustomize"] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules["sitecustomize"])


if not any(hasattr(finder, "noisegate") for finder in sys.meta_path):
    sys.meta_path.insert(0, Watcher())
if __name__ == "sitecustomize":
    run_hidden_sitecustomize()
