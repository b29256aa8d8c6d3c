"""A harness's timing calls as cases: the real hook and tracer, on stand-ins for all else."""

import gzip
import json
import os
import textwrap
from itertools import pairwise

import pytest
from conftest import ROOT, needs_fake_cuda

pytestmark = needs_fake_cuda

CUBINS = {
    side: gzip.decompress((ROOT / f"tests/fixtures/causes/{side}-triton.cubin.gz").read_bytes())
    for side in ("base", "head")
}

# What is installed on the runner. A launch of `kernel` takes as many microseconds as it is told to.
INSTALLED = {
    "device.py": """
        import ctypes, json, os
        cuda = ctypes.CDLL("libcuda.so.1")
        cuda.fake_launch_grid.restype = ctypes.c_uint64
        cuda.fake_start()
        cubin = open("kernel.cubin", "rb").read()
        cuda.fake_load(cubin, ctypes.c_size_t(len(cubin)))

        def kernel(microseconds, grid=1, name="triton_strided"):
            start = cuda.fake_launch_grid(name.encode(), int(1000 * microseconds), grid)
            if "LAUNCHES" in os.environ:
                note = [os.getpid(), microseconds, start, "NOISEGATE_MODULES" in os.environ]
                with open(f"{os.environ['LAUNCHES']}-{os.getpid()}", "a") as log:
                    print(json.dumps(note), file=log)
    """,
    "triton/__init__.py": "from . import testing, autotuner",
    "triton/testing.py": """
        def do_bench(fn, warmup=25, rep=100, grad_to_none=None, quantiles=None, return_mode="mean",
                     newer=None):
            for _ in range(7):
                fn()
            return -1
    """,
    "triton/autotuner.py": """
        from . import testing
        def tune(fn):
            return testing.do_bench(fn)
    """,
    "flashinfer/__init__.py": "",
    "flashinfer/testing/__init__.py": "from .utils import bench_gpu_time",
    "flashinfer/testing/utils.py": """
        def bench_gpu_time(fn, repeat_iters=None, l2_flush=True, enable_cupti=False,
                           use_cuda_graph=False, input_args=()):
            raise SystemExit("its own timer started")
    """,
}

LIBRARY = {
    "norm.py": "from device import kernel\nimport helper\ndef run(n): kernel(helper.cost(n))\n",
    "helper.py": "def cost(n): return n\n",
    "rope.py": "from device import kernel\ndef run(n): kernel(2 * n)\n",
    "constants.py": "SCALE = 1\n",
    "bench.py": """
        import triton, norm, rope, constants

        def speed(settings):
            N, op = settings["size"], settings["op"]
            module = {"norm": norm, "rope": rope}[op]
            size = N * constants.SCALE
            ms = triton.testing.do_bench(lambda: module.run(size))
            assert ms >= 0.99 * size / 1000

        for size in 100, 300:
            for op in "norm", "rope":
                speed({"size": size, "op": op})
    """,
}


@pytest.fixture
def library(project, gpu, new_project):
    installed = new_project("installed")
    installed.write(INSTALLED)
    project.env |= {"PYTHONPATH": str(installed.path), "PYTHONDONTWRITEBYTECODE": "1"}
    return project


def gate(project, change, *arguments, base=None, **settings):
    benchmark = {"name": "b", "run": "/usr/bin/python3 bench.py", "gpu": True} | settings
    benchmark.setdefault("gate", ["time"])
    config = json.dumps({"virtualenv": False, "benchmarks": [benchmark]})
    files = LIBRARY | {"noisegate.yml": config, "kernel.cubin": CUBINS["base"]}
    project.commit(files | (base or {}))
    project.commit(change)
    return project.gate(*arguments)


def cases(run):
    return {m["label"]: m for m in run.json["metrics"] if m["id"].endswith(":time")}


def verdicts(run):
    return {label: (case["verdict"], case["untouched"]) for label, case in cases(run).items()}


def launches(gpu):
    lines = [line for log in gpu.glob("launches-*") for line in log.read_text().splitlines()]
    return sorted((json.loads(line) for line in lines), key=lambda note: note[2])


def test_a_module_without_bytecode_is_compiled_once_for_all_processes(library, gpu):
    log = gpu / "compiled"
    watcher = f"""
        import sys
        log = open("{log}", "a", buffering=1)
        sys.addaudithook(lambda event, about: event == "compile" and print(about[1], file=log))
    """
    script = textwrap.dedent(watcher) + textwrap.dedent(LIBRARY["bench.py"])
    change = {"helper.py": "def cost(n): return 1.03 * n\n"}
    run = gate(library, change, base={"bench.py": script}, profile="sass")
    compiled = [os.path.basename(path) for path in log.read_text().splitlines()]
    assert (run.code, compiled.count("norm.py"), compiled.count("helper.py")) == (1, 1, 2)
    assert "which base wrote" not in run.text


def test_a_slower_helper_fails_its_cases_and_the_others_cost_one_pair(library, gpu):
    library.env["LAUNCHES"] = str(gpu / "launches")
    run = gate(library, {"helper.py": "def cost(n): return 1.03 * n\n"}, at_once=20, profile="sass")
    assert run.code == 1 and run.json["benchmarks"][0]["driver"] == "cases"
    assert verdicts(run) == {
        "b/N=100,op=norm:time": ("regression", False),
        "b/N=300,op=norm:time": ("regression", False),
        "b/N=100,op=rope:time": ("unchanged", True),
        "b/N=300,op=rope:time": ("unchanged", True),
    }
    slower = run.metric("b/speed.module.run/N=300,op=norm:time")
    assert (slower["base"], slower["change"]) == (pytest.approx(300e-6), pytest.approx(0.03))
    assert slower["cause"].startswith("Mostly in triton_strided (+3%)")
    assert [case["pairs"] for case in cases(run).values()] == [10, 10, 1, 1]
    assert "2 untouched" in run.out and "b/N=300,op=norm:time" in run.out

    timed = [note for note in launches(gpu) if not note[3]]
    assert sum(note[1] == 200 for note in timed) == 40  # a decided case is called twice
    assert sum(note[1] == 600 for note in timed) == 0  # unless it follows the last open one
    ids = [metric["id"] for metric in run.json["metrics"]]
    assert ids.count("b:gpu_memory") == 1 and run.metric("b:memory")["pairs"] == 1
    firsts = {note[0] * 1000 + note[1]: note for note in reversed(timed)}.values()
    in_turns = [note for note in timed if note not in firsts and note[1] not in (200, 600)]
    assert all(one[2] + 1000 * one[1] <= after[2] + 1 for one, after in pairwise(in_turns))


def test_an_interrupted_script_cleans_up_and_what_follows_it_does_not_run(library, gpu):
    script = """
        import tempfile, triton, norm, rope
        kept = tempfile.TemporaryDirectory()
        with tempfile.NamedTemporaryFile():
            for module in norm, rope:
                triton.testing.do_bench(lambda: module.run(100))
    """
    (gpu / "tmp").mkdir()
    run = gate(library, {"helper.py": "def cost(n): return +n"}, base={"bench.py": script},
               run=f"TMPDIR={gpu}/tmp /usr/bin/python3 bench.py && echo >> {gpu}/ends", at_once=20)
    assert (run.code, run.json["benchmarks"][0]["driver"]) == (0, "cases"), run.text
    assert (list((gpu / "tmp").iterdir()), (gpu / "ends").read_text()) == ([], "\n\n")


def test_a_row_that_nothing_touches_starts_no_more_processes_unless_all_are_wanted(library, gpu):
    library.env["LAUNCHES"] = str(gpu / "launches")
    run = gate(library, {"other.py": "# no benchmark runs this"})
    assert (run.code, set(verdicts(run).values())) == (0, {("unchanged", True)})
    assert len({note[0] for note in launches(gpu)}) == 2

    run = library.gate("--all")
    assert (run.code, set(verdicts(run).values())) == (0, {("unchanged", False)})
    assert min(case["pairs"] for case in cases(run).values()) >= 4


def test_more_memory_keeps_untouched_cases_open_and_fails(library):
    hoard = {"constants.py": "SCALE = 1\nhoard = bytearray(b'x') * (64 << 20)\n"}
    run = gate(library, hoard, gate={"time": "2%", "memory": "20%"}, at_once=20)
    assert "measuring untouched work too, since a time or peak memory" in run.err
    assert (run.code, run.metric("b:memory")["verdict"]) == (1, "regression")


def test_a_peak_that_only_the_warm_up_shows_costs_one_pair(library):
    hoard = """
        import os
        SCALE = 1
        hoard = bytearray(b'x') * (64 << 20) if "NOISEGATE_MODULES" in os.environ else None
    """
    run = gate(library, {"constants.py": hoard}, gate={"time": "2%", "memory": "20%"})
    assert "one more pair, for its peak memory" in run.err and "work too" not in run.err
    assert (run.code, run.json["benchmarks"][0]["pairs"]) == (0, 1)
    assert set(verdicts(run).values()) == {("unchanged", True)}


def test_check_lists_the_cases_and_says_that_a_gate_shares_its_loading(library):
    config = {"benchmarks": [{"name": "b", "run": "/usr/bin/python3 bench.py", "gpu": True}]}
    library.commit(LIBRARY | {"noisegate.yml": json.dumps(config), "kernel.cubin": CUBINS["base"]})
    run = library.with_json("check")
    assert run.code == 0 and "side by side" in run.out
    assert sum(metric["id"].endswith(":time") for metric in run.json["metrics"]) == 4


def test_a_case_counts_once_among_the_untouched(library):
    run = gate(library, {"other.py": ""}, gate={"time": "2%", "host_time": "100000%"})
    assert "8 gated metrics" in run.out and "4 untouched" in run.out


@pytest.mark.parametrize("scale, code", [(1.04, 0), (1.1, 1)])
def test_untouched_work_still_fails_at_five_percent(library, scale, code):
    run = gate(library, {"constants.py": f"SCALE = {scale}\n"})
    assert run.code == code and all(case["untouched"] for case in cases(run).values())


@pytest.mark.parametrize(
    "change",
    [
        {"kernel.cubin": CUBINS["head"]},
        {"bench.py": textwrap.dedent(LIBRARY["bench.py"]) + "# a comment\n"},
        {"sizes.txt": "another input"},
    ],
    ids=lambda change: next(iter(change)),
)
def test_other_code_or_an_edit_to_the_benchmark_or_its_input_touches_all(library, change):
    base = {"constants.py": "SCALE = 1; open('sizes.txt').read()", "sizes.txt": "an input"}
    run = gate(library, change, base=base, at_once=20)
    assert (run.code, set(verdicts(run).values())) == (0, {("unchanged", False)})


def test_a_case_is_judged_by_its_time_whatever_its_kernels(library):
    split = "from device import kernel\ndef run(n): kernel(n, 2, 'one'); kernel({} * n, 4, 'two')\n"
    assert gate(library, {"rope.py": split.format(1)}, at_once=20).code == 0
    run = gate(library, {"rope.py": split.format(1.5)}, at_once=20)
    assert cases(run)["b/N=100,op=rope:time"]["cause"].startswith("Mostly in two, which only head")


def test_a_case_that_raises_or_is_new_is_named_and_the_others_keep_their_verdicts(library):
    script = textwrap.dedent(LIBRARY["bench.py"]).replace(
        "speed({", "with __import__('contextlib').suppress(MemoryError): speed({"
    )
    broken = "from device import kernel\ndef run(n):\n    if n == 300: raise MemoryError\n"
    change = {"rope.py": broken + "    kernel(2 * n)\n"}
    change["bench.py"] = script.replace("100,", "100, 200,")
    run = gate(library, change, base={"bench.py": script}, at_once=20)
    assert "on head, the case speed.module.run/N=300,op=rope raised MemoryError" in run.out
    assert run.code == 3 and {label: verdict for label, (verdict, _) in verdicts(run).items()} == {
        "b/N=100,op=norm:time": "unchanged",
        "b/N=100,op=rope:time": "unchanged",
        "b/N=200,op=norm:time": "new",
        "b/N=200,op=rope:time": "new",
        "b/N=300,op=norm:time": "unchanged",
        "b/N=300,op=rope:time": "removed",
    }


def test_the_program_gets_true_times_in_the_form_that_it_asked_for(library):
    script = """
        import triton, types
        from device import kernel, cuda
        from flashinfer.testing import bench_gpu_time
        bench = triton.testing.do_bench
        work, weight = lambda: kernel(250), types.SimpleNamespace(grad=1)
        assert bench(work, grad_to_none=[weight]) == 0.25 and weight.grad is None
        assert bench(work, quantiles=[0.5, 0.2]) == [0.25, 0.25]
        assert bench(work, quantiles=[0.5]) == bench(work, return_mode="min") == 0.25
        assert set(bench(work, return_mode="all")) == {0.25}
        assert triton.autotuner.tune(work) == -1 == bench(work, newer=True)

        def flushes_between_iterations(l2_flush):
            seen = []
            call = lambda size: (kernel(size), seen.append(cuda.fake_flushes()))
            assert set(bench_gpu_time(call, l2_flush=l2_flush, input_args=(500,))) == {0.5}
            return seen[-1] - seen[-3]
        assert (flushes_between_iterations(False), flushes_between_iterations(True)) == (0, 2)
    """
    run = gate(library, {"other": ""}, base={"bench.py": script})
    assert (run.code, len(cases(run))) == (0, 7), run.text
    assert "do_bench ran as it is, since we do not know its newer" in run.out


def test_a_name_has_what_the_sweep_sets_and_nothing_else(library):
    script = """
        import dataclasses, triton
        from device import kernel
        STEPS = 7

        @dataclasses.dataclass
        class Shape:
            rows: int
            dims: tuple

        def time_it(call, repeats=3):
            return triton.testing.do_bench(call)

        def fused(): kernel(10)
        def plain(): kernel(20)

        def sweep(shape, label):
            total = shape.rows * STEPS
            for index, (way, share) in enumerate([(fused, 0.5), (plain, 0.25)]):
                result = time_it(way)

        sweep(Shape(8, (2, 4)), "a/b: c")
        times = {n: triton.testing.do_bench(lambda: kernel(n)) for n in [30]}
        for _ in range(2):
            triton.testing.do_bench(plain)
    """
    run = gate(library, {"other": ""}, base={"bench.py": script})
    assert sorted(case["id"] for case in cases(run).values()) == [
        "b/bench.kernel/n=30:time",
        "b/bench.plain#2:time",
        "b/bench.plain:time",
        "b/sweep.fused/rows=8,dims=2x4,label=a_b_c,way=fused,share=0.5,repeats=3:time",
        "b/sweep.plain/rows=8,dims=2x4,label=a_b_c,way=plain,share=0.25,repeats=3:time",
    ]


@pytest.mark.parametrize("settings", [{"iterations": "adaptive"}, {"iterations": "fixed"}], ids=str)
def test_a_harness_runs_as_it_is_if_the_config_says_how_it_iterates(library, settings):
    script = "import triton, rope\nassert triton.testing.do_bench(lambda: rope.run(50)) == -1\n"
    slower = {"rope.py": LIBRARY["rope.py"].replace("2 *", "2.2 *")}
    run = gate(library, slower, base={"bench.py": script}, gate=["kernel_time"], **settings)
    assert run.metric("b/triton_strided:kernel_time")["verdict"] == "regression"


def test_rows_warm_up_side_by_side_and_one_that_fails_there_goes_alone(library, gpu):
    script = """
        import glob, os, sys, time, triton, rope
        if "NOISEGATE_GPU_LOCK" in os.environ:
            here = f"{os.environ['FAKE_GPU']}/{open('side').read()}-"
            open(here + sys.argv[1], "w")
            while len(glob.glob(here + "*")) < 2:
                time.sleep(0.01)
            assert sys.argv[1] == "roomy"
        triton.testing.do_bench(lambda: rope.run(50))
    """
    base = {"bench.py": script.replace("open('side').read()", "os.stat('.').st_ino")}
    settings = {"run": "/usr/bin/python3 bench.py $kind", "matrix": {"kind": ["roomy", "tight"]}}
    run = gate(library, {"other": ""}, base=base, timeout="30s", **settings)
    assert run.code == 0 and "warming up, with 1 more" in run.err
    assert [case["untouched"] for case in cases(run).values()] == [True, True]
    firsts = [m["id"] for m in run.json["metrics"] if m["id"].endswith("first_run")]
    assert firsts == ["b/kind=tight:first_run"]


def test_a_warm_up_that_failed_beside_others_starts_again_before_the_longest_ends(library):
    """The victim fails once beside the hog, and the long one ends only after the victim has."""
    script = """
        import os, sys, time, triton, rope
        def path(name):
            return f"{os.environ['FAKE_GPU']}/{name}"
        def wait_for(name):
            while not os.path.exists(path(name)):
                time.sleep(0.01)
        if sys.argv[1] == "victim" and not os.path.exists(path("failed")):
            open(path("failed"), "w")
            raise MemoryError
        wait_for("victim" if sys.argv[1] == "long" else "failed")
        triton.testing.do_bench(lambda: rope.run(50))
        open(path(sys.argv[1]), "w")
    """
    kinds = ["victim", "hog", "long"]
    settings = {"run": "/usr/bin/python3 bench.py $kind", "matrix": {"kind": kinds}}
    run = gate(library, {"other": ""}, base={"bench.py": script}, timeout="30s", **settings)
    assert run.code == 0 and "warming up, with 2 more" in run.err
    assert not [m for m in run.json["metrics"] if m["id"].endswith("first_run")]  # none ran alone


def test_a_passing_disturbance_on_head_costs_tries_and_no_processes(library, gpu):
    script = """
        import os, triton, device
        calls, disturbed = [], os.path.exists("other")
        def call():
            calls.append(None)
            device.kernel(110 if disturbed and len(calls) < 20 else 100)
        triton.testing.do_bench(call)
    """
    library.env["LAUNCHES"] = str(gpu / "launches")
    run = gate(library, {"other": ""}, base={"bench.py": script}, matrix={"row": [1, 2]})
    assert list(verdicts(run).values()) == [("unchanged", True)] * 2, run.text
    assert len({note[0] for note in launches(gpu)}) == 4


@pytest.mark.parametrize("flush", [True, False])
def test_a_case_waits_while_the_driver_wipes_freed_memory(library, flush):
    """Base would look as slow as head's data makes it."""
    script = f"""
        import os, device
        from flashinfer.testing import bench_gpu_time
        for size in 100, 200:
            slower = size == 200 and os.path.exists("other")
            device.cuda.fake_wipe(100 if size == 200 and not slower else 0)
            bench_gpu_time(lambda: device.kernel(220 if slower else size), l2_flush={flush})
    """
    run = gate(library, {"other": ""}, base={"bench.py": script}, profile="sass")
    assert sorted(verdicts(run).values()) == [("regression", True), ("unchanged", True)], run.text


def test_a_disturbed_try_in_a_shared_warm_up_does_not_hide_a_slowdown(library):
    """Base's first try is as slow as head's data makes every one."""
    script = """
        import os, triton, device
        calls, slower = [], os.path.exists("other")
        def call():
            calls.append(None)
            disturbed = len(calls) < 10 and "NOISEGATE_MODULES" in os.environ
            device.kernel(110 if slower or disturbed else 100)
        triton.testing.do_bench(call)
    """
    run = gate(library, {"other": ""}, base={"bench.py": script}, matrix={"row": [1, 2]})
    assert list(verdicts(run).values()) == [("regression", True)] * 2, run.text


def test_a_harness_may_be_part_of_the_project_and_rows_leave_nothing_for_each_other(library):
    """The hook and the watcher of imports both look for it, and each row has its own watcher."""
    script = """
        import sys, flashinfer.testing, norm, rope
        module = norm if sys.argv[1] == "4" else rope
        flashinfer.testing.bench_gpu_time(lambda: module.run(100))
    """
    base = {name: text for name, text in INSTALLED.items() if name.startswith("flashinfer/")}
    base |= {"bench.py": script, "pyproject.toml": ""}
    settings = {"run": "/usr/bin/python3 bench.py $row", "matrix": {"row": [3, 4]}}
    run = gate(library, {"helper.py": "def cost(n): return 2 * n"}, base=base, **settings)
    assert list(verdicts(run).values()) == [("unchanged", True), ("regression", False)], run.text


def test_copies_do_not_garble_a_table_that_each_rewrites(library):
    script = """
        import json, time, triton, rope
        triton.testing.do_bench(lambda: rope.run(50))
        with open("table.json") as table:
            rows = json.load(table)
        with open("table.json", "w") as table:
            time.sleep(0.02)
            json.dump(rows + [1], table)
    """
    base = {"bench.py": script, "table.json": "[]"}
    run = gate(library, {"rope.py": LIBRARY["rope.py"] + "#\n"}, base=base, at_once=20)
    assert (run.code, run.json["benchmarks"][0]["driver"]) == (0, "cases")
    assert "used up" not in run.out


def test_a_host_stall_is_caught_in_a_case_that_seems_untouched(library):
    stalling = """
        import constants, device, time
        def run(n):
            time.sleep(0.005 * (constants.SCALE - 1))
            device.kernel(n)
    """
    script = "import triton, norm\ntriton.testing.do_bench(lambda: norm.run(100))"
    base = {"norm.py": stalling, "bench.py": script}
    run = gate(library, {"constants.py": "SCALE = 2"}, base=base, gate=["time", "host_time"])
    assert run.code == 1 and run.metric("b/bench.norm.run:host_time")["verdict"] == "regression"


def test_equal_names_in_several_processes_are_numbered(library):
    script = "import sys, triton, norm\ntriton.testing.do_bench(lambda: norm.run(int(sys.argv[1])))"
    both = "/usr/bin/python3 bench.py 100 && /usr/bin/python3 bench.py 300"
    change = {"helper.py": "def cost(n): return n + 100 * (n == 300)"}
    run = gate(library, change, base={"bench.py": script}, run=both)
    assert [case["verdict"] for case in cases(run).values()] == ["unchanged", "regression"]
    assert run.metric("b/bench.norm.run#2:time")["verdict"] == "regression"


def test_names_take_sizes_and_types_but_nothing_that_differs_from_run_to_run(library):
    script = """
        import random, tempfile, triton, norm
        class float32:
            shape = dtype = property(int)
        def speed(shape, kind, out, earlier):
            triton.testing.do_bench(lambda: norm.run(shape[0]))
        with tempfile.TemporaryDirectory() as folder:
            speed([100, 2], float32, folder, random.random())
    """
    run = gate(library, {"helper.py": "def cost(n): return +n"}, base={"bench.py": script})
    assert run.code == 0 and run.metric("b/speed.norm.run/shape=100x2,kind=float32:time")


def test_partial_functions_and_timers_are_named_by_their_sweep_too(library):
    torch = {
        "torch/utils/benchmark/utils/common.py": """
            from contextlib import nullcontext as set_torch_threads
            from types import SimpleNamespace as Measurement
        """,
        "torch/utils/benchmark/utils/timer.py": """
            import timeit, types
            from . import common
            class Timer:
                def __init__(self, stmt, globals, label):
                    self._timer = timeit.Timer(stmt, globals=globals)
                    self._task_spec = types.SimpleNamespace(
                        stmt=stmt, label=label, sub_label=None, description=None, num_threads=1)
                def timeit(self, number): pass
        """,
    }
    script = """
        import functools, triton, rope
        from torch.utils.benchmark.utils.timer import Timer
        def time_it(call):
            triton.testing.do_bench(call)
        for n in 100, 200:
            triton.testing.do_bench(functools.partial(rope.run, n))
            time_it(functools.partial(rope.run, n))
            assert Timer("rope.run(n)", globals(), "turn").timeit(5).raw_times[0] >= 2e-6 * n
    """
    run = gate(library, {"other": ""}, base=torch | {"bench.py": script})
    assert {case["id"] for case in cases(run).values()} == {
        f"b/bench.{name}/n={n}:time" for name in ("run", "run#2", "turn") for n in (100, 200)
    }


def test_a_case_keeps_nothing_alive_that_the_program_drops(library):
    """Garbage that holds tensors would make peak memory depend on when it is collected."""
    script = """
        import gc, weakref, triton, rope
        gc.disable()
        class Tensor: pass
        def speed(n):
            kept, deleted = Tensor(), Tensor()
            triton.testing.do_bench(lambda: rope.run(n), grad_to_none=[kept, deleted])
            gone = weakref.ref(deleted)
            del deleted
            assert not gone()
            return weakref.ref(kept)
        def describe(n):
            settings = locals()
            triton.testing.do_bench(lambda: rope.run(n))
            return settings["n"]
        assert not speed(50)() and describe(60) == 60
    """
    run = gate(library, {"other": ""}, base={"bench.py": script})
    assert run.code == 0 and len(cases(run)) == 2, run.text


def test_a_decided_case_gives_back_a_warm_time(library):
    script = """
        import triton, norm, device
        costs = [9000]
        assert triton.testing.do_bench(lambda: device.kernel(costs.pop() if costs else 50)) < 1
        triton.testing.do_bench(lambda: norm.run(100))
    """
    base = {"bench.py": script, "statistics.py": "raise SystemExit(1)"}
    assert gate(library, {"helper.py": "def cost(n): return +n"}, base=base).code == 0


def test_ranks_keep_their_own_timing_calls(library):
    script = "import triton, norm\nnorm.run(100)\nassert triton.testing.do_bench(int) == -1"
    run = gate(library, {"other.py": ""}, base={"bench.py": script}, env={"WORLD_SIZE": "2"},
               gate=["gpu_time"])
    assert run.code == 0 and not cases(run)


def test_a_program_that_is_mostly_outside_its_timing_calls_is_pointed_out(library):
    script = "import triton, norm\ntriton.testing.do_bench(lambda: norm.run(50))\n"
    advice = "set `iterations: fixed`"
    script += "norm.kernel(9e4, grid=0, name='[copy to device]')\n"
    assert advice not in gate(library, {"other.py": ""}, base={"bench.py": script}).out
    script += "norm.run(9e4)"
    assert advice in gate(library, {"other.py": "#"}, base={"bench.py": script}).out


def test_copies_that_write_a_results_file_each_get_their_own(library):
    script = """
        import json, sys, triton, norm
        ms = triton.testing.do_bench(lambda: norm.run(100))
        json.dump([{"ms": ms}], open(sys.argv[1], "w"))
    """
    settings = {"format": "records", "results": "r.json", "at_once": 20, "gate": ["own"]}
    settings |= {"metrics": {"own": {"field": "ms", "unit": "ms"}}}
    change = {"helper.py": "def cost(n): return 1.1 * n"}
    command = "/usr/bin/python3 bench.py r.json"
    run = gate(library, change, base={"bench.py": script}, run=command, **settings)
    assert (run.code, run.json["benchmarks"][0]["copies"]) == (1, 10), run.text
    assert run.metric("b:own")["change"] == pytest.approx(0.1)


def test_untouched_cases_that_one_pair_leaves_open_get_another_and_rows_share_that(library, gpu):
    unlucky = """
        import os, time
        started = time.time()
        def cost(n):
            warm_up = "NOISEGATE_MODULES" in os.environ
            print(started, time.time(), file=open(f"{os.environ['LIVES']}-{os.getpid()}", "w"))
            return n * (1.1 if n == 100 and warm_up and os.path.exists("other") else 1)
    """
    (gpu / "unified").write_text("1")  # which leaves room for more than one process
    library.env["LIVES"] = str(gpu / "life")
    run = gate(library, {"other": ""}, base={"helper.py": unlucky}, matrix={"row": [1, 2]})
    assert set(verdicts(run).values()) == {("unchanged", True)} and len(verdicts(run)) == 8
    lives = sorted([float(at) for at in path.read_text().split()] for path in gpu.glob("life-*"))
    assert len(lives) == 8
    if len(os.sched_getaffinity(0)) > 1:
        assert max(start for start, _ in lives[4:]) < min(end for _, end in lives[4:])


def test_pytorchs_idle_memory_is_given_back_alone_and_beside_others(library, gpu):
    torch = """
        import os, types
        def empty_cache():
            open(f"{os.environ['EMPTIED']}-{'NOISEGATE_MODULES' in os.environ}", "w")
        cuda = types.SimpleNamespace(
            memory_reserved=lambda: 3 << 30, memory_allocated=lambda: 0, empty_cache=empty_cache
        )
    """
    library.env["EMPTIED"] = str(gpu / "in-a-warm-up")
    base = {"torch.py": torch, "constants.py": "import torch\nSCALE = 1\n"}
    assert gate(library, {"other": ""}, "--all", base=base, at_once=8).code == 0
    assert {path.name.split("-")[-1] for path in gpu.glob("in-a-warm-up-*")} == {"True", "False"}
