"""PyTorch programs with known behaviour, for bench/gpu.py: `workloads.py NAME`."""

# A Triton kernel's arguments and decorators have no Python types.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators

import multiprocessing
import sys

import torch
import triton
import triton.language as tl

LAUNCHES = 2000


def short_kernel(launches: int = LAUNCHES) -> None:
    data = torch.empty(1 << 20, device="cuda")
    for _ in range(launches):
        data.sin_()
    torch.cuda.synchronize()


def profiled() -> None:
    """Prints torch.profiler's mean for the short kernel, in microseconds."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        short_kernel()
    print(*(row.device_time for row in profile.key_averages() if "sin_kernel" in row.key))


def events() -> None:
    """Prints the same from a pair of CUDA events around each launch."""
    data = torch.empty(1 << 20, device="cuda").sin_()
    start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
    total = 0.0
    for _ in range(LAUNCHES):
        start.record()
        data.sin_()
        end.record()
        end.synchronize()
        total += start.elapsed_time(end)
    print(total / LAUNCHES * 1e3)


def late_profiler() -> None:
    short_kernel(10)
    profiled()
    short_kernel(10)


def workers() -> None:
    """One worker ends with _exit, and those of the pool by SIGTERM."""
    context = multiprocessing.get_context("fork")
    worker = context.Process(target=short_kernel, args=(10,))
    worker.start()
    worker.join()
    with context.Pool(2) as pool:
        pool.map(short_kernel, [10, 10])


@triton.autotune([triton.Config({"BLOCK": block}) for block in (32, 1024, 64)], key=[])
@triton.jit
def iterate(data, BLOCK: tl.constexpr):
    at = data + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(at)
    for _ in range(4096):
        x = x * 0.5 + 1.0
    tl.store(at, x)


def do_bench() -> None:
    data = torch.rand(1 << 24, device="cuda")
    triton.testing.do_bench(lambda: iterate[lambda meta: (len(data) // meta["BLOCK"],)](data))


globals()[sys.argv[1]]()
