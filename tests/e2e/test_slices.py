"""On a machine whose speed wanders, the two processes of a pair run in alternating slices."""

import json
import statistics
import textwrap

PRELUDE = """\
import fcntl, json, os, time
HERE, SIDE, LOG = os.getcwd(), open("side").read(), os.environ["LOG"]
START, STRAYED = time.monotonic(), False

def compute(seconds):
    global STRAYED
    until = time.process_time() + seconds
    while time.process_time() < until:
        STRAYED |= open(HERE + "/side").read() != SIDE

with open(LOG, "a+") as log:
    log.seek(0)
    time.sleep(0.5 * (len(log.readlines()) in (2, 3)))  # the first pair is a slow one
"""

CODA = """
with open(LOG, "a") as log:
    print(json.dumps({"start": START, "end": time.monotonic(), "strayed": STRAYED}), file=log)
"""


def gate(project, tmp_path, program, **settings):
    benchmark = {"name": "b", "run": "/usr/bin/python3 -SE bench.py", "budget": "1s"} | settings
    config = {"virtualenv": False, "env": {"LOG": str(tmp_path / "log")}, "benchmarks": [benchmark]}
    script = PRELUDE + textwrap.dedent(program) + CODA
    project.commit({"noisegate.yml": json.dumps(config), "bench.py": script, "side": "base"})
    project.commit({"side": "head"})
    run = project.gate()
    return run, [json.loads(line) for line in (tmp_path / "log").read_text().splitlines()]


def overlaps(notes):
    return any(one["end"] > other["start"] for one, other in zip(notes, notes[1:]))


def test_each_sees_its_own_files_and_is_not_charged_for_the_others_time(project, tmp_path):
    run, notes = gate(project, tmp_path, "compute(0.15)")
    assert overlaps(notes) and not any(note["strayed"] for note in notes)
    samples = run.metric("b:wall")["samples"]
    walls = samples["base"] + samples["head"]
    lives = [note["end"] - note["start"] for note in notes[-len(walls):]]
    assert statistics.mean(walls) < statistics.mean(lives)


def test_a_sleep_counts_in_full(project, tmp_path):
    run, notes = gate(project, tmp_path, "time.sleep(0.1 * (SIDE == 'head')); compute(0.1)")
    assert overlaps(notes) and min(run.metric("b:wall")["samples"]["head"]) > 0.19


def test_one_that_writes_outside_its_tree_is_left_to_finish(project, tmp_path):
    program = """
        with open(LOG + ".lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            compute(0.06)
            fcntl.flock(lock, fcntl.LOCK_UN)
    """
    run, _ = gate(project, tmp_path, program)
    assert "will take turns" in run.err and "fewer processes" not in run.err


def test_a_program_with_its_own_clock_or_told_so_runs_alone(project, tmp_path):
    own = {"metrics": {"t": {"pattern": r"(?<value>\d+) ms", "unit": "ms"}}}
    for settings in own, {"at_once": 1}:
        (tmp_path / "log").write_text("")
        _, notes = gate(project, tmp_path, "compute(0.06); print('1 ms')", **settings)
        assert len(notes) > 8 and not overlaps(notes)
