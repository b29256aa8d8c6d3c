#!/usr/bin/env python3
"""The speed and memory of the artifact check on a 1 GB file, beside sha256sum.

A gate hashes the artifact once for each side, so the time for one is half of what the large file
adds to a whole gate. The file is in the page cache for both programs.
"""

import os
import random
from collections.abc import Callable
from pathlib import Path

from common import NOISEGATE, commit, run, scratch, seconds

TRIES = 3
CONFIG = """\
build: ln -s $ARTIFACT artifact
artifacts: [artifact]
benchmarks: [{name: idle, run: cat cost.json, format: json}]
"""
COST = '[{"name": "work", "value": 1, "unit": "ms"}]'


def numbers(source: random.Random) -> bytes:
    """The worst case in practice: digits look like the start of a time or of a commit id."""
    return "".join(f"{source.random() * 1e4:.9f}," for _ in range(70_000)).encode()[: 10**6]


BLOCKS: dict[str, Callable[[random.Random], bytes]] = {
    "random bytes": lambda source: source.randbytes(10**6),
    "numbers as text": numbers,
}


def gate(project: Path, artifact: Path) -> tuple[float, float]:
    """The least seconds that a gate takes, and its peak memory in MB."""
    os.environ["ARTIFACT"] = str(artifact)
    least = min(seconds([NOISEGATE, "run"], project) for _ in range(TRIES))
    peak = project.parent / "peak"
    run(["/usr/bin/time", "-f", "%M", "-o", peak, NOISEGATE, "run"], project)
    return least, int(peak.read_text()) / 1000


def main() -> None:
    with scratch() as folder:
        project, artifact = folder / "project", folder / "artifact"
        commit(project, {"noisegate.yml": CONFIG, "cost.json": COST})
        commit(project, {"data": ""})
        artifact.write_bytes(b"")
        idle, idle_peak = gate(project, artifact)
        print(f"empty artifact: a gate takes {idle:.2f} s and {idle_peak:.0f} MB")

        for name, make_block in BLOCKS.items():
            block = make_block(random.Random(1))
            with artifact.open("wb") as file:
                file.writelines([block] * 1000)
                file.flush()
                os.fsync(file.fileno())
            total, peak = gate(project, artifact)
            ours = (total - idle) / 2
            theirs = min(seconds(["sha256sum", artifact]) for _ in range(TRIES))
            print(f"1 GB of {name}: {ours:.2f} s and {peak:.0f} MB;", end=" ")
            print(f"sha256sum {theirs:.2f} s; {theirs / ours:.1f}× faster")


if __name__ == "__main__":
    main()
