#!/usr/bin/env python3
"""What noise controls are worth, on two builds of one commit. Usage: controls.py [GATES]

Each gate is a calibration of 44 pairs or more, in which the true change is 0.
"""

import statistics
import sys
from pathlib import Path

from common import ROOT, commit, metric, result, scratch
from neighbour import neighbour

BUILD = "cc -O2 -o sort sort.c && cc -O2 -o scan scan.c"
EQUAL = "seq 9999999 | head -c {size} > data"
UNEQUAL = "head -c {size} /dev/urandom > data"

CONTROLS = {
    "none": ("true", "./sort 100"),
    "pinned to one CPU": ("true", "taskset -c 0 ./sort 100"),
    "ASLR off": ("true", "setarch -R ./sort 100"),
}
PLACEMENTS = {
    f"{size} scan, {kind} files": (build.format(size=size), "./scan data")
    for size in ("1M", "4M")
    for kind, build in (("equal", EQUAL), ("unequal", UNEQUAL))
}


def survey(project: Path, cases: dict[str, tuple[str, str]], gates: int) -> None:
    sources = {path.name: path.read_text() for path in (ROOT / "bench/workloads").iterdir()}
    heads = {}
    for name, (build, command) in cases.items():
        config = f"build: {BUILD} && {build}\nbudget: 3s\nbenchmarks: [{{name: b, run: {command}}}]"
        heads[name] = commit(project, sources | {"noisegate.yml": config})
    rounds = [
        {
            name: metric(result(["calibrate", "--head", head], project), "b:wall")
            for name, head in heads.items()
        }
        for _ in range(gates)
    ]
    print("| case | false alarms | mean change | median bias | largest bias | visible change |")
    for name in cases:
        rows = [measured[name] for measured in rounds]
        biases = [abs(row["change"]) for row in rows]
        print(
            f"| {name} | {sum(row['verdict'] == 'regression' for row in rows)} of {gates} "
            f"| {statistics.mean(row['change'] for row in rows):+.2%} "
            f"| {statistics.median(biases):.2%} | {max(biases):.2%} "
            f"| {statistics.median(row['visible'] for row in rows):.2%} |",
            flush=True,
        )


with scratch() as temporary:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    survey(temporary / "project", PLACEMENTS, count)
    for busy in False, True:
        print("\nWith a bursty neighbour" if busy else "\nQuiet")
        with neighbour(busy):
            survey(temporary / "project", CONTROLS, count)
