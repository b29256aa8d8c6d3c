"""A pytest plugin in each side's virtualenv, which suits pytest-benchmark to a gate.

It saves two seconds in each process: pytest-benchmark watches its timer for one, and py-cpuinfo
sleeps for another, so its answer is kept. And it waits for a turn before each benchmark, as
helpers/tracer/protocol.h describes, so that base and head run the same case within moments of each
other.
"""

from __future__ import annotations

import functools
import json
import os
import struct
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest

# On a GPU, the tracer takes the turns.
TURNS = None if "NOISEGATE_TRACE" in os.environ else os.environ.get("NOISEGATE_TURNS")
GRANT = struct.Struct("iii")


def next_tick(timer: Callable[[], float]) -> float:
    start = now = timer()
    while now == start:
        now = timer()
    return now - start


def timer_precision(timer: Callable[[], float]) -> float:
    return min(next_tick(timer) for _ in range(9))


def cpu_info(examine: Callable[[], Any]) -> Any:
    """A warm-up, which runs alone, writes what the later processes read."""
    kept = Path(os.environ["NOISEGATE_CACHE"], "pytest-benchmark-cpu.json")
    if not kept.exists():
        kept.write_text(json.dumps(examine()))
    return json.loads(kept.read_text())


def pytest_configure() -> None:
    fixture: Any = sys.modules.get("pytest_benchmark.fixture")
    plugin: Any = sys.modules.get("pytest_benchmark.plugin")
    if fixture:
        fixture.compute_timer_precision = timer_precision
    if hasattr(plugin, "get_cpu_info") and "NOISEGATE_CACHE" in os.environ:
        plugin.get_cpu_info = functools.partial(cpu_info, plugin.get_cpu_info)


def move_to(cpu: int) -> None:
    """Starts both sides on one CPU, since CPUs differ in speed.

    The process is then free to use the others again, or a loss of parallelism would not show.
    """
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, allowed & {cpu} or allowed)
    os.sched_setaffinity(0, allowed)


def play(item: Any) -> Iterator[None]:
    """A turn covers the whole test, so no fixture is held and pytest-timeout counts no waiting."""
    timed = TURNS and "benchmark" in getattr(item, "fixturenames", ())
    if TURNS and timed:
        Path(TURNS, "ask").write_text("?")
        with open(Path(TURNS, "go"), "rb", buffering=0) as go:
            cpu, _, _ = GRANT.unpack(go.read(GRANT.size))
        move_to(cpu)
    yield
    if TURNS and timed:
        Path(TURNS, "ask").write_text(".")


pytest_runtest_protocol = pytest.hookimpl(hookwrapper=True, tryfirst=True)(play)
