"""A Python project whose runner has a copy of it installed, in a virtualenv of the runner's."""

import json
import subprocess
import sys

import pytest
from test_commits import contents, costs

BENCH = """\
import json, dependency, mylib
print(json.dumps([{"name": "work", "value": mylib.COST, "unit": "ms"}]))
"""
SETUP = "import setuptools; setuptools.setup(name='mylib', version='1', packages=['mylib'], {})"
INSTALL = "pip install -q --no-index --no-build-isolation --no-deps ."


@pytest.fixture
def packages(tmp_path, project):
    """The runner's site-packages, beside a command whose #! line names the runner's Python."""
    runner = tmp_path / "runner"
    options = ["--without-pip", "--system-site-packages"]
    subprocess.run([sys.executable, "-m", "venv", *options, runner], check=True)
    (folder,) = runner.glob("lib/*/site-packages")
    project.write(
        {
            folder / "dependency.py": "",
            folder / "mylib/__init__.py": "COST = 7",
            runner / "bin/tool": f"#!{runner}/bin/python\nexec(open('bench/x.py').read())\n",
        }
    )
    project.env["PATH"] = f"{runner}/bin:{project.env['PATH']}"
    return folder


def gate(project, run="python3 bench/x.py", package="mylib", files=None, **keys):
    config = keys | {"benchmarks": [{"name": "bench", "run": run, "format": "json"}]}
    module = f"{package}/__init__.py"
    common = {"noisegate.yml": json.dumps(config), "bench/x.py": BENCH, module: "COST = 100"}
    project.commit(common | (files or {}))
    project.commit({module: "COST = 150"})
    return project.gate()


@pytest.mark.parametrize(
    "run, package",
    [
        ("python3 bench/x.py", "mylib"),
        ("python bench/x.py", "src/mylib"),
        ("tool", "python/mylib"),
    ],
)
def test_each_side_imports_its_own_code_and_the_runners_packages(project, packages, run, package):
    result = gate(project, run, package)
    assert (result.code, costs(result)) == (1, (100, 150)), result.text


def test_pip_installs_into_the_side(project, packages):
    setup = SETUP.format("package_dir={'mylib': 'elsewhere/deep'}")
    before = {path for path in contents(packages) if path.suffix != ".pyc"}
    run = gate(project, package="elsewhere/deep", files={"setup.py": setup}, build=INSTALL)
    assert (run.code, costs(run)) == (1, (100, 150)), run.text
    assert {path for path in contents(packages) if path.suffix != ".pyc"} == before


def test_a_virtualenv_that_the_build_makes_comes_first(project, packages):
    build = "mkdir -p own/bin && printf '#!/bin/sh\\necho own >&2; exit 5' > own/bin/python3"
    run = gate(project, build=build + " && chmod +x own/bin/*", env={"PATH": "$PWD/own/bin:$PATH"})
    assert run.code == 2 and "own" in run.text and "5" in run.text


def test_a_build_that_changes_the_shared_packages_is_invalid(project, packages):
    run = gate(project, build=f"cp mylib/__init__.py {packages}/mylib/")
    assert run.code == 3 and f"{packages}/mylib" in run.text


@pytest.mark.parametrize(
    "run, keys",
    [
        ("{runner}/bin/python3 bench/x.py", {}),
        ("{runner}/bin/python3 -I bench/x.py", {}),
        ("PYTHONPATH={packages} python3 bench/x.py", {}),
        ("python3 bench/x.py", {"virtualenv": False}),
    ],
)
def test_importing_the_installed_copy_is_invalid(project, packages, run, keys):
    result = gate(project, run.format(runner=packages.parents[2], packages=packages), **keys)
    assert result.code == 3 and f"{packages}/mylib/__init__.py" in result.text


def test_so_is_importing_its_bytecode_with_no_watcher(project, packages):
    python = f"{packages.parents[2]}/bin/python3"
    subprocess.run([python, "-I", "-c", "import mylib"], check=True)
    run = gate(project, f"{python} -I bench/x.py")
    assert run.code == 3 and f"{packages}/mylib/__pycache__" in run.text


def test_an_extension_module_is_known_by_the_projects_name(project, packages):
    files = {"pyproject.toml": '[project]\nname = "mylib"\n'}
    assert gate(project, package="native/code", files=files).code == 3


def test_a_changed_project_deep_in_the_tree_is_the_sides_own(project, packages):
    vendored = {"third/party/setup.py": "", "third/party/dependency.py": "raise SystemExit(9)"}
    files = vendored | {"bindings/py/pyproject.toml": ""}
    run = gate(project, package="bindings/py/mylib", files=files)
    assert (run.code, costs(run)) == (1, (100, 150)), run.text


def test_importing_an_installed_part_of_a_namespace_package_is_invalid(project, packages):
    project.write({packages / "space/mylib/__init__.py": "COST = 7"})
    bench = BENCH.replace(", mylib", ", space.mylib as mylib")
    run = gate(project, package="space/mylib", files={"bench/x.py": bench})
    assert run.code == 3 and f"{packages}/space/mylib/__init__.py" in run.text


def test_a_file_named_like_a_standard_module_is_no_alarm(project, packages):
    assert gate(project, files={"json.py": "raise SystemExit(9)"}).code == 1


@pytest.mark.parametrize("script", ["src/onnx/convert.py", "src/onnx/helper.py", "src/onnx.py"])
def test_a_script_named_like_an_installed_package_is_no_alarm(project, packages, script):
    project.write({packages / "onnx/__init__.py": "", packages / "onnx/helper.py": ""})
    bench = "import onnx.helper\n" + BENCH
    assert gate(project, files={"bench/x.py": bench, script: "raise SystemExit(9)"}).code == 1
    project.commit({script: "raise SystemExit(8)"})
    assert project.gate().code == 0


def test_the_runners_sitecustomize_still_runs_in_the_warm_up(project, packages):
    project.write({"../extra/sitecustomize.py": "import builtins; builtins.ready = True"})
    project.env["PYTHONPATH"] = str(project.path.parent / "extra")
    assert gate(project, files={"bench/x.py": "assert ready\n" + BENCH}).code == 1
