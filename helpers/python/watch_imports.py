"""Notes where a project's modules are imported from, during a warm-up run.

It runs inside someone else's program, as `sitecustomize`, and changes no import's outcome.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import module_from_spec

# "package/", "module" and "namespace.member", as in runner/python/layout.h.
MODULES = os.environ.get("NOISEGATE_IMPORT_MODULES", "").split()
WATCHER = os.environ.get("NOISEGATE_IMPORT_WATCHER", "")
STANDARD_LIBRARY = os.path.dirname(os.__file__) + os.sep


def is_standard(path: str) -> bool:
    return path.startswith(STANDARD_LIBRARY) and "-packages" + os.sep not in path


def has_the_projects_shape(parts: list[str], spec: ModuleSpec) -> bool:
    """An installed package is no copy of a script, or of a folder of scripts, that has its name."""
    if parts[0] + "/" in MODULES:
        return True
    if len(parts) == 1:
        return parts[0] in MODULES and spec.submodule_search_locations is None
    in_namespace = getattr(sys.modules.get(parts[0]), "__file__", None) is None
    return in_namespace and ".".join(parts[:2]) in MODULES


class Watcher:
    noisegate = True

    def find_spec(
        self, fullname: str, path: Sequence[str] | None = None, target: object = None
    ) -> None:
        parts = fullname.split(".")
        if not any(name in MODULES for name in (parts[0], parts[0] + "/", ".".join(parts[:2]))):
            return
        # An earlier finder has declined, or is the one that asks.
        later = sys.meta_path[[each is self for each in sys.meta_path].index(True) + 1:]
        finders = (finder for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(fullname, path) for finder in finders)), None)
        if spec and spec.has_location and spec.origin and not is_standard(spec.origin):
            if has_the_projects_shape(parts, spec):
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
