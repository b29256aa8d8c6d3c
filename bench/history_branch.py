#!/usr/bin/env python3
"""The history on a branch: its size, and the time to rebuild the database from it.

    bench/history_branch.py [--runs 100 1000] [--metrics 500]

Each run is a real one's result file, with its metric repeated under other names and seeded figures.
The branch gets a commit for each run, as the action makes it.
"""

import argparse
import copy
import hashlib
import json
import random
import resource
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from common import NOISEGATE, Argument, commit, metric, result, run, scratch, seconds

CONFIG = "benchmarks: [{name: suite, run: sh report.sh, format: json}]"
REPORT = """echo '[{"name": "case", "value": 100.'$$', "unit": "ms"}]'"""
FIGURES = "base head change low high base_spread head_spread unbiased visible".split()
BATCH = 50  # result files on disk at a time
MIB = 1 << 20


def real_run(folder: Path) -> Any:
    commit(folder, {"noisegate.yml": CONFIG, "report.sh": REPORT})
    commit(folder, {"other": ""})
    return result(["run"], folder)


def commit_id(index: int) -> str:
    return hashlib.sha1(str(index).encode()).hexdigest()


def runs_like(model: Any, metrics: int, count: int) -> Iterator[Any]:
    draw, row = random.Random(1), metric(model, "suite/case:value")
    for index in range(1, count + 1):
        made = copy.deepcopy(model) | {"id": commit_id(-index)}
        for side, at in ("base", index - 1), ("head", index):
            made[side] |= {"commit": commit_id(at), "parents": [commit_id(at - 1)]}
        made["metrics"] = [
            row
            | {"id": f"suite/case/size={m}:value"}
            | {name: (row[name] or 0.001) * draw.gauss(1, 0.01) for name in FIGURES}
            for m in range(metrics)
        ]
        yield made


def add_to_branch(branch: Path, batch: list[Any]) -> None:
    incoming = branch.parent / "incoming"
    incoming.mkdir(exist_ok=True)
    for index, made in enumerate(batch):
        (incoming / f"{index}.json").write_text(json.dumps(made))
    run([NOISEGATE, "import", "--db", incoming / "new.db", incoming])
    run([NOISEGATE, "export", "--db", incoming / "new.db", "--out", incoming / "runs"])
    for path in incoming.glob("runs/*/*.json"):
        commit(branch, {str(path.relative_to(incoming)): path.read_text()})
    run(["rm", "-r", incoming])


def timed(command: Sequence[Argument]) -> str:
    def cpu() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before, wall = cpu(), seconds(command)
    return f"{wall:.1f} s ({cpu() - before:.1f} s of CPU)"


def size_of(folder: Path, pattern: str) -> float:
    return sum(path.stat().st_size for path in folder.rglob(pattern)) / MIB


def report(branch: Path, count: int) -> None:
    clone, db = branch.parent / f"clone-{count}", branch.parent / f"{count}.db"
    run(["git", "gc", "-q"], branch)
    fetching = timed(["git", "clone", "-q", "--depth=1", branch.as_uri(), clone])
    rebuilding = timed([NOISEGATE, "import", "--db", db, clone / "runs"])
    print(
        f"{count} runs: {size_of(branch / '.git', '*.pack'):.1f} MiB in git, "
        f"{size_of(clone, '*.json'):.0f} MiB as files; a local fetch takes {fetching}, "
        f"the rebuild {rebuilding}, and `changes` {timed([NOISEGATE, 'changes', '--db', db])}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--metrics", type=int, default=500)
    options = parser.parse_args()
    with scratch() as folder:
        model, batch = real_run(folder / "project"), []
        for count, made in enumerate(runs_like(model, options.metrics, max(options.runs)), 1):
            batch.append(made)
            if len(batch) == BATCH or count in options.runs:
                add_to_branch(folder / "branch", batch)
                batch.clear()
            if count in options.runs:
                report(folder / "branch", count)


if __name__ == "__main__":
    main()
