"""Processes that start together and take turns: the real tracer, on a stand-in for the driver."""

import json
import signal
import textwrap
import time
from itertools import groupby, pairwise
from pathlib import Path

import pytest
from conftest import needs_fake_cuda

pytestmark = needs_fake_cuda

PRELUDE = """\
import ctypes, fcntl, json, os, sys, time
cuda = ctypes.CDLL("libcuda.so.1")
cuda.fake_launch.restype = ctypes.c_uint64
HERE, GPU = os.getcwd(), os.environ["FAKE_GPU"]
SIDE = open("side").read()
TOGETHER = "NOISEGATE_TURNS" in os.environ
COST = 2_600_000 if SIDE == "slower" else 2_500_000

def launch(name, nanoseconds=COST):
    start = cuda.fake_launch(name.encode(), nanoseconds)
    note = {"pid": os.getpid(), "name": name, "start": start, "end": start + nanoseconds}
    note |= {"at_home": open(HERE + "/side").read() == SIDE, "together": TOGETHER}
    with open(GPU + "/launches", "a") as log:
        log.write(json.dumps(note) + "\\n")

def steps():
    for _ in range(3):
        cuda.fake_push(b"step")
        launch("work")
        time.sleep(0.003)
        cuda.fake_pop()
    cuda.cuCtxSynchronize()

cuda.fake_start()
"""


def commit(project, program, head="same", **settings):
    """Only kernels are gated, since only their times are the stand-in's own."""
    benchmark = {"name": "b", "run": "/usr/bin/python3 -SE bench.py", "gpu": True, "range": "step"}
    benchmark |= {"gate": ["kernel_time"], "at_once": 20} | settings
    benchmark = {key: value for key, value in benchmark.items() if value is not None}
    config = json.dumps({"virtualenv": False, "benchmarks": [benchmark]})
    script = PRELUDE + textwrap.dedent(program)
    project.commit({"noisegate.yml": config, "bench.py": script, "side": "base"})
    project.commit({"side": head})


def gate(project, program, head="same", **settings):
    commit(project, program, head, **settings)
    return project.gate()


def launches(gpu, name):
    notes = map(json.loads, (gpu / "launches").read_text().splitlines())
    wanted = [note for note in notes if note["name"] == name and note["together"]]
    return sorted(wanted, key=lambda note: note["start"])


def assert_apart(notes):
    assert notes and all(note["at_home"] for note in notes)
    assert all(one["end"] <= following["start"] for one, following in pairwise(notes))


def test_passes_alternate_and_never_overlap_and_each_sees_its_own_files(project, gpu):
    run = gate(project, "launch('loading'); steps()", "slower")
    assert (run.code, run.json["benchmarks"][0]["pairs"]) == (1, 10)
    assert run.metric("b/work:kernel_time")["change"] == pytest.approx(0.04)

    work = launches(gpu, "work")
    assert_apart(work)
    assert max(note["end"] for note in launches(gpu, "loading")) <= work[0]["start"]
    # After its first turn, a process that the machine has held up may take two passes in one.
    assert len({note["pid"] for note in work[:20]}) == 20
    assert len(list(groupby(note["pid"] for note in work))) > 40


def test_a_batch_is_larger_where_start_up_is_most_of_the_time(project, gpu):
    program = "time.sleep(0.5 * ('NOISEGATE_MODULES' in os.environ)); launch('work')"
    run = gate(project, program, "slower", range=None, at_once=100)
    assert (run.code, run.json["benchmarks"][0]["pairs"]) == (1, 14)


def test_an_autotuners_trials_count_towards_the_cost_of_a_batch(project, gpu):
    program = """
        time.sleep(0.5 * ('NOISEGATE_MODULES' in os.environ))
        trial = 1000 if TOGETHER else 50_000_000  # only the warm-up's times decide
        for grid in 1, 2:
            for _ in range(8):
                launch("flush_l2", 20_000); cuda.fake_launch_grid(b"work", trial, grid)
        launch("work")
    """
    run = gate(project, program, "slower", range=None, at_once=100)
    assert (run.code, run.json["benchmarks"][0]["pairs"]) == (1, 10)


@pytest.mark.parametrize("slow, processes", [("True", 8), ("SIDE == 'base'", 20)])
def test_work_outside_the_range_must_fit_the_budget_unless_it_is_done_once(
    project, gpu, slow, processes
):
    program = f"""
        launch("loading", 600_000_000 if {slow} and not TOGETHER else 1000)
        cuda.cuCtxSynchronize()
        steps()
    """
    run = gate(project, program, "slower", budget="10s")
    assert run.code == 1
    first = launches(gpu, "work")[0]["start"]
    assert sum(note["start"] < first for note in launches(gpu, "loading")) == processes


def crowded(in_the_batch, alone):
    """Base starts in 0.1 s of CPU time. Head takes one time in the first batch, then another."""
    return f"""
        first = not os.path.exists(GPU + "/over")
        needed = 0.1 if SIDE == "base" else {in_the_batch} if first else {alone}
        while time.process_time() < needed:
            pass
        steps()
        if TOGETHER:
            open(GPU + "/over", "w")
    """


def test_a_slow_start_in_a_batch_is_measured_again_and_nothing_else_is(project, gpu):
    run = gate(project, crowded(0.4, 0), gate=None, threshold="100%")
    assert run.code == 0 and "start-up looks slower" in run.err
    assert run.metric("b:wall")["timer"] is None
    assert run.metric("b:wall")["change"] < 0
    assert run.metric("b:wall")["pairs"] < run.metric("b/work:kernel_time")["pairs"] == 10


def test_a_start_that_is_slow_alone_too_fails(project, gpu):
    run = gate(project, crowded(0.4, 0.4), gate=None, threshold="100%")
    wall = run.metric("b:wall")
    assert (run.code, wall["verdict"], wall["note"]) == (1, "regression", None)


def test_a_named_start_up_fails_although_head_was_lucky_in_the_batch(project, gpu):
    run = gate(project, crowded(0, 0.3), gate=["wall"])
    assert (run.code, run.metric("b:wall")["verdict"]) == (1, "regression")


def test_without_a_range_turns_end_at_the_programs_own_waits(project, gpu):
    program = "for _ in range(3): launch('work'); cuda.cuCtxSynchronize()"
    run = gate(project, program, "slower", range=None)
    work = launches(gpu, "work")
    assert run.code == 1
    assert_apart(work)
    assert len(list(groupby(note["pid"] for note in work))) > 40


def test_a_turn_is_given_back_once_work_that_nobody_waits_for_has_ended(project, gpu):
    program = """
        launch("first", 150_000_000)
        notes = lambda: open(GPU + "/launches").read().count('"together": true')
        while TOGETHER and notes() < 2:
            sum(range(100_000))
        launch("work")
    """
    run = gate(project, program, "slower", range=None, at_once=2, budget="1ms")
    assert run.code == 1 and "trying that again" not in run.err
    assert_apart(launches(gpu, "first"))


@pytest.mark.parametrize("wait", ["cuda.cuCtxSynchronize()", ""])
def test_a_process_is_not_stopped_in_a_sleep_that_is_measured(project, gpu, wait):
    program = f"""
        import signal
        def note_stop(*_):
            open(f"{{GPU}}/stopped-{{os.getpid()}}", "w")
        launch("work"); {wait}
        signal.signal(signal.SIGCONT, note_stop)
        time.sleep(0.2)
        signal.signal(signal.SIGCONT, signal.SIG_DFL)
        launch("work")
    """
    run = gate(project, program, "slower", range=None, at_once=4, budget="1ms")
    assert run.code == 1 and len(launches(gpu, "work")) >= 2 * 14
    # On a busy machine, one may still be waiting for a CPU just before or after its sleep.
    assert len(list(gpu.glob("stopped-*"))) <= 4


def test_a_long_sleep_that_is_measured_must_fit_the_budget(project, gpu):
    program = "launch('first'); time.sleep(0.7 * (not TOGETHER)); launch('work')"
    run = gate(project, program, "slower", range=None, budget="10s")
    first = launches(gpu, "work")[0]["start"]
    assert run.code == 1 and sum(n["start"] < first for n in launches(gpu, "first")) <= 8


def test_a_program_with_timers_of_its_own_is_not_held_unless_it_says_so(project, gpu):
    program = """steps(); print('[{"name": "t", "value": 1, "unit": "ms"}]')"""
    run = gate(project, program, "slower", format="json", at_once=None)
    assert (run.code, launches(gpu, "work")) == (1, [])
    assert run.metric("b/work:kernel_time")["timer"] == "cupti"

    gate(project, program, "slower", format="json")
    assert len(list(groupby(note["pid"] for note in launches(gpu, "work")))) == 20


def test_an_autotuner_times_its_candidates_alone(project, gpu):
    program = """
        for _ in range(3):
            cuda.fake_record_event(); launch("trial", 2_000_000); cuda.cuCtxSynchronize()
        steps()
    """
    gate(project, program, "slower")
    trials = launches(gpu, "trial")
    # The lock is given up after some idle milliseconds, which a busy machine can cause.
    overlaps = sum(one["end"] > following["start"] for one, following in pairwise(trials))
    assert len(trials) == 60 and overlaps <= 6


def test_copies_that_collide_go_one_at_a_time(project, gpu):
    program = """
        port = open(GPU + "/port", "w")
        fcntl.flock(port, fcntl.LOCK_EX | fcntl.LOCK_NB)
        steps()
    """
    run = gate(project, program, "slower")
    assert run.code == 1 and "one process ran at a time" in run.out
    assert run.metric("b/work:kernel_time")["timer"] == "cupti"


def test_copies_that_wait_for_each_other_go_one_at_a_time(project, gpu):
    program = "port = open(GPU + '/port', 'w'); fcntl.flock(port, fcntl.LOCK_EX); steps()"
    run = gate(project, program, "slower", at_once=2, timeout="3s")
    assert run.code == 1 and "one process ran at a time" in run.out


def test_copies_that_run_out_of_memory_go_one_at_a_time(project, gpu):
    program = """
        def take(name):
            global memory
            memory = open(name, "w")
            try:
                return not fcntl.flock(memory, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError:
                return False
        if not any(take(f"{GPU}/memory-{part}") for part in range(6)):
            sys.exit("CUDA out of memory")
        steps()
    """
    run = gate(project, program, "slower")
    assert run.code == 1 and "one process ran at a time" in run.out
    assert run.json["benchmarks"][0]["driver"] == "alone"


@pytest.mark.parametrize("fault", ["os.abort()", "sys.exit(1)", "time.sleep(600)"])
def test_a_fault_of_one_copy_of_head_is_an_error_and_no_collision(project, gpu, fault):
    program = f"""
        steps()
        if TOGETHER and SIDE != "base" and not os.path.exists(GPU + "/once"):
            open(GPU + "/once", "w"); {fault}
    """
    run = gate(project, program, at_once=4, timeout="4s")
    assert run.code == 2 and "on head" in run.out and "collided" not in run.out


def test_sides_that_write_one_outside_file_never_live_together(project, gpu):
    run = gate(project, "steps()", "slower", at_once=None)
    assert (run.code, launches(gpu, "work")) == (1, [])
    assert f"since both sides write {gpu}/launches" in run.err


def test_phases_are_read_from_each_copy(project, gpu):
    program = "steps(); print('load', 11 if SIDE == 'slower' else 10, 'ms')"
    phases = {"load": r"load (?<value>\d+) (?<unit>ms)"}
    run = gate(project, program, "slower", phases=phases, gate=["load"], at_once=4)
    assert (run.code, run.metric("b:load")["change"]) == (1, pytest.approx(0.1))


@pytest.mark.parametrize("settings", [{}, {"cold_cache": True}, {"range": None}], ids=str)
def test_nothing_waits_for_the_gpu_while_nvbench_blocks_it(project, gpu, settings):
    program = """
        for _ in range(3):
            cuda.fake_block()
            time.sleep(0.03)
            cuda.fake_push(b"step"); launch("work"); cuda.fake_pop()
            cuda.fake_unblock(); cuda.cuCtxSynchronize()
    """
    run = gate(project, program, "slower", at_once=4, budget="1ms", **settings)
    assert run.code == 1 and "trying that again" not in run.err
    assert_apart(launches(gpu, "work"))


@pytest.mark.parametrize("percent, alone", [(43, False), (47, True)])
def test_a_program_runs_alone_if_two_would_fill_the_gpu(project, gpu, percent, alone):
    program = f"""
        subprocess.run(["sh", "-c", "echo {percent} > $FAKE_GPU/percent_used"], env=UNWATCHED)
        time.sleep(0.5 * ("NOISEGATE_MODULES" in os.environ))
        cuda.fake_push(b"step"); cuda.fake_launch(b"work", COST); cuda.fake_pop()
        subprocess.run(["sh", "-c", "echo 0 > $FAKE_GPU/percent_used"], env=UNWATCHED)
    """
    prelude = "import subprocess; UNWATCHED = {'FAKE_GPU': GPU}\n"
    run = gate(project, prelude + textwrap.dedent(program), "slower", at_once=None)
    assert (run.code, run.json["benchmarks"][0]["driver"] == "alone") == (1, alone)
    assert ("there is no room for more" in run.err) == alone


@pytest.mark.parametrize("mebibytes, driver", [(1, "traced"), (1 << 20, "alone")])
def test_the_trace_says_what_fits_where_nvml_cannot(project, gpu, mebibytes, driver):
    (gpu / "unified").write_text("1")
    program = f"cuda.fake_allocate({mebibytes}, False, 0); cuda.fake_launch(b'work', COST)"
    run = gate(project, program, "slower", at_once=None, range=None)
    assert (run.code, run.json["benchmarks"][0]["driver"]) == (1, driver)


def test_a_process_that_never_reaches_its_range_is_an_error(project, gpu):
    run = gate(project, "steps() if 'NOISEGATE_MODULES' in os.environ else launch('other')")
    assert run.code == 2 and "no GPU work was launched in an NVTX range named `step`" in run.out


@pytest.mark.parametrize("more, code", [(15, 0), (30, 1)])
def test_peak_gpu_memory_is_exact_and_gated_like_the_hosts(project, gpu, more, code):
    program = f"""
        cuda.fake_allocate(500, True, 0)
        cuda.fake_map(45), cuda.fake_map(-45), cuda.fake_map(20)
        cuda.fake_allocate(50 + {more} * (SIDE != "base"), False, 0)
        cuda.fake_allocate(-30, False, 0)
        cuda.fake_allocate(30, False, 60)
        steps()
    """
    run = gate(project, program, gate=["gpu_memory"], threshold="20%", at_once=1)
    memory = run.metric("b:gpu_memory")
    assert (run.code, memory["base"], memory["head"]) == (code, 100 << 20, (100 + more) << 20)


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rsplit(")")[-1].split()[0]
    except OSError:
        return None


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.01)
    pytest.fail("it never happened")


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_ending_noisegate_leaves_no_stopped_process(project, gpu, ending):
    program = """
        launch("loading")
        if TOGETHER:
            cuda.fake_push(b"step"); launch("last"); time.sleep(600)
        steps()
    """
    commit(project, program, run="setsid --wait /usr/bin/python3 -SE bench.py; true")
    process = project.start("run")
    wait_until(lambda: (gpu / "launches").exists() and launches(gpu, "last"))
    pids = [note["pid"] for note in launches(gpu, "loading")]
    assert sorted(map(state_of, pids)).count("T") == 19

    process.send_signal(ending)
    process.communicate()
    wait_until(lambda: not any(map(state_of, pids)))


def test_a_mig_instance_is_known_by_its_own_uuid_and_not_by_a_hidden_devices(project, gpu):
    project.env["FAKE_MIG"] = "1"
    (device,) = gate(project, "steps()").json["hardware"]["gpus"]
    assert device["uuid"].startswith("MIG-07000000-") and device["mig"] == "on"


def test_a_harness_that_fills_a_time_budget_is_judged_by_its_format_alone(project, gpu):
    program = """
        count, cost = {"base": (10, 1000), "faster": (100, 800), "slower": (8, 1100)}[SIDE]
        for _ in range(count):
            launch("work", cost)
        case = {"name": "saxpy", "run_type": "iteration", "iterations": count, "time_unit": "ns"}
        print(json.dumps({"benchmarks": [case | {"real_time": cost, "cpu_time": cost}]}))
    """
    settings = {"format": "google-benchmark", "gate": None, "range": None, "at_once": None}
    run = gate(project, program, "faster", **settings)
    assert run.code == 0 and not run.metric("b:gpu_time")["gated"]
    run = gate(project, program, "slower", **settings)
    failed = [m["id"] for m in run.json["metrics"] if m["gated"] and m["verdict"] == "regression"]
    assert (run.code, failed) == (1, ["b/saxpy:real_time"])
    assert run.metric("b/work:kernel_time")["change"] == pytest.approx(0.1)
    assert gate(project, program, "faster", iterations="fixed", **settings).code == 1
