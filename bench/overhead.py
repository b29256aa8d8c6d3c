#!/usr/bin/env python3
"""What noisegate itself costs: its reading of /bin/true beside hyperfine's, and a large verdict."""

import json
import random
import statistics
import subprocess
import time
from pathlib import Path

from common import NOISEGATE, ROOT, metric, result, run, scratch

ROUNDS = 15
METRICS = 2000


def true_beside_hyperfine(folder: Path) -> None:
    ours, theirs = [], []
    for _ in range(ROUNDS):
        document = result(["compare", "--threshold", "0%", "/bin/true", "/bin/true"])
        ours.append(metric(document, "compare:wall")["base"])
        export = folder / "hyperfine.json"
        run(["hyperfine", "-N", "--warmup", 2, "--runs", 220, "--export-json", export, "/bin/true"])
        theirs.append(json.loads(export.read_text())["results"][0]["median"])
    ratio = statistics.median(a / b for a, b in zip(ours, theirs))
    print(
        f"/bin/true: noisegate {statistics.median(ours) * 1e6:.0f} µs, "
        f"hyperfine -N {statistics.median(theirs) * 1e6:.0f} µs, ratio {ratio:.2f}; "
        f"peak memory {metric(document, 'compare:memory')['base'] / 1e6:.2f} MB"
    )


def large_verdict(folder: Path, noise: float) -> None:
    """Each process prints the next of many prepared files, so that nearly all the time is ours."""
    generator = random.Random(1)
    for index in range(450):
        values = [generator.lognormvariate(0, noise) for _ in range(METRICS)]
        rows = [{"name": f"m{i}", "value": value, "unit": "ms"} for i, value in enumerate(values)]
        (folder / f"{index}.json").write_text(json.dumps(rows))
    (folder / "next").write_text("0\n")
    command = "read n < next; echo $((n + 1)) > next; cat $n.json"
    start = time.perf_counter()
    options = ["--format", "json", "--db", "verdict.db", "--json", "verdict.json"]
    subprocess.run(
        [NOISEGATE, "compare", *options, command, command], cwd=folder, capture_output=True
    )
    elapsed = time.perf_counter() - start
    wall = metric(json.loads((folder / "verdict.json").read_text()), "compare:wall")["samples"]
    own = elapsed - sum(wall["base"]) - sum(wall["head"])
    print(f"{METRICS} metrics, {noise:.1%} noise: {len(wall['first'])} pairs, {own:.2f} s of ours")


with scratch() as temporary:
    true_beside_hyperfine(temporary)
    for size in 0.005, 0.01, 0.02:
        large_verdict(temporary, size)
    run(["cmake", "--build", ROOT / "build/release", "--target", "bench-verdict"])
    print(run([ROOT / "build/release/bench-verdict"]), end="")
