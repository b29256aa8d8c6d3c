#!/usr/bin/env python3
"""How the history scales: 1,000 metrics over 1,000 commits, then ten times the metrics.

Takes about two minutes and 2 GB of disk. `--metrics 100` makes both databases a tenth the size.
"""

import argparse
import hashlib
import json
import random
import statistics
import time
from pathlib import Path

from common import NOISEGATE, result, run, scratch, seconds

COMMITS = 1000
READS = 40


def commit_id(index: int) -> str:
    return hashlib.sha1(str(index).encode()).hexdigest()


def write_csv(path: Path, metrics: int) -> None:
    """In the order that CI makes it, by commit. Every tenth metric has a step of 5%."""
    draw = random.Random(1)
    noise = [draw.gauss(1, 0.01) * (1.3 if draw.random() < 0.02 else 1) for _ in range(1_000_003)]
    texts = [[f"{100 * level * n:.4f}" for n in noise] for level in (1, 1.05)]
    with path.open("w") as out:
        out.write("commit,time,name,value,unit\n")
        for c in range(COMMITS):
            start = f"{commit_id(c)},{1_700_000_000 + 3600 * c},suite/case"
            for m in range(metrics):
                value = texts[m % 10 == 0 and c >= 500][(m * COMMITS + c) % len(noise)]
                out.write(f"{start}{m}:time,{value},ms\n")


def import_csv(folder: Path, metrics: int) -> Path:
    source, db = folder / "history.csv", folder / f"{metrics}.db"
    write_csv(source, metrics)
    start = time.perf_counter()
    # GNU time, since a child of this process would inherit its peak.
    peak = folder / "peak"
    run(["/usr/bin/time", "-f", "%M", "-o", peak, NOISEGATE, "import", "--db", db, source])
    points, elapsed = metrics * COMMITS, time.perf_counter() - start
    print(
        f"import of {points:,} points: {points / elapsed:,.0f} a second, "
        f"peak {int(peak.read_text()) / 1024:.0f} MiB, "
        f"{db.stat().st_size / points:.1f} bytes a point"
    )
    return db


def compare_reads(small: Path, large: Path) -> None:
    reading = [NOISEGATE, "history", "suite/case7:time", "--json", "-", "--db"]
    commands = [*reading, str(small)], [*reading, str(large)], [NOISEGATE, "--version"]
    rounds = [[seconds(command) for command in commands] for _ in range(READS)]
    first, second, idle = (1000 * statistics.median(column) for column in zip(*rounds))
    print(
        f"one series as JSON, whole process: {first:.1f} ms, and {second:.1f} ms in the larger "
        f"({second / first:.2f}x); --version takes {idle:.1f} ms"
    )


def time_changes(db: Path, metrics: int) -> None:
    start = time.perf_counter()
    changes = result(["changes", "--db", db])["changes"]
    elapsed = time.perf_counter() - start
    near = {commit_id(c) for c in (499, 500, 501)}
    right = sum(change["commit"] in near for change in changes)
    print(
        f"changes over the smaller: {elapsed:.1f} s; {right} of {metrics // 10} steps found, "
        f"and {len(changes) - right} other changes"
    )


def bytes_a_sample(folder: Path, runs: int = 50, metrics: int = 100, pairs: int = 20) -> None:
    draw = random.Random(1)
    paths = [folder / f"run{index}.json" for index in range(runs)]
    for index, path in enumerate(paths):
        rows = [
            {"id": f"suite/case{m}:time", "unit": "s", "gated": True, "verdict": "unchanged"}
            | {name: draw.random() for name in ("base", "head", "change", "low", "high")}
            | {"samples": {side: [draw.random() for _ in range(pairs)] for side in ("base", "head")}
               | {"first": ["base"] * pairs}}
            for m in range(metrics)
        ]
        sides = {"base": {"commit": commit_id(index)}, "head": {"commit": commit_id(index + 1)}}
        document = {"schema": 1, "id": path.stem, "verdict": "pass", "metrics": rows} | sides
        path.write_text(json.dumps(document))
    db, count = folder / "runs.db", runs * metrics * pairs * 2
    elapsed = seconds([NOISEGATE, "import", "--db", db, *paths])
    whole = db.stat().st_size
    run([NOISEGATE, "prune", "--db", db, "--older-than", "0d"])
    print(
        f"runs of {pairs} pairs: {whole / count:.1f} bytes a sample in all, "
        f"{db.stat().st_size / count:.1f} after prune; "
        f"{count / elapsed:,.0f} samples imported a second"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--metrics", type=int, default=1000, help="in the smaller database")
    metrics = parser.parse_args().metrics
    with scratch() as folder:
        small, large = import_csv(folder, metrics), import_csv(folder, 10 * metrics)
        compare_reads(small, large)
        time_changes(small, metrics)
        bytes_a_sample(folder)


if __name__ == "__main__":
    main()
