"""Explaining a case, and naming the line of a kernel and the operator that launches it."""

import re
import shutil
import subprocess
import sys

import pytest
from conftest import ROOT, needs_fake_cuda
from test_gpu import needs_nvcc
from test_timing_calls import LIBRARY, gate, library  # noqa: F401

sys.path.append(str(ROOT / "bench"))
from planting import resolve  # noqa: E402

pytestmark = needs_fake_cuda
needs_nvdisasm = pytest.mark.skipif(not shutil.which("nvdisasm"), reason="no nvdisasm")

NVCC = "nvcc -O2 -arch=sm_90 -cubin k.cu -o k.cubin"
CONFIG = f"""\
build: {NVCC}
artifacts: [k.cubin]
profile: sass
profile_timeout: 10m
benchmarks:
  - name: b
    run: cp trace "$NOISEGATE_TRACE/process-1"
    gpu: true
    at_once: 1
    gate: [gpu_time, kernel_time]
"""


def commit_kernels(project, source, nanoseconds):
    """With the trace of a program that launches each of them once."""
    project.write({"k.cu": source, "noisegate.yml": CONFIG, ".gitignore": "k.cubin"})
    command = [*NVCC.split(), "--resource-usage"]
    usage = subprocess.run(command, cwd=project.path, capture_output=True, text=True).stderr
    lines, clock = ["+", "D 0 GPU-0 Test GPU"], 10**18
    kernels = re.findall(r"entry function '(\w+)'.*?Used (\d+) registers", usage, re.S)
    for shape, (symbol, registers) in enumerate(kernels):
        lines.append(f"S 1 1 1 256 1 1 {max(int(registers), 16)} 0 {symbol}")
        lines.append(f"W {clock} {(clock := clock + nanoseconds)} 0 {shape + 1} {shape}")
    project.commit({"trace": "\n".join([*lines, "-\n"])})


def lines_named(project, source):
    """By kernel, and the numbers of the lines that are marked as right."""
    commit_kernels(project, resolve(source, False)[0], 100000)
    text, right = resolve(source, True)
    commit_kernels(project, text, 200000)
    run = project.gate("--base", "HEAD~1")
    rows = run.json["metrics"]
    named = {row["id"]: re.search(r"k\.cu:(\d+)", row["cause"] or "") for row in rows}
    return {name: int(line[1]) for name, line in named.items() if line}, right


@needs_nvcc
@needs_nvdisasm
def test_the_code_alone_gives_the_lines_of_a_build_without_line_information(project, gpu):
    named, right = lines_named(project, (ROOT / "bench/gpu/unseen.cu").read_text())
    assert len(named) == 20
    assert {name: line for name, line in named.items() if line not in right} == {}


UNCHECKED = {"bench.py": LIBRARY["bench.py"].replace("assert", "_ =")}


def ops(*launches):
    """A library whose one operation makes these launches, as (name, share of the size)."""
    calls = "".join(f"    kernel({share} * n, name={name!r})\n" for name, share in launches)
    return {"norm.py": f"from device import kernel\ndef run(n):\n{calls}"}


def cause_at(run, size):
    return run.metric(f"b/speed.module.run/N={size},op=norm:time")["cause"]


@pytest.mark.parametrize(
    "base, head, cause",
    [
        ([("a", 1)], [("b", 2)], "Mostly in b, which replaces a (+100%)."),
        (
            [("_Z1fILi1EEvv", 1), ("g", 3)],
            [("_Z1fILi2EEvv", 3), ("h", 3)],
            "Mostly in f<2>, which replaces f<1> (+200%). Only base launches g. Only head "
            "launches h.",
        ),
        (
            [("a", 1), ("b", 2)],
            [("fused", 4)],
            "Mostly in fused, which only head launches. Only base launches b, a.",
        ),
        (
            [("a", 1)],
            [("a", 1), ("a", 1)],
            "Mostly in a (+100%). There are more launches: 1 → 2 launches.",
        ),
        ([("a", 0.1), ("b", 2)], [("a", 0.3), ("b", 3)], "Mostly in b (+50%)."),
    ],
    ids=["renamed", "instance", "fused", "twice", "most time"],
)
def test_a_case_has_its_kernels_paired(library, base, head, cause):  # noqa: F811
    run = gate(library, ops(*head), base=ops(*base), profile="sass")
    assert cause_at(run, 300) == cause
    lead, _, rule = cause.partition(" There")
    worst = f" There{rule} That was found in b/N=300,op=norm:time." if rule else ""
    assert cause_at(run, 100) == lead + worst


def test_a_kernel_that_replaces_another_adds_only_the_difference(library):  # noqa: F811
    run = gate(library, ops(("new", 1.5)), base=ops(("old", 1)), profile="sass")
    assert "it replaces one of base's; adds 150.0 µs" in run.text


def test_instances_are_paired_in_a_gain_too_and_hidden_in_a_case_that_stays(library):  # noqa: F811
    base = ops(("_Z1fILi1EEvv", 2))
    run = gate(library, ops(("_Z1fILi2EEvv", 1.8)), base=base, at_once=20, profile="sass")
    assert cause_at(run, 300) == "Mostly in f<2>, which replaces f<1> (-10%)."
    run = gate(library, ops(("_Z1fILi2EEvv", 2)), base=base, profile="sass")
    assert run.code == 0 and "new, not gated" not in run.out


def test_only_the_worst_case_of_a_kernel_is_profiled(library, tmp_path):  # noqa: F811
    """This ncu runs the command, with a driver that says when profiling is on."""
    tools = tmp_path / "tools"
    ncu = f"""#!/bin/sh
        case "$*" in *"--profile-from-start off"*) ;; *) exit ;; esac
        while [ "$1" != --export ]; do shift; done; shift 2
        PROFILED={tmp_path}/profiled "$@"
        """
    device = """
        import ctypes, os
        class Driver:
            on = False
            def cuProfilerStart(): Driver.on = True
            def cuProfilerStop(): Driver.on = False
        if "PROFILED" in os.environ:
            ctypes.CDLL = lambda name: Driver
            def kernel(microseconds, name=None):
                if Driver.on: print(microseconds, file=open(os.environ["PROFILED"], "a"))
        else:
            from device import kernel
        """
    library.write({tools / "ncu": ncu.replace("\n        ", "\n")})
    library.env["PATH"] = f"{tools}:{library.env['PATH']}"

    def files(*launches):
        texts = ops(*launches) | {"rope.py": "def run(n): pass", "spied.py": device}
        return texts | {"norm.py": texts["norm.py"].replace("device", "spied")}

    settings = {"base": files(("a", 1), ("fused_allreduce", 1)) | UNCHECKED}
    run = gate(library, files(("a", 3), ("fused_allreduce", 2)), **settings)
    assert (tmp_path / "profiled").read_text().split() == ["300", "300"]  # on base, and once
    assert "no counters for a collective" in run.out


# What the hook uses of PyTorch. An operator opens a range once emit_nvtx is on.
TORCH = """
    import ctypes, os, types, device
    fake, on = device.cuda, []
    fake.fake_range_start.restype = ctypes.c_uint64
    nvtx = types.SimpleNamespace(range_start=lambda name: fake.fake_range_start(name.encode()),
                                 range_end=lambda id: fake.fake_range_end(ctypes.c_uint64(id)))
    cuda = types.SimpleNamespace(is_initialized=lambda: True, nvtx=nvtx,
                                 memory_reserved=int, memory_allocated=int)
    class emit_nvtx:
        def __enter__(self): on.append(True)
    autograd = types.SimpleNamespace(profiler=types.SimpleNamespace(emit_nvtx=emit_nvtx))
    def operator(names, kernel):
        def call(n):
            for name in names * len(on): fake.fake_push(f"{name}, op_id = 7".encode())
            device.kernel(n, name=kernel)
            for name in names * len(on): fake.fake_pop()
        return call
    mm = operator(["aten::mm"], "gemm")
    contiguous = operator(["aten::contiguous", "aten::copy_"], "_ZN2at6native4copyEv")
    clone = operator(["aten::clone"], "_ZN2at6native4copyEv")
"""


@pytest.mark.parametrize("settings", [{}, {"iterations": "fixed", "gate": ["gpu_time"]}])
def test_a_library_s_kernel_gets_its_operator_and_its_line(library, settings):  # noqa: F811
    library.write({library.env["PYTHONPATH"] + "/torch.py": TORCH})
    model = "import torch\ndef prepare(n):\n    torch.clone(2 * n)\n%s\ndef run(n):\n"
    model += "    prepare(n)\n    torch.mm(n)\n"
    change = {"norm.py": model % "    torch.contiguous(n)"}
    run = gate(library, change, base={"norm.py": model % ""} | UNCHECKED, **settings)
    cause = run.metric("b:gpu_time")["cause"] if settings else cause_at(run, 300)
    assert cause.endswith("It is launched by aten::contiguous at norm.py:4.")
    (place,) = run.json["benchmarks"][0]["places"]
    assert (place["file"], place["line"]) == ("norm.py", 4)
