"""A pytest plugin in each side's virtualenv, which saves two seconds in every process.

pytest-benchmark watches its timer for one second, and py-cpuinfo sleeps for another. A gate repeats
the process dozens of times, and records the hardware itself.
"""

from __future__ import annotations

import sys
from collections.abc import Callable


def next_tick(timer: Callable[[], float]) -> float:
    start = now = timer()
    while now == start:
        now = timer()
    return now - start


def pytest_configure() -> None:
    shortcuts = {
        "fixture.compute_timer_precision": lambda timer: min(next_tick(timer) for _ in range(9)),
        "plugin.get_cpu_info": dict,
    }
    for name, shortcut in shortcuts.items():
        module, function = f"pytest_benchmark.{name}".rsplit(".", 1)
        if module in sys.modules:
            setattr(sys.modules[module], function, shortcut)
