#!/usr/bin/env python3
"""What `inputs:` adds to a gate: one large file beside `cp` and `cat`, and many small ones.

Usage: bench/inputs.py [GB]. It needs three times that much room in $TMPDIR; the default is 10.
Each figure is a whole gate, less the same gate without inputs. The page cache is emptied of the
large file before each reading, and `cp` is followed by `sync`, since a gate's copy is too.
"""

import os
import random
import shutil
import statistics
import sys
from pathlib import Path

from common import NOISEGATE, commit, scratch, seconds

COUNTS = (1_000, 10_000)
ROUNDS = 5
MOST_GROWTH = 15  # for ten times the files
CONFIG = """\
benchmarks:
  - name: nothing
    run: "echo '[{\\"name\\": \\"t\\", \\"value\\": 1, \\"unit\\": \\"ms\\"}]'"
    format: json
"""


def make_repository(folder: Path, inputs: str) -> Path:
    commit(folder, {"noisegate.yml": inputs + CONFIG, ".gitignore": "data\n"})
    commit(folder, {"changed": ""})
    (folder / "data").mkdir()
    return folder


def gate(repository: Path) -> float:
    os.sync()
    return seconds([NOISEGATE, "run"], repository)


def forget_copies() -> None:
    shutil.rmtree(Path(os.environ["XDG_CACHE_HOME"], "noisegate"), ignore_errors=True)


def evict(path: Path) -> None:
    os.sync()
    with path.open("rb") as file:
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


def large(folder: Path, gigabytes: float, bare: float) -> None:
    repository = make_repository(folder / "large", "inputs: [data]\n")
    model, block = repository / "data/model", random.Random(1).randbytes(10**7)
    with model.open("wb") as file:
        for _ in range(round(gigabytes * 100)):
            file.write(block)
    evict(model)
    cat = seconds(["sh", "-c", 'cat "$0" > /dev/null', model])
    evict(model)
    cp = seconds(["sh", "-c", 'cp "$0" "$1" && sync "$1"', model, folder / "copy"])
    (folder / "copy").unlink()
    evict(model)
    first = gate(repository) - bare
    evict(model)
    second = gate(repository) - bare
    print(f"One file of {gigabytes:g} GB")
    print(f"  cp          {cp:6.2f} s\n  first gate  {first:6.2f} s, {first / cp:.2f} times cp")
    print(
        f"  cat         {cat:6.2f} s\n  second gate {second:6.2f} s, {second / cat:.3f} times cat"
    )
    shutil.rmtree(repository)


def many(folder: Path, count: int, bare: float) -> tuple[float, float]:
    repository = make_repository(folder / str(count), "inputs: [data]\n")
    for n in range(count):
        (repository / f"data/{n}").write_bytes(random.Random(n).randbytes(4000))
    rounds = []
    for _ in range(ROUNDS):
        forget_copies()
        rounds.append((gate(repository) - bare, gate(repository) - bare))
    first, second = (statistics.median(times) for times in zip(*rounds))
    print(f"{count:,} files: first gate {first:.2f} s, second {second:.2f} s")
    return first, second


def main() -> None:
    with scratch() as folder:
        plain = make_repository(folder / "plain", "")
        bare = statistics.median(gate(plain) for _ in range(ROUNDS))
        print(f"A gate without inputs: {bare:.2f} s")
        large(folder, float(sys.argv[1]) if sys.argv[1:] else 10, bare)
        few, more = (many(folder, count, bare) for count in COUNTS)
    growth = [after / before for before, after in zip(few, more)]
    print(f"Ten times the files take {growth[0]:.1f} and {growth[1]:.1f} times as long")
    raise SystemExit(max(growth) > MOST_GROWTH)


if __name__ == "__main__":
    main()
