"""What is timed is what was built: with each side's own code, its inputs whole, and in private."""

import json
import os
import stat
import subprocess
from pathlib import Path

import pytest
from conftest import REPORTER, REPORTER_CONFIG

UNREAD = "changed, but read by no build or benchmark, and so not measured: "


def config(row=None, **keys):
    benchmark = {"name": "bench", "run": "./report.sh", "format": "json"} | (row or {})
    return json.dumps(keys | {"benchmarks": [benchmark]})


def costs(run):
    metric = run.metric("bench/work:value")
    return round(metric["base"] * 1000), round(metric["head"] * 1000)


def findings(run, start):
    return [f["message"] for f in run.json["findings"] if f["message"].startswith(start)]


@pytest.mark.parametrize(
    "keys, limit", [({}, "1GB"), ({"build": "touch built"}, "1GB"), ({"build": "touch built"}, "0")]
)
def test_nothing_that_a_test_does_is_timed(project, keys, limit):
    test = "grep -q 150 cost && echo 1 > cost && touch left $NOISEGATE_CACHE/left"
    prepare = "test ! -e left && test ! -e $NOISEGATE_CACHE/left || exit 1"
    built = "test -e built && " if keys else ""
    project.commit_reporter(100, config(test=f"{built}{test} || exit 1", prepare=prepare, **keys))
    project.commit({"cost": "150"})
    assert costs(project.gate(env={"NOISEGATE_BUILDS_LIMIT": limit})) == (100, 150)


def test_a_test_has_heads_virtualenv_and_inputs(project):
    project.write({"../data/model": "weights", "src/app.py": "cost = 1"})
    test = "python3 -c 'import app' && grep -q weights data/model || exit 1"
    project.commit_reporter(100, config(test=test, inputs={"data": "../data"}))
    project.commit({"cost": "101"})
    assert project.gate().code == 0


@pytest.mark.parametrize(
    "script, keys, warned",
    [
        ("cat todo; : > todo", {}, True),
        ("rm -f todo", {}, True),
        ("sed -i s/1/2/ todo", {}, True),
        ("env -i sh -c ': > todo'", {}, True),
        ("sort -ro todo todo", {"prepare": "seq 5 > todo"}, True),
        ("sort -ro todo todo", {"row": {"prepare": "seq 5 > todo"}}, True),
        ("rm -f todo", {"build": "seq 5 > todo"}, True),
        ("cat todo; echo >> todo", {"build": "seq 5 > todo"}, False),
        ("cat todo; : > todo", {"row": {"before": "seq 5 > todo"}}, False),
        ("date > todo", {}, False),
        ("cat todo; touch other", {}, False),
    ],
)
def test_an_input_that_the_warm_up_uses_up_is_named(project, script, keys, warned):
    project.write({"noisegate.yml": config(**keys), "todo": "1\n"})
    project.commit({"report.sh": REPORTER + f"({script}) >&2", "cost": "100"})
    project.commit({"cost": "101"})
    named = findings(project.gate(), "the warm-up changed or used up todo, ")
    assert len(named) == warned and all("`before:`" in message for message in named)


def test_changed_files_that_nothing_read_are_named(project):
    lock = "a line of a large lock file\n" * 5000
    rows = REPORTER_CONFIG + "    matrix: {n: [1, 2]}\n"
    keys = "build: env -i cat built\nprepare: cat prepared\ntest: cat tested\n"
    project.write({"gone": "", "uv.lock": lock})
    project.commit_reporter(100, keys + rows)
    project.commit(dict.fromkeys(["built", "prepared", "tested"], "1"))
    changes = dict.fromkeys(["built", "prepared", "tested", "cost", "README.md"], "100 ")
    project.commit(changes | {"gone": None, "uv.lock": lock + "new"})
    if os.statvfs(project.path).f_flag & os.ST_NOATIME:
        pytest.skip("the disk keeps no access times")
    for _ in "built", "kept":
        assert findings(project.gate(), UNREAD) == [UNREAD + "tested, uv.lock"]
    assert findings(project.gate("--only", "*n=1*"), UNREAD) == []


@pytest.mark.parametrize("row", [{"prepare": "false"}, {"run": "test ! -e bad && ./report.sh"}])
def test_no_file_is_called_unread_if_a_benchmark_broke_before_it_could_read(project, row):
    project.commit_reporter(100, config(row))
    project.commit({"cost": "101", "bad": ""})
    run = project.gate()
    assert (run.code, findings(run, UNREAD)) == (2, [])


@pytest.mark.parametrize(
    "old, new, command, expected",
    [
        ({"PATH": "$AT/1/bin:$PATH"}, {"PATH": "$AT/2/bin:$PATH"}, "tool", (100, 200)),
        ({"TOOL": "$AT/1/bin/tool"}, {"TOOL": "$AT/2/bin/tool"}, "$TOOL", (100, 200)),
        ({"PREFIX": "$AT/1"}, {"PREFIX": "$AT/2"}, "$PREFIX/bin/tool", (100, 200)),
        ({}, {"PYTHONPATH": "200"}, "echo ${PYTHONPATH-100}", (100, 200)),
        ({"LD_LIBRARY_PATH": "200"}, {}, "echo ${LD_LIBRARY_PATH-100}", (200, 100)),
        ({"SIZE": "100"}, {"SIZE": "200"}, "echo $SIZE", (200, 200)),
        ({"DATA_PATH": "$AT/1/n"}, {"DATA_PATH": "$AT/2/n"}, "cat $DATA_PATH", (200, 200)),
    ],
)
@pytest.mark.parametrize("level", ["top", "benchmark"])
def test_only_a_variable_that_chooses_the_code_stays_each_sides_own(
    project, tmp_path, level, old, new, command, expected
):
    for n in 1, 2:
        project.write({f"../{n}/bin/tool": f"#!/bin/sh\necho {n}00", f"../{n}/n": f"{n}00"})
    project.write({"report.sh": REPORTER.replace("cat cost", command)})
    for env in old, new:
        text = config(env=env) if level == "top" else config({"env": env})
        project.commit({"noisegate.yml": text})
    assert costs(project.gate(env={"AT": str(tmp_path)})) == expected


@pytest.mark.parametrize("place", [".cache", ".local/share"])
def test_our_folders_are_closed_to_other_users_even_if_they_were_open(project, place):
    folder = Path(project.env["HOME"], place, "noisegate")
    project.env.pop("NOISEGATE_DB", None)
    folder.mkdir(parents=True)
    folder.chmod(0o755)
    project.commit_reporter()
    project.commit({"cost": "100"})
    assert project.gate().code == 0
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700


@pytest.mark.parametrize("virtualenv, code", [(True, 1), (False, 3)])
def test_flashinfer_never_runs_the_runners_prebuilt_kernels(project, tmp_path, virtualenv, code):
    packages = tmp_path / "packages"
    library = """\
        import importlib, importlib.util
        name = "flashinfer_jit_cache"
        cost = importlib.import_module(name).cost if importlib.util.find_spec(name) else COST
        """
    ask = "python3 -c 'import flashinfer; print(flashinfer.cost)'"
    project.env["PYTHONUSERBASE"] = str(packages)
    command = ["python3", "-m", "site", "--user-site"]
    site = subprocess.check_output(command, env=project.env, text=True).strip()
    project.write({f"{site}/flashinfer_jit_cache/__init__.py": "cost = 100"})
    project.write({"report.sh": REPORTER.replace("cat cost", ask)})
    project.write({"noisegate.yml": config(virtualenv=virtualenv)})
    for cost in "100", "300":
        project.commit({"flashinfer/__init__.py": library.replace("COST", cost)})
    run = project.gate()
    assert run.code == code, run.text


@pytest.mark.parametrize("downloaded", [True, False])
def test_flashinfers_downloaded_cubins_are_shared(project, downloaded):
    if downloaded:
        project.write({"../home/.cache/flashinfer/cubins/gemm.cubin": "50"})
    cubin = "$FLASHINFER_WORKSPACE_BASE/.cache/flashinfer/cubins/gemm.cubin"
    script = REPORTER.replace("cat cost", f"test -e {cubin} || cp cost {cubin}; cat {cubin}")
    project.commit({"noisegate.yml": config(), "report.sh": script, "cost": "100"})
    project.commit({"cost": "300"})
    run = project.gate()
    assert run.code == 0 and costs(run) == ((50, 50) if downloaded else (100, 100)), run.text


def test_an_unread_file_is_named_even_if_it_ends_like_the_config(project):
    project.commit_reporter()
    project.commit({"not-noisegate.yml": "text"})
    assert UNREAD + "not-noisegate.yml" in " ".join(project.gate().out.split())
