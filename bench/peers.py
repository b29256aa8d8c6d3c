#!/usr/bin/env python3
"""noisegate and three peers on one workload, each with a threshold of 2%. Usage: peers.py [TRIALS]

Needs hyperfine, libbenchmark-dev, libbenchmark-tools and python3-scipy from Debian, and on PATH a
conda-forge environment with asv, virtualenv, wheel and python-build. No verdict's time has a build.
"""

import json
import os
import shlex
import statistics
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from common import ROOT, commit, result, run, scratch
from neighbour import neighbour

WORKLOADS = ROOT / "bench/workloads"
BASE = 200
HEADS = {"no change": 200, "+3%": 206, "+10%": 220}
THRESHOLD = 0.02
OURS_PER_TRIAL = 5  # a rate of 1% takes more trials to see than the slowest peer leaves time for

GOOGLE_SOURCE = """\
#include "sort.h"
#include <benchmark/benchmark.h>
static void sort(benchmark::State &state) {
    volatile long rounds = ROUNDS;
    for (auto _ : state) benchmark::DoNotOptimize(sort_rounds(rounds));
}
BENCHMARK(sort);
BENCHMARK_MAIN();
"""

ASV_INSTALL = "import shutil, sys; shutil.copy(sys.argv[1] + '/rounds', sys.argv[2])"
ASV_BENCHMARK = """\
import pathlib, subprocess, sys
work = pathlib.Path(sys.prefix, "rounds").read_text().split()[0]
def time_sort():
    subprocess.run([{program!r}, work], stdout=subprocess.DEVNULL)
"""


def noisegate(folder: Path, rounds: int) -> bool:
    document = result(["compare", f"./sort {BASE}", f"./sort {rounds}"], folder)
    assert document["verdict"] != "error", document["findings"]
    return bool(document["verdict"] == "regression")


def hyperfine(folder: Path, rounds: int) -> bool:
    """Thirty runs of one, then thirty of the other."""
    return hyperfine_default(folder, rounds, "-N", "--warmup", "1", "--runs", "30")


def hyperfine_default(folder: Path, rounds: int, *options: str) -> bool:
    commands = [f"./sort {BASE}", f"./sort {rounds}"]
    run(["hyperfine", *options, "--export-json", "hyperfine.json", *commands], folder)
    base, head = json.loads((folder / "hyperfine.json").read_text())["results"]
    return bool(head["mean"] / base["mean"] - 1 >= THRESHOLD)


def compare_py(folder: Path, rounds: int, *options: str) -> dict[str, Any]:
    tool = ["/usr/bin/python3", "/usr/share/benchmark/compare.py", "-d", "google.json"]
    run([*tool, "benchmarks", f"./google-{BASE}", f"./google-{rounds}", *options], folder)
    return {row["name"]: row for row in json.loads((folder / "google.json").read_text())}


def google_default(folder: Path, rounds: int) -> bool:
    """One repetition of each, which leaves only the size of the change to judge by."""
    return bool(compare_py(folder, rounds)["sort"]["measurements"][0]["time"] >= THRESHOLD)


def google(folder: Path, rounds: int) -> bool:
    """Ten repetitions of each, judged by compare.py's U test at 0.05 and change of the median."""
    rows = compare_py(folder, rounds, "--benchmark_repetitions=10", "--benchmark_min_time=0.04")
    change = rows["sort_median"]["measurements"][0]["time"]
    return bool(rows["sort"]["utest"]["time_pvalue"] < 0.05 and change >= THRESHOLD)


def asv(folder: Path, rounds: int) -> bool:
    options = ["--factor", str(1 + THRESHOLD), "base", f"head-{rounds}"]
    done = subprocess.run(["asv", "continuous", *options], cwd=folder / "asv", capture_output=True)
    assert done.returncode in (0, 1) and b"BENCHMARKS" in done.stdout, done
    return done.returncode == 1


def prepare(folder: Path) -> None:
    run(["cc", "-O2", "-o", folder / "sort", WORKLOADS / "sort.c"])
    (folder / "google.cc").write_text(GOOGLE_SOURCE)
    settings = {
        "version": 1,
        "project": "sort",
        "repo": ".",
        "branches": ["main"],
        "environment_type": "virtualenv",
        "build_command": [],
        "uninstall_command": [],
        "install_command": [f"python -c {shlex.quote(ASV_INSTALL)} {{build_dir}} {{env_dir}}"],
    }
    project = folder / "asv"
    files = {
        ".gitignore": "env\nresults\n__pycache__\n",
        "asv.conf.json": json.dumps(settings),
        "benchmarks/__init__.py": ASV_BENCHMARK.format(program=str(folder / "sort")),
        "rounds": f"{BASE}\n",
    }
    run(["git", "tag", "base", commit(project, files)], project)
    for rounds in HEADS.values():
        flags = ["-O2", f"-DROUNDS={rounds}", f"-I{WORKLOADS}", "-o", f"google-{rounds}"]
        run(["c++", *flags, "google.cc", "-lbenchmark"], folder)
        run(["git", "tag", f"head-{rounds}", commit(project, {"rounds": f"{rounds} \n"})], project)

    os.environ.update(VIRTUALENV_SYSTEM_SITE_PACKAGES="1", PIP_NO_INDEX="1", HOME=str(folder))
    run(["asv", "machine", "--yes"], project)
    asv(folder, BASE)  # makes its environment


def contest(folder: Path, trials: int) -> None:
    tools: list[Callable[[Path, int], bool]] = [
        noisegate, hyperfine, hyperfine_default, google, google_default, asv
    ]
    failures: dict[tuple[str, str], list[bool]] = defaultdict(list)
    times: dict[str, list[float]] = defaultdict(list)
    for _ in range(trials):
        for effect, rounds in HEADS.items():
            for tool in tools + [noisegate] * (OURS_PER_TRIAL - 1):
                start = time.perf_counter()
                failures[tool.__name__, effect].append(tool(folder, rounds))
                times[tool.__name__].append(time.perf_counter() - start)
    for name, spent in times.items():
        cells = [f"{sum(failures[name, e])} of {len(failures[name, e])}" for e in HEADS]
        cells += [f"{statistics.median(spent):.2f}", f"{statistics.mean(spent):.2f}"]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


with scratch() as temporary:
    prepare(temporary)
    for busy in False, True:
        print("\nWith a bursty neighbour" if busy else "Quiet")
        print("| tool | false alarms | +3% caught | +10% caught | median s | mean s |")
        with neighbour(busy):
            contest(temporary, int(sys.argv[1]) if len(sys.argv) > 1 else 20)
