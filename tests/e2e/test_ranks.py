"""Jobs of two ranks: the real tracer, on a stand-in driver whose collectives wait."""

import json
import textwrap
from itertools import groupby

import pytest
from conftest import needs_fake_cuda

pytestmark = needs_fake_cuda

COLLECTIVE = "ncclDevKernel_AllReduce_Sum_f32_RING_LL"

PRELUDE = f"""\
import ctypes, json, os, socket, sys, time
JOB, GPU, SIDE = os.getpid(), os.environ["FAKE_GPU"], open("side").read()
TOGETHER = "NOISEGATE_TURNS" in os.environ
if "MASTER_PORT" in os.environ:
    store = socket.create_server(("127.0.0.1", int(os.environ["MASTER_PORT"])))
child = os.fork()
RANK = int(child == 0)
if not os.environ.get("UNNAMED"):
    os.environ["RANK"] = str(RANK)
cuda = ctypes.CDLL("libcuda.so.1")
cuda.fake_launch.restype = cuda.fake_collective.restype = ctypes.c_uint64
cuda.fake_start()
cuda.fake_join(f"{{GPU}}/job-{{JOB}}".encode(), RANK)
sync = cuda.cuCtxSynchronize
open(GPU + "/launches", "a").close()

def note(name, start):
    with open(GPU + "/launches", "a") as log:
        log.write(json.dumps([start, JOB, name, TOGETHER]) + "\\n")

def launch(name, milliseconds=3):
    note(name, cuda.fake_launch(name.encode(), int(milliseconds * 1e6)))

def reduce(name="reduce"):
    note(name, cuda.fake_collective(b"{COLLECTIVE}", 100_000))

def await_launch(name):
    while f'{{JOB}}, "{{name}}"' not in open(GPU + "/launches").read():
        time.sleep(0.01)

def steps(milliseconds=3, count=3):
    for _ in range(count):
        cuda.fake_push(b"step"); launch("work", milliseconds); reduce(); cuda.fake_pop()
        time.sleep(0.003)
"""
ENDING = """
sync()
if child:
    sys.exit(os.waitstatus_to_exitcode(os.wait()[1]))
"""


def gate(project, program, **settings):
    """Only times that are the stand-in's own are gated, unless the settings say otherwise."""
    benchmark = {"name": "b", "run": "/usr/bin/python3 -SE job.py", "gpu": True, "range": "step"}
    benchmark |= {"gate": ["gpu_time", "kernel_time"], "at_once": 4, "timeout": "60s"} | settings
    benchmark = {key: value for key, value in benchmark.items() if value is not None}
    config = json.dumps({"virtualenv": False, "benchmarks": [benchmark]})
    script = PRELUDE + textwrap.dedent(program) + ENDING
    project.commit({"noisegate.yml": config, "job.py": script, "side": "base"})
    project.commit({"side": "head"})
    return project.gate()


def turns(gpu, *names):
    """The launches of those names, as one list of names for each stretch that one job had."""
    notes = sorted(map(json.loads, (gpu / "launches").read_text().splitlines()))
    wanted = [note for note in notes if note[2] in names and note[3]]
    return [[note[2] for note in turn] for _, turn in groupby(wanted, lambda note: note[1])]


def took_turns(run):
    return run.json["benchmarks"][0]["driver"] == "traced" and "trying that again" not in run.err


@pytest.mark.parametrize("settings", [{}, {"env": {"UNNAMED": "1"}}, {"range": None}], ids=str)
def test_a_slower_rank_fails_the_job_and_is_named(project, gpu, settings):
    run = gate(project, "steps(3.3 if (SIDE, RANK) == ('head', 1) else 3)", **settings)
    assert run.code == 1 and took_turns(run), run.text
    assert run.metric("b:gpu_time")["change"] == pytest.approx(0.1)
    assert run.metric("b:gpu_time")["head"] == pytest.approx(3 * 3.3e-3)
    assert "rank 1 is the slowest" in run.out


def test_a_faster_rank_only_waits_longer_and_fails_nothing(project, gpu):
    run = gate(project, "steps(5 if (SIDE, RANK) == ('head', 0) else 25)")
    collective = run.metric(f"b/{COLLECTIVE}:kernel_time")
    assert run.code == 0 and collective["head"] > collective["base"] and not collective["gated"]
    assert run.metric("b:gpu_time")["change"] == 0


def test_no_job_is_held_between_the_two_halves_of_a_collective(project, gpu):
    program = """
        time.sleep(0.2 * RANK); reduce("loading"); sync()
        steps(); sync()
        time.sleep(0.1 + 0.2 * RANK); reduce("saving")
    """
    run = gate(project, program, budget="1ms")
    assert run.code == 0 and took_turns(run), run.text
    stretches = turns(gpu, "loading", "reduce", "saving")
    assert all(turn.count(name) % 2 == 0 for turn in stretches for name in turn)
    assert len(turns(gpu, "reduce")) > 2 * run.json["benchmarks"][0]["pairs"]


@pytest.mark.parametrize("program", [
    """
    for _ in range(3):  # only one rank has the range
        if RANK == 0:
            cuda.fake_push(b"step"); launch("work"); reduce(); cuda.fake_pop()
        else:
            await_launch("work"); reduce(); sync()
    """,
    """
    for _ in range(3):  # a pipeline: one sends in its n-th pass, and the other receives in its next
        cuda.fake_push(b"step"); launch("work")
        if RANK == 0 or _:
            reduce()
        cuda.fake_pop()
    if RANK:
        reduce()
    """,
], ids=["worker", "pipeline"])
def test_ranks_that_do_not_meet_where_a_pass_begins_keep_their_turn(project, gpu, program):
    run = gate(project, program, budget="1ms")
    assert run.code == 0 and took_turns(run), run.text
    assert all(len(turn) % 2 == 0 for turn in turns(gpu, "reduce"))


def test_a_job_that_can_never_be_held_runs_alone(project, gpu):
    program = """
        if RANK:
            reduce()
        else:
            await_launch("reduce"); steps(count=1)
    """
    run = gate(project, program, at_once=2, budget="1ms")
    assert run.code == 0 and run.json["benchmarks"][0]["driver"] == "alone", run.text
    assert "some are always at work where the range begins" in run.out


def test_a_rank_that_dies_in_its_turn_is_an_error(project, gpu):
    program = """
        steps()
        sync()
        if TOGETHER and (SIDE, RANK) == ("head", 1):
            cuda.fake_push(b"step"); launch("work"); os.abort()
        cuda.fake_push(b"step"); launch("work"); cuda.fake_pop()
    """
    run = gate(project, program)
    assert run.code == 2 and "on head" in run.out


def test_jobs_that_warm_up_side_by_side_do_not_wait_for_their_own_ranks(project, gpu):
    program = "cuda.fake_record_event(); reduce(); sync(); launch('work')"
    settings = {"range": None, "at_once": None, "matrix": {"size": [1, 2]}, "timeout": "300s"}
    run = gate(project, program, budget="1ms", **settings)
    assert run.code == 0 and "with 1 more" in run.err and run.json["seconds"] < 300
