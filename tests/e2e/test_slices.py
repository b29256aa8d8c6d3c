"""On a machine whose speed wanders, the two processes of a pair run in alternating slices."""

import json
import statistics
import textwrap

import pytest

PRELUDE = """\
import fcntl, json, os, time
HERE, SIDE, LOG = os.getcwd(), open("side").read(), os.environ["LOG"]
START, STRAYED = time.monotonic(), False

def compute(seconds):
    global STRAYED
    until = time.process_time() + seconds
    while time.process_time() < until:
        STRAYED |= sum(range(5000)) and open(HERE + "/side").read() != SIDE

with open(LOG, "a+") as log:
    log.seek(0)
    RUN = len(log.readlines())
compute(0.6 * (RUN == 2))  # a run of the survey is a slow one
"""

CODA = """
with open(LOG, "a") as log:
    print(json.dumps({"start": START, "end": time.monotonic(), "strayed": STRAYED}), file=log)
"""


def gate(project, tmp_path, program, **settings):
    benchmark = {"name": "b", "run": "/usr/bin/python3 -SE bench.py", "budget": "30s"}
    benchmark |= {"threshold": "25%", "at_once": 2} | settings  # which vouches for the shared log
    benchmark = {key: value for key, value in benchmark.items() if value}
    config = {"virtualenv": False, "env": {"LOG": str(tmp_path / "log")}, "benchmarks": [benchmark]}
    script = PRELUDE + textwrap.dedent(program) + CODA
    project.commit({"noisegate.yml": json.dumps(config), "bench.py": script, "side": "base"})
    project.commit({"side": "head"})
    run = project.gate()
    return run, [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]


def overlaps(notes):
    return any(one["end"] > other["start"] for one, other in zip(notes, notes[1:]))


def test_each_sees_its_own_files_and_is_not_charged_for_the_others_time(project, tmp_path):
    run, notes = gate(project, tmp_path, "compute(0.08)")
    assert overlaps(notes) and not any(note["strayed"] for note in notes)
    assert run.metric("b:wall")["timer"] == "clock in turns"
    assert run.json["benchmarks"][0]["driver"] == "sliced"
    samples = run.metric("b:wall")["samples"]
    walls = samples["base"] + samples["head"]
    lives = [note["end"] - note["start"] for note in notes[-len(walls):]]
    assert statistics.mean(walls) < statistics.mean(lives)


def test_a_sleep_that_the_warm_ups_did_not_show_counts_in_full(project, tmp_path):
    """The median, since a sleep that begins just as its process is stopped loses a slice."""
    program = "time.sleep(0.06 * (SIDE == 'head' and RUN >= 6)); compute(0.06)"
    run, notes = gate(project, tmp_path, program)
    assert overlaps(notes) and statistics.median(run.metric("b:wall")["samples"]["head"]) > 0.115


@pytest.mark.parametrize(
    "program",
    [
        "time.sleep(0.03 * (SIDE == 'head')); compute(0.06)",
        "import threading; threading.Timer(0.04, int).start(); compute(0.06)",
    ],
    ids=["one side sleeps", "a thread waits meanwhile"],
)
def test_work_that_waits_is_never_stopped(project, tmp_path, program):
    run, notes = gate(project, tmp_path, program, threshold="5%", budget="6s")
    assert not overlaps(notes) and run.metric("b:wall")["timer"] is None


def test_sides_that_write_one_outside_file_never_live_together(project, tmp_path):
    _, notes = gate(project, tmp_path, "compute(0.06)", at_once=None)
    assert len(notes) > 20 and not overlaps(notes)


def test_a_program_with_its_own_clock_or_told_so_runs_alone(project, tmp_path):
    own = {"metrics": {"t": {"pattern": r"(?<value>\d+) ms", "unit": "ms"}}}
    for settings in own, {"at_once": 1}:
        (tmp_path / "log").write_text("")
        _, notes = gate(project, tmp_path, "compute(0.06); print('1 ms')", **settings)
        assert len(notes) > 8 and not overlaps(notes)


CASES = """\
import fcntl, os, time, pytest
LOG = os.environ["LOG"]

@pytest.fixture(autouse=True)
def lock():
    with open(os.environ["LOCK"] or "own", "w") as file:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield

@pytest.mark.parametrize("case", "ab")
def test_it(benchmark, case):
    benchmark.pedantic(time.sleep, [0.001], rounds=1)
    with open(LOG, "a") as log:
        log.write(case)
"""


def gate_pytest(project, tmp_path, results="r.json", lock="", **settings):
    """Returns the run, and the order in which the last pair ran its cases."""
    (log := tmp_path / "log").touch()
    benchmark = {"name": "b", "run": f"python3 -m pytest --benchmark-json={results}"}
    benchmark |= {"format": "pytest-benchmark", "results": str(results), "budget": "1s"} | settings
    config = {"virtualenv": True, "env": {"LOG": str(log), "LOCK": str(lock)}}
    config |= {"threshold": "300%", "benchmarks": [benchmark]}
    project.env["PATH"] = "/usr/bin:" + project.env["PATH"]
    project.commit({"noisegate.yml": json.dumps(config), "test_it.py": CASES})
    project.commit({"side": "head"})
    return project.gate(), log.read_text()[-4:]


def test_pytest_benchmark_takes_turns_case_by_case(project, tmp_path):
    run, order = gate_pytest(project, tmp_path, at_once=2)
    assert (run.code, order) == (0, "aabb"), run.text


def test_a_case_is_not_held_while_it_has_its_fixtures(project, tmp_path):
    run, order = gate_pytest(project, tmp_path, lock=tmp_path / "shared", at_once=2)
    assert (run.code, order) == (0, "aabb") and "trying that again" not in run.err


def test_a_conftest_can_read_pytest_benchmarks_record_of_the_cpu(project, tmp_path):
    hook = "def pytest_benchmark_update_machine_info(machine_info): machine_info['cpu']['brand']"
    project.write({"conftest.py": hook})
    assert gate_pytest(project, tmp_path)[0].code == 0


def test_processes_that_write_one_results_file_run_alone(project, tmp_path):
    run, order = gate_pytest(project, tmp_path, results=tmp_path / "r.json", at_once=2)
    assert (run.code, order) == (0, "abab")
