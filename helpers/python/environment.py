"""Run by the runner's own python3, which alone knows where its packages and scripts are.

environment.py layer FOLDER ROOT...   makes a virtualenv that sees ROOT..., then those packages
environment.py state                  prints a line for each of them that changes when it does
"""

from __future__ import annotations

import hashlib
import os
import shlex
import shutil
import site
import sys
import venv
from pathlib import Path

# Python runs a line of a .pth file that starts with `import`. This one outlasts a command that
# sets its own PYTHONPATH, which is the other way in for watch_imports.py and for cases/.
WATCH = (
    "import os; hooks = map(os.environ.get, ['NOISEGATE_IMPORT_WATCHER', 'NOISEGATE_CASES_HOOK']); "
    "[exec(open(hook).read(), {'__name__': 'noisegate', '__file__': hook}) "
    "for hook in hooks if hook]"
)

# FlashInfer loads this package's prebuilt kernels in place of compiling those in its tree. The line
# hides it, unless the side's build has installed it.
HIDE_PREBUILT = (
    "import importlib.util, sys; name = 'flashinfer_jit_cache'; "
    "importlib.util.find_spec(name) or sys.modules.setdefault(name, None)"
)


def package_folders() -> list[str]:
    folders = {*site.getsitepackages(), site.getusersitepackages()}
    return [folder for folder in sys.path if folder in folders]


def own_scripts() -> dict[str, Path]:
    """The commands on PATH that start this interpreter, whichever virtualenv is active."""
    interpreter = os.fsencode(Path(sys.executable).with_name("python"))
    found: dict[str, Path] = {}
    for folder in reversed(os.get_exec_path()):
        for script in Path(folder).glob("*") if os.access(folder, os.R_OK) else []:
            if not os.access(script, os.R_OK | os.X_OK) or not script.is_file():
                continue
            with script.open("rb") as file:
                first, second = file.readline(1024), file.readline(1024)
            # pip puts a path that is long or has spaces on the second line.
            line = second if second.startswith(b"'''exec'") else first
            if first.startswith(b"#!") and interpreter in line:
                found[script.name] = script
    return found


def keep_namesakes(folder: Path, roots: list[str]) -> None:
    """Links the runner's packages that a script in the tree, such as src/onnx.py, would hide."""
    folder.mkdir()
    for name in {script.stem for root in roots for script in Path(root).glob("*.py")}:
        packages = [Path(shared, name) for shared in package_folders()]
        installed = [package for package in packages if (package / "__init__.py").is_file()]
        if installed:
            (folder / name).symlink_to(installed[0])


def install_pytest_plugin(packages: Path) -> None:
    name = "noisegate_pytest"
    shutil.copyfile(Path(__file__).with_name(f"{name}.py"), packages / f"{name}.py")
    about = packages / f"{name}-0.dist-info"
    about.mkdir()
    (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 0\n")
    (about / "entry_points.txt").write_text(f"[pytest11]\n{name} = {name}\n")


def layer(folder: Path, roots: list[str]) -> None:
    venv.create(folder, symlinks=True)

    # Last by name, so that what a side's build installs comes first, editable or not.
    packages = next(folder.glob("lib/*/site-packages"))
    shared = [f"import site; site.addsitedir({ascii(path)})" for path in package_folders()]
    namesakes = str(folder / "namesakes")
    keep_namesakes(Path(namesakes), roots)
    own = [f"import sys; sys.path.append({ascii(root)})" for root in [namesakes, *roots]]
    hidden = [HIDE_PREBUILT] if any(Path(root, "flashinfer").is_dir() for root in roots) else []
    (packages / "~noisegate.pth").write_text("\n".join([WATCH, *hidden, *own, *shared, ""]))
    install_pytest_plugin(packages)

    commands = {name: [str(script)] for name, script in own_scripts().items()}
    for pip in ("pip", "pip3", "pip3.%d" % sys.version_info.minor):
        commands[pip] = ["-m", "pip"]
    for name, arguments in commands.items():
        shim = folder / "bin" / name
        if not os.path.lexists(shim):
            command = shlex.join([str(folder / "bin" / "python3"), *arguments])
            shim.write_bytes(os.fsencode(f'#!/bin/sh\nexec {command} "$@"\n'))
            shim.chmod(0o755)


def stamps(entry: os.DirEntry[str]) -> list[str]:
    """Bytecode is left out, since a mere import writes it."""
    if entry.name == "__pycache__" or not os.access(entry, os.R_OK):
        return []
    if entry.is_dir(follow_symlinks=False):
        return [stamp for below in os.scandir(entry) for stamp in stamps(below)]
    status = entry.stat(follow_symlinks=False)
    return [f"{entry.path} {status.st_size} {status.st_mtime_ns}"]


def print_state() -> None:
    for folder in filter(os.path.isdir, package_folders()):
        for entry in os.scandir(folder):
            files = os.fsencode("\n".join(sorted(stamps(entry))))
            if files:
                line = f"{hashlib.sha256(files).hexdigest()} {entry.path}\n"
                sys.stdout.buffer.write(os.fsencode(line))


if sys.argv[1] == "layer":
    layer(Path(sys.argv[2]), sys.argv[3:])
else:
    print_state()
