#!/usr/bin/env python3
"""Plants a 5% slowdown among 64 commits of a timed C program, and counts how often bisect finds it.

    bench/bisection.py [--tries 20] [--first-seed 1]

Each try makes a new history, with the culprit at a seeded place. It then searches a second one in
which every commit changes the binary and none the work.
"""

import argparse
import random
import time
from pathlib import Path

from common import commit, result, scratch

COMMITS = 64
ROUNDS = 3_000_000
SLOWDOWN = 0.05
METRIC = "spin:wall"

CONFIG = """\
build: cc -O1 -o spin spin.c
artifacts: [spin]
benchmarks:
  - {name: spin, run: ./spin}
"""
PROGRAM = """\
volatile unsigned long state = %d;
int main(void)
{
    unsigned long x = state;
    for (long i = 0; i < %d; i++)
        x = (x ^ x >> 29) * 6364136223846793005u + 1;
    state = x;
}
"""


def search(repository: Path, culprit: int | None, seed: int) -> str:
    """Says what bisect made of a history that gets slower at `culprit`."""
    commits = []
    for index in range(COMMITS + 1):
        rounds = ROUNDS * (1 + SLOWDOWN * (culprit is not None and index >= culprit))
        files = {"noisegate.yml": CONFIG, "spin.c": PROGRAM % (index + 1, rounds)}
        commits.append(commit(repository, files))
    start = time.perf_counter()
    blame = result(["bisect", commits[0], "HEAD", "--metric", METRIC, "--seed", seed], repository)
    named = [[commits.index(c["commit"]) for c in each["commits"]] for each in blame["culprits"]]
    if not named:
        outcome = "nobody"
    elif all(culprit in each for each in named):
        outcome = "found" if blame["commit"] else "range"
    else:
        outcome = "wrong"
    print(
        f"seed {seed}: culprit {culprit}, {outcome}; ends {blame['ends']['change']:+.1%}, "
        f"{len(blame['steps'])} steps, {time.perf_counter() - start:.1f} s",
        flush=True,
    )
    return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tries", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1)
    options = parser.parse_args()
    planted, flat = [], []
    with scratch() as folder:
        for seed in range(options.first_seed, options.first_seed + options.tries):
            culprit = random.Random(seed).randint(1, COMMITS)
            planted.append(search(folder / f"planted-{seed}", culprit, seed))
            flat.append(search(folder / f"flat-{seed}", None, seed))
    for name, outcomes in [("With a slowdown", planted), ("Without one", flat)]:
        counts = ", ".join(f"{outcomes.count(each)} {each}" for each in sorted(set(outcomes)))
        print(f"{name}, of {options.tries}: {counts}")


if __name__ == "__main__":
    main()
