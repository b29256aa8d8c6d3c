"""A pytest plugin in each side's virtualenv, which suits pytest-benchmark to a gate.

It saves two seconds in each process: pytest-benchmark watches its timer for one, and py-cpuinfo
sleeps for another. And it waits for a turn before each benchmark, as helpers/tracer/protocol.h
describes, so that base and head run the same case within moments of each other.
"""

from __future__ import annotations

import os
import struct
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

# On a GPU, the tracer takes the turns.
TURNS = None if "NOISEGATE_TRACE" in os.environ else os.environ.get("NOISEGATE_TURNS")
GRANT = struct.Struct("ii")


def next_tick(timer: Callable[[], float]) -> float:
    start = now = timer()
    while now == start:
        now = timer()
    return now - start


def timer_precision(timer: Callable[[], float]) -> float:
    return min(next_tick(timer) for _ in range(9))


def pytest_configure() -> None:
    fixture: Any = sys.modules.get("pytest_benchmark.fixture")
    plugin: Any = sys.modules.get("pytest_benchmark.plugin")
    if fixture:
        fixture.compute_timer_precision = timer_precision
    if plugin:
        plugin.get_cpu_info = dict


def move_to(cpu: int) -> None:
    """Starts both sides on one CPU, since CPUs differ in speed.

    The process is then free to use the others again, or a loss of parallelism would not show.
    """
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, allowed & {cpu} or allowed)
    os.sched_setaffinity(0, allowed)


def pytest_runtest_call(item: Any) -> None:
    if TURNS and "benchmark" in getattr(item, "fixturenames", ()):
        Path(TURNS, "ask").write_text("?")
        with open(Path(TURNS, "go"), "rb", buffering=0) as go:
            cpu, _ = GRANT.unpack(go.read(GRANT.size))
        move_to(cpu)
        item.addfinalizer(lambda: Path(TURNS, "ask").write_text("."))
