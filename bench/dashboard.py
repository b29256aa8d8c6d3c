#!/usr/bin/env python3
"""Builds the dashboard of a large history, and times its pages in headless Chromium.

    bench/dashboard.py [--metrics 1000] [--commits 1000] [--runs 3]

The history is seeded: 1% noise, and a step in every tenth metric. It ends in a few whole runs, each
with 20 pairs of samples for every metric. A page's time runs from asking for it until it is drawn.
"""

import argparse
import hashlib
import json
import random
import statistics
import sys
import time
from pathlib import Path

from common import NOISEGATE, ROOT, run, scratch, seconds

sys.path.append(str(ROOT))
from tests.e2e.browser import PAINTED, Browser  # noqa: E402

CPU = "Bench CPU"
PAIRS = 20
OPENINGS = 5


def commit_id(index: int) -> str:
    return hashlib.sha1(str(index).encode()).hexdigest()


def metric_id(index: int) -> str:
    return f"suite{index % 20}/case={index}:wall"


def write_history(path: Path, metrics: int, commits: int) -> None:
    noise = random.Random(1)
    with path.open("w") as out:
        out.write("commit,time,name,value,unit,machine\n")
        for i in range(commits):
            start = f"{commit_id(i)},{1_700_000_000 + 3600 * i}"
            for m in range(metrics):
                level = 1.05 if m % 10 == 0 and i > m * commits / metrics else 1
                out.write(f"{start},{metric_id(m)},{noise.gauss(level, 0.01):.5f},s,{CPU}\n")


def write_run(path: Path, metrics: int, index: int) -> None:
    noise = random.Random(index)
    rows = []
    for m in range(metrics):
        level = 1.05 if m % 10 == 0 else 1
        base, head = ([noise.gauss(level, 0.01) for _ in range(PAIRS)] for _ in range(2))
        first = noise.choices(["base", "head"], k=PAIRS)
        rows.append(
            {"id": metric_id(m), "unit": "s", "better": "lower", "gated": True, "pairs": PAIRS}
            | {"verdict": "unchanged", "base": level, "head": level, "threshold": 0.02}
            | {"change": 0, "low": -0.005, "high": 0.005}
            | {"samples": {"base": base, "head": head, "first": first}}
        )
    sides = {
        side: {"commit": commit_id(i), "parents": [commit_id(i - 1)], "branch": "main"}
        for side, i in [("base", index - 1), ("head", index)]
    }
    rest = {"schema": 1, "id": path.stem, "verdict": "pass", "hardware": {"cpu": CPU}}
    path.write_text(json.dumps({**sides, **rest, "metrics": rows}))


def time_page(browser: Browser, name: str, page: Path) -> None:
    times = []
    for _ in range(OPENINGS):
        start = time.perf_counter()
        browser.open(page)
        times.append(time.perf_counter() - start)
    print(
        f"{name}: {page.stat().st_size / 1e3:.0f} kB, opens in {statistics.median(times):.2f} s "
        f"(first {times[0]:.2f} s, slowest {max(times):.2f} s)"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--metrics", type=int, default=1000)
    parser.add_argument("--commits", type=int, default=1000)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with scratch() as folder:
        write_history(folder / "history.csv", options.metrics, options.commits)
        run([NOISEGATE, "import", "--format", "history-csv", folder / "history.csv"])
        for index in range(options.commits, options.commits + options.runs):
            write_run(folder / f"run{index}.json", options.metrics, index)
            run([NOISEGATE, "import", folder / f"run{index}.json"])

        site = folder / "site"
        built = seconds([NOISEGATE, "dashboard", "--out", site])
        size = sum(path.stat().st_size for path in site.rglob("*.*"))
        print(f"Site: {size / 1e6:.0f} MB, built in {built:.1f} s")

        browser = Browser(folder / "profile")
        time_page(browser, "The list of runs, which is nearly empty", site / "runs.html")
        time_page(browser, "A metric", min(site.glob("metrics/*")))
        time_page(browser, "A run", min(site.glob("runs/*")))
        time_page(browser, "Overview", site / "index.html")
        start = time.perf_counter()
        browser.press("/", "7")
        browser.evaluate(PAINTED)
        print(f"A key in its search box: {time.perf_counter() - start:.2f} s")
        browser.close()


if __name__ == "__main__":
    main()
