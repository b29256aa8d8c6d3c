#!/usr/bin/env python3
"""A checkout of 20,000 files, beside `git worktree add` of the same commit.

Ours is the time from the start of `noisegate run` to the start of its first build, so it also
holds opening the repository, the diff, the config and the hardware inventory.
"""

import os
import random
import statistics
import time
from pathlib import Path

from common import commit, result, run, scratch, seconds

FILES = 20_000
ROUNDS = 7
TARGET = 1.2


def make_repository(repository: Path, stamp: Path) -> None:
    generator = random.Random(1)
    words = [f"{generator.getrandbits(32):x}" for _ in range(2000)]
    files = {
        f"part{n % 20}/folder{n % 1000}/file{n}.c": " ".join(generator.choices(words, k=400))
        for n in range(FILES)
    }
    config = f"build: touch {stamp}; exit 1\nbenchmarks: [{{name: none, run: 'true'}}]\n"
    run(["git", "init", "-q", "-b", "main", repository])
    run(["git", "config", "gc.auto", "0"], repository)
    commit(repository, files | {"noisegate.yml": config})
    commit(repository, {"new.c": ""})
    run(["git", "repack", "-adq", "--window=0"], repository)


def ours(repository: Path, stamp: Path) -> float:
    stamp.unlink(missing_ok=True)
    os.sync()
    start = time.time()
    result(["run"], repository)
    return stamp.stat().st_mtime - start


def theirs(repository: Path, tree: Path) -> float:
    os.sync()
    taken = seconds(["git", "worktree", "add", "-q", "--detach", tree, "HEAD^"], repository)
    run(["git", "worktree", "remove", "--force", tree], repository)
    return taken


def main() -> None:
    with scratch() as folder:
        repository, stamp = folder / "repository", folder / "stamp"
        make_repository(repository, stamp)
        rounds = [
            (ours(repository, stamp), theirs(repository, folder / "tree")) for _ in range(ROUNDS)
        ]
    for name, times in zip(("noisegate", "git worktree add"), zip(*rounds)):
        print(f"{name:18}{statistics.median(times):.2f} s ({min(times):.2f} to {max(times):.2f})")
    ratio = statistics.median(mine / other for mine, other in rounds)
    print(f"ratio {ratio:.2f}, the median of {ROUNDS} pairs; the target is at most {TARGET}")
    raise SystemExit(ratio > TARGET)


if __name__ == "__main__":
    main()
