"""Takes over the timing calls of Triton, FlashInfer and torch.utils.benchmark.

Each call is a case, which the tracer times: see helpers/tracer/cases.c. The program gets true times
back, in the form that it asked for. This runs inside someone else's process, and imports nothing
heavy of its own.
"""

from __future__ import annotations

import bisect
import builtins
import contextlib
import ctypes
import fcntl
import functools
import inspect
import io
import os
import sys
import time
from types import FrameType, ModuleType
from typing import Any, Callable, Iterable, Iterator

import noisegate_names

OPEN_CASES = os.environ["NOISEGATE_CASES"]  # a file with a name on each line; without it, all
BASE_TIMES = OPEN_CASES + ".base"
IN_WARM_UP = "NOISEGATE_MODULES" in os.environ
SHARED_FOLDER = os.environ.get("NOISEGATE_GPU_LOCK")  # set if copies run beside this one
LOCK_PATIENCE = 2.0
IDLE_BYTES = 1 << 30
MOST_TRIES, PAUSE, AGREEMENT = 4, 0.02, 1.015
LATE_TRIES, LONG_PAUSE, NEAR_BASE = 4, 0.15, 1.04

# Runs the timed code once for each step.
Loop = Callable[[Iterable[None]], object]


@functools.lru_cache(maxsize=None)
def tracer() -> ctypes.CDLL | None:
    """A profiler takes the tracer's place, and then each case is only called."""
    if "NOISEGATE_TRACE" not in os.environ:
        return None
    library = ctypes.CDLL(os.environ["CUDA_INJECTION64_PATH"])
    library.noisegate_iteration_end.argtypes = [ctypes.c_uint64, ctypes.c_int]
    library.noisegate_iteration_end.restype = ctypes.c_uint64
    return library


@functools.lru_cache(maxsize=None)
def open_cases() -> frozenset[str] | None:
    if not os.path.exists(OPEN_CASES):
        return None
    with open(OPEN_CASES, encoding="utf-8") as names:
        return frozenset(names.read().splitlines())


@functools.lru_cache(maxsize=None)
def base_times() -> dict[str, float]:
    if not os.path.exists(BASE_TIMES):
        return {}
    with open(BASE_TIMES, encoding="utf-8") as lines:
        pairs = (line.rstrip("\n").split(" ", 1) for line in lines)
        return {name: int(nanoseconds) / 1e9 for nanoseconds, name in pairs}


def note(text: str) -> None:
    library = tracer()
    if library:
        library.noisegate_note(text.encode(errors="replace"))


def callers() -> list[FrameType]:
    """A generator would also yield the frame that reads it, and so keep all of them alive."""
    frames = []
    frame: FrameType | None = sys._getframe()
    while frame:
        if frame.f_globals is not globals():
            frames.append(frame)
        frame = frame.f_back
    return frames


def files_behind(loop: Loop) -> set[str]:
    """The Python files that call a case, and that run inside it."""
    files = {frame.f_code.co_filename for frame in callers()}
    autograd = getattr(sys.modules.get("torch"), "autograd", None)
    # The backward pass would run in a thread that no profile function sees.
    here = getattr(autograd, "set_multithreading_enabled", lambda _: contextlib.nullcontext())
    earlier = sys.getprofile()
    with here(False):
        sys.setprofile(lambda frame, *_: files.add(frame.f_code.co_filename))
        try:
            loop([None])
        finally:
            sys.setprofile(earlier)
    return {os.path.abspath(file) for file in files if not file.startswith("<")}


def give_memory_back() -> None:
    """PyTorch keeps all that a sweep's largest size took, which other processes may need. A lone
    process gives it back too, so that its peak shows what a copy would take."""
    cuda = getattr(sys.modules.get("torch"), "cuda", None)
    if cuda and cuda.memory_reserved() - cuda.memory_allocated() > IDLE_BYTES:
        cuda.empty_cache()


class Case:
    running = False  # a timing call inside a case is part of it
    interrupted = False  # after the last open case

    def __init__(self, name: str, flush: bool, reset: Callable[[], object] = tuple) -> None:
        self.name, self.flush, self.reset = name, flush, reset
        self.gpu: list[float] = []  # seconds, like the next
        self.host: list[float] = []

    def step(self, kept: bool) -> Iterator[None]:
        library = tracer()
        self.reset()
        traced = library and library.noisegate_is_tracing()
        if library and traced:
            library.noisegate_iteration_begin(kept and self.flush)
        start = time.perf_counter_ns()
        yield
        host = time.perf_counter_ns() - start
        busy = library.noisegate_iteration_end(host, kept) if library and traced else 0
        self.gpu.append((busy or host) / 1e9)
        self.host.append(host / 1e9)

    def steps(self, library: ctypes.CDLL) -> Iterator[None]:
        """The process has just been woken, so the first step only warms up."""
        yield from self.step(False)
        self.gpu, self.host = [], []
        while library.noisegate_case_wants_more():
            yield from self.step(True)

    def time(self, loop: Loop, capture: Callable[[], Loop] | None) -> None:
        """The first call compiles and tunes. A decided case gets one more, for a time to return."""
        loop(self.step(False))
        library, wanted = tracer(), open_cases()
        if not library and wanted and self.name in wanted:  # a profiler waits for this case
            driver = ctypes.CDLL("libcuda.so.1")
            driver.cuProfilerStart()
            loop(self.step(False))
            driver.cuProfilerStop()
        if not library or not library.noisegate_is_tracing():
            return
        if wanted is not None and self.name not in wanted:
            self.gpu, self.host = [], []
            loop(self.step(False))
            library.noisegate_case_skip()
            return
        files = files_behind(loop) if IN_WARM_UP else set()
        loop = capture() if capture else loop
        tries = [self.try_once(library, loop, files)]
        for pause in self.pauses(tries) if IN_WARM_UP and SHARED_FOLDER else ():
            time.sleep(pause)
            bisect.insort(tries, self.try_once(library, loop, files))

    def pauses(self, tries: list[float]) -> Iterator[float]:
        """No lock keeps other warm-ups from starting, ending or heating the GPU, which can slow a
        case by a tenth. So it is tried until the two fastest times agree, and the fastest counts.
        If head then looks slower, a few more tries cost much less than two more processes."""
        for _ in range(MOST_TRIES - 1):
            if len(tries) == 1 or tries[1] > AGREEMENT * tries[0]:
                yield PAUSE
        for _ in range(LATE_TRIES):
            if tries[0] > NEAR_BASE * base_times().get(self.name, tries[0]):
                yield LONG_PAUSE

    def try_once(self, library: ctypes.CDLL, loop: Loop, files: set[str]) -> float:
        finished = False
        library.noisegate_case_begin(self.name.encode())
        try:
            for file in files:
                library.noisegate_case_file(os.fsencode(file))
            loop(self.steps(library))
            finished = True
        finally:
            last = library.noisegate_case_end(finished)
        if last:
            Case.interrupted = True
            raise KeyboardInterrupt
        return sorted(self.gpu)[len(self.gpu) // 2]

    def run(self, loop: Loop, capture: Callable[[], Loop] | None = None) -> None:
        Case.running = True
        try:
            give_memory_back()
            self.time(loop, capture)
            give_memory_back()
        except Exception as failure:
            text = f"the case {self.name} raised {type(failure).__name__}"
            note(text)
            print(f"noisegate: {text}", file=sys.stderr)
            raise
        finally:
            Case.running = False


def loop_of(call: Callable[[], object]) -> Loop:
    def loop(steps: Iterable[None]) -> None:
        for _ in steps:
            call()

    return loop


def milliseconds(given: dict[str, Any], flush: bool, in_graph: int = 0) -> list[float]:
    """Of each iteration. `in_graph` is how many calls one replay of a CUDA graph is to make."""
    arguments, keywords = given.get("input_args") or (), given.get("input_kwargs") or {}
    call = functools.partial(given["fn"], *arguments, **keywords)

    def drop_gradients() -> None:
        for tensor in given.get("grad_to_none") or ():
            tensor.grad = None

    case = Case(noisegate_names.name_of(given["fn"], callers()), flush, drop_gradients)
    if not in_graph:
        case.run(loop_of(call))
        return [1e3 * seconds for seconds in case.gpu]

    cuda, calls = sys.modules["torch"].cuda, 1

    def capture() -> Loop:
        nonlocal calls
        graph, calls = cuda.CUDAGraph(), in_graph
        with cuda.graph(graph):
            for _ in range(calls):
                drop_gradients()
                call()
        return loop_of(graph.replay)

    cuda.synchronize()
    with cuda.stream(cuda.Stream()):  # the default stream cannot be captured
        case.run(loop_of(call), capture)
    return [1e3 * seconds / calls for seconds in case.gpu]


def summary(times: list[float], given: dict[str, Any]) -> Any:
    """As Triton returns it."""
    ordered = sorted(times)

    def quantile(share: float) -> float:
        index, beyond = divmod(share * (len(ordered) - 1), 1)
        below, above = ordered[int(index)], ordered[min(int(index) + 1, len(ordered) - 1)]
        return below + beyond * (above - below)

    quantiles = [quantile(share) for share in given.get("quantiles") or ()]
    if quantiles:
        return quantiles if len(quantiles) > 1 else quantiles[0]
    ways = {"min": ordered[0], "median": quantile(0.5), "max": ordered[-1]}
    mode = given.get("return_mode", "mean")
    return times if mode == "all" else ways.get(mode, sum(times) / len(times))


def do_bench(given: dict[str, Any]) -> Any:
    return summary(milliseconds(given, flush=True), given)


def do_bench_cudagraph(given: dict[str, Any]) -> Any:
    return summary(milliseconds(given, flush=False, in_graph=1), given)


def bench_gpu_time(given: dict[str, Any]) -> list[float]:
    """With a cold cache, newer versions give each call in a graph inputs of its own."""
    flush = given.get("l2_flush")
    cold = bool(given.get("cold_l2_cache")) and flush is None
    graph = given.get("use_cuda_graph", "num_iters_within_graph" in given)
    calls = 1 if cold or given.get("enable_cupti") else given.get("num_iters_within_graph", 1)
    return milliseconds(given, bool(flush) or cold, calls if graph else 0)


def timer_measurement(given: dict[str, Any]) -> Any:
    """A Timer's time is that of whichever is slower, the host or the GPU."""
    timer = given["self"]
    common, spec = sys.modules["torch.utils.benchmark.utils.common"], timer._task_spec
    label = "_".join(filter(None, [spec.label, spec.sub_label, spec.description])) or spec.stmt
    case = Case(noisegate_names.name_of(label, callers()), flush=False)
    with common.set_torch_threads(spec.num_threads):
        case.run(lambda steps: timer._timer.inner(steps, time.perf_counter))
    times = [max(both) for both in zip(case.gpu, case.host)]
    return common.Measurement(number_per_run=1, raw_times=times, task_spec=spec)


TRITON = "fn warmup rep grad_to_none quantiles return_mode fast_flush device_type"
FLASHINFER = """fn dry_run_iters repeat_iters dry_run_time_ms repeat_time_ms l2_flush
    l2_flush_size_mb l2_flush_device sleep_after_run enable_cupti use_cuda_graph
    num_iters_within_graph input_args input_kwargs cold_l2_cache"""
TIMER = "self number callback min_run_time max_run_time threshold"

# By module: each timing call, what takes its place, and the parameters that this knows.
HARNESSES: dict[str, list[tuple[str, Callable[[dict[str, Any]], Any], str]]] = {
    "triton.testing": [
        ("do_bench", do_bench, TRITON),
        ("do_bench_cudagraph", do_bench_cudagraph, TRITON),
    ],
    "flashinfer.testing.utils": [
        ("bench_gpu_time" + timer, bench_gpu_time, FLASHINFER)
        for timer in ("", "_with_cuda_event", "_with_cupti", "_with_cudagraph")
    ],
    "torch.utils.benchmark.utils.timer": [
        ("Timer." + method, timer_measurement, TIMER)
        for method in ("timeit", "blocked_autorange", "adaptive_autorange")
    ],
}


def is_tuning() -> bool:
    modules = (frame.f_globals.get("__name__", "") for frame in callers())
    return any("autotuner" in name or name.startswith("torch._inductor.") for name in modules)


def is_rank() -> bool:
    """Processes that may wait for each other have to make the same calls, at the same time."""
    parent = getattr(sys.modules.get("multiprocessing"), "parent_process", lambda: None)()
    return bool(parent) or os.environ.get("WORLD_SIZE", "1") != "1" or "mpi4py" in sys.modules


def unknown_in(bound: inspect.BoundArguments, known: list[str]) -> list[str]:
    """A parameter that is left at an empty default switches nothing on."""
    unknown = [name for name, value in bound.arguments.items() if name not in known and value]
    timer = bound.arguments.get("self")
    if timer and not hasattr(getattr(timer, "_timer", None), "inner"):
        return ["statement, which is not Python"]
    return unknown if known[0] in bound.arguments else ["first parameter"]


def stand_in(original: Any, replacement: Callable[[dict[str, Any]], Any], known: list[str]) -> Any:
    signature = inspect.signature(original)

    @functools.wraps(original)
    def timing_call(*arguments: Any, **keywords: Any) -> Any:
        if Case.running or is_tuning() or is_rank():
            return original(*arguments, **keywords)
        bound = signature.bind(*arguments, **keywords)
        bound.apply_defaults()
        unknown = unknown_in(bound, known)
        if not unknown:
            return replacement(bound.arguments)
        note(f"{original.__name__} ran as it is, since we do not know its {', '.join(unknown)}")
        Case.running = True
        try:
            return original(*arguments, **keywords)
        finally:
            Case.running = False

    return timing_call


def take_over(module: ModuleType) -> None:
    for path, replacement, known in HARNESSES[module.__name__]:
        owner, _, name = path.rpartition(".")
        holder = getattr(module, owner, None) if owner else module
        if hasattr(holder, name):
            setattr(holder, name, stand_in(getattr(holder, name), replacement, known.split()))
    if SHARED_FOLDER and builtins.open is plain_open:
        builtins.open = io.open = open_in_turn


plain_open = builtins.open


def locked(path: str, flags: int) -> int:
    """The lock ends when the file is closed. A copy that is held may never close it."""
    descriptor = os.open(path, flags & ~os.O_TRUNC, 0o666)
    kind = fcntl.LOCK_EX if flags & os.O_TRUNC else fcntl.LOCK_SH
    deadline = time.monotonic() + LOCK_PATIENCE
    while time.monotonic() < deadline:
        try:
            fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
            break
        except BlockingIOError:
            time.sleep(0.005)
    if flags & os.O_TRUNC:
        os.ftruncate(descriptor, 0)
    return descriptor


def open_in_turn(file: Any, *arguments: Any, **keywords: Any) -> Any:
    """Scripts often read and rewrite one table of results, which copies would garble."""
    if isinstance(file, (str, os.PathLike)) and len(arguments) < 7:
        if str(os.path.abspath(file)).startswith(f"{SHARED_FOLDER}/tree/"):
            keywords.setdefault("opener", locked)
    return plain_open(file, *arguments, **keywords)
