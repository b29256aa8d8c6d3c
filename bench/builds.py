#!/usr/bin/env python3
"""Kept and incremental builds of a real project.

Usage: builds.py SOURCE [kept|incremental|bisect|compiler ...], where SOURCE is from
`apt-get source libzstd`. MOREFLAGS=-O0 makes a quick trial of the script.
"""

import os
import shlex
import shutil
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from common import NOISEGATE, commit, metric, result, run, scratch, seconds

MAKE = "make -s -j2 -C programs zstd"
EDITED = "lib/compress/zstd_compress.c"
ANCHOR = '    DEBUGLOG(5, "ZSTD_compressBlock_internal (dstCapacity'
METRIC = "compress:wall"
CONFIG = """\
build: git rev-parse HEAD >> {log} && {make} CC={compiler}
incremental: {incremental}
artifacts: [programs/zstd]
threshold: 10%
budget: 20s
benchmarks:
  - name: compress
    run: programs/zstd -3 -T1 -f -q {data} -o /dev/null
"""


class Zstd:
    """A repository of zstd, whose builds log their commit and use a compiler of its own."""

    def __init__(self, source: Path, folder: Path, incremental: bool = False) -> None:
        self.path, self.log, self.compiler = folder / "zstd", folder / "built", folder / "compiler"
        shutil.copytree(source, self.path, symlinks=True)
        self.original = (self.path / EDITED).read_text()
        assert self.original.count(ANCHOR) == 1, f"{EDITED} is not that of zstd 1.5.4"
        self.install("")
        data = folder / "data"
        data.write_bytes(Path(run(["cc", "-print-prog-name=cc1"]).strip()).read_bytes()[: 8 << 20])
        config = CONFIG.format(
            log=self.log, make=MAKE, compiler=self.compiler, incremental=incremental, data=data
        )
        self.base = commit(self.path, {"noisegate.yml": config}, "Import zstd")

    def install(self, flags: str) -> None:
        self.compiler.write_text(f'#!/bin/sh\nexec cc "$@" {flags}\n')
        self.compiler.chmod(0o755)

    def edited(self, idle_steps: int) -> dict[str, str]:
        """The source, with so many useless steps for each block of 128 KiB."""
        loop = f"    {{ volatile int step = {idle_steps}; while (step > 0) step = step - 1; }}\n"
        return {EDITED: self.original.replace(ANCHOR, loop + ANCHOR)}

    def built(self) -> list[str]:
        """The commits that were built since the last call."""
        commits = self.log.read_text().split() if self.log.exists() else []
        self.log.unlink(missing_ok=True)
        return commits

    def gate(self, title: str, idle_steps: int) -> Any:
        head = commit(self.path, self.edited(idle_steps), title)
        document = result(["run", "--base", self.base], self.path)
        built = ["head" if each == head else "base" for each in self.built()]
        print(
            f"{title}: {document['verdict']}, {metric(document, METRIC)['change']:+.1%}, "
            f"{document['seconds']:.1f} s, built {built}",
            flush=True,
        )
        return document


def kept(source: Path, folder: Path) -> None:
    zstd = Zstd(source, folder)
    first, second = zstd.gate("First gate", 1), zstd.gate("Second gate, same base", 2)
    print(f"second / first: {second['seconds'] / first['seconds']:.2f}")


def incremental(source: Path, folder: Path) -> None:
    zstd = Zstd(source, folder, incremental=True)
    plain = folder / "plain"
    shutil.copytree(zstd.path, plain, symlinks=True)
    make = [*shlex.split(MAKE), f"CC={zstd.compiler}"]
    run(make, plain)
    zstd.gate("First gate", 1)
    ratios = []
    for steps in 2, 3, 4:
        (plain / EDITED).write_text(zstd.edited(steps)[EDITED])
        by_make = seconds(make, plain)
        start = time.perf_counter()
        document = zstd.gate("One file edited", steps)
        warm_up = metric(document, "compress:first_run")
        measuring = warm_up["base"] + warm_up["head"] + document["benchmarks"][0]["seconds"]
        rest = time.perf_counter() - start - measuring
        ratios.append(rest / by_make)
        print(f"  make {by_make:.2f} s; the gate without its measuring {rest:.2f} s")
    print(f"gate / make, median: {statistics.median(ratios):.2f}")


def bisect(source: Path, folder: Path) -> None:
    zstd = Zstd(source, folder)
    steps = [1, 2, 3, 4, 5, 10_000_000, 10_000_001, 10_000_002]
    commits = [commit(zstd.path, zstd.edited(count)) for count in steps]
    start = time.perf_counter()
    report = run([NOISEGATE, "bisect", zstd.base, "HEAD", "--metric", METRIC], zstd.path)
    built = zstd.built()
    print(
        f"Bisection of {len(commits)} commits: {len(built)} builds of {len(set(built))} commits, "
        f"{time.perf_counter() - start:.0f} s, culprit named: {commits[5][:12] in report}"
    )
    print(report)


def compiler(source: Path, folder: Path) -> None:
    zstd = Zstd(source, folder)
    zstd.gate("First gate", 1)
    zstd.install("-O0")
    zstd.gate("A slower compiler, and a harmless edit", 2)
    zstd.install("")
    zstd.gate("A faster compiler, and a regression that it would outweigh", 500_000)


PARTS = {part.__name__: part for part in (kept, incremental, bisect, compiler)}
os.environ.pop("MAKEFLAGS", None)
for name in sys.argv[2:] or PARTS:
    with scratch() as temporary:
        PARTS[name](Path(sys.argv[1]), temporary)
