"""What the sides share, and what each has for itself: cache folders, and equal files."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import REPORTER, REPORTER_CONFIG


def caching(project, folder):
    """Gates a slowdown in a program that keeps the first cost it sees in `folder`."""
    script = REPORTER.replace(
        "cat cost", f'mkdir -p "{folder}"; cp -n cost "{folder}"; cat "{folder}/cost"'
    )
    project.commit({"noisegate.yml": REPORTER_CONFIG, "report.sh": script, "cost": "100"})
    project.commit({"cost": "300"})
    metric = project.gate().metric("bench/work:value")
    return round(metric["base"] * 1000), round(metric["head"] * 1000)


@pytest.mark.parametrize("folder", ["${XDG_CACHE_HOME:-$HOME/.cache}/app", "$VLLM_CACHE_ROOT"])
def test_a_programs_own_cache_is_for_each_side(project, folder):
    home = Path(project.env["HOME"])
    project.env["VLLM_CACHE_ROOT"] = str(home / "vllm")
    assert caching(project, folder) == (100, 300)
    assert [path.name for path in (home / ".cache").iterdir()] == ["noisegate"]


@pytest.mark.parametrize("tool", ["ccache", "huggingface/hub"])
@pytest.mark.parametrize("place", [".cache", ".cache/noisegate/shared"], ids=["users", "ours"])
def test_downloads_and_compiler_caches_are_shared_and_kept(project, tool, place):
    folder = Path(project.env["HOME"], place, tool)
    if place == ".cache":
        folder.mkdir(parents=True)
    assert caching(project, f"$XDG_CACHE_HOME/{tool}") == (100, 100)
    assert (folder / "cost").read_text() == "100"


def test_a_bytecode_prefix_is_kept_for_installed_modules_and_not_shared_for_the_trees(
    project, tmp_path
):
    (tmp_path / "installed.py").write_text("factor = 1")
    env = {"PYTHONPYCACHEPREFIX": str(tmp_path / "prefix"), "PYTHONPATH": str(tmp_path)}
    subprocess.run(["python3", "-c", "import installed"], env=project.env | env, check=True)
    # Each source has one size and time, so Python trusts whatever bytecode it finds for it.
    status = (tmp_path / "installed.py").stat()
    (tmp_path / "installed.py").write_text("factor = 7")
    os.utime(tmp_path / "installed.py", ns=(status.st_atime_ns, status.st_mtime_ns))
    cost = "python3 -c 'import installed, own; print(installed.factor * own.cost)'"
    config = "virtualenv: false\nbuild: touch -d 2020-01-01 own.py\n" + REPORTER_CONFIG
    script = REPORTER.replace("cat cost", cost)
    project.commit({"noisegate.yml": config, "report.sh": script, "own.py": "cost = 100"})
    project.commit({"own.py": "cost = 300"})
    metric = project.gate(env=env).metric("bench/work:value")
    assert (metric["base"], metric["head"]) == pytest.approx((0.1, 0.3))


MAKEFILE = """\
out/table: source
\tmkdir -p out; seq 30000 > $@; echo >> $(LOG)/made
out/app: out/table
\tseq 40000 > $@; echo >> $(LOG)/made
all.done: out/app out
\ttouch $@; echo >> $(LOG)/made
bench: all.done
\tcat out/* > /dev/null; stat -c %i out/app >> $(LOG)/inodes; ./report.sh
"""


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_a_build_tool_in_the_benchmark_finds_shared_files_up_to_date(project, tmp_path):
    config = "build: make all.done\n" + REPORTER_CONFIG.replace("./report.sh", "make -s bench")
    project.write({"Makefile": MAKEFILE, "source": ""})
    project.commit_reporter(100, config)
    project.commit({"ci.yml": "on: push"})
    assert project.gate(env={"LOG": str(tmp_path)}).code == 0
    assert (tmp_path / "made").read_text() == "\n" * 6
    assert len(set((tmp_path / "inodes").read_text().split()[2:])) == 1


def test_a_timed_run_that_writes_a_shared_file_is_invalid(project):
    script = REPORTER + "cat data > /dev/null; [ ! -e warm ] || echo >> data; touch warm\n"
    config = "build: seq 30000 > data\n" + REPORTER_CONFIG
    project.commit({"noisegate.yml": config, "report.sh": script, "cost": "100"})
    project.commit({"file": "x"})
    run = project.gate()
    assert run.code == 3 and "a timed run wrote to" in run.out
