#!/usr/bin/env python3
"""Gates a real project. Usage: lz4.py SOURCE [RUNS], where SOURCE is from `apt-get source lz4`."""

import shutil
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from common import commit, metric, result, run, scratch

CONFIG = """\
build: make -j2 -C programs lz4
artifacts: [programs/lz4]
benchmarks:
  - name: compress
    run: programs/lz4 -f -q {data} /dev/null
"""


def replaced(project: Path, name: str, old: str, new: str) -> dict[str, str]:
    text = (project / name).read_text()
    assert text.count(old) == 1, f"{name} is not that of lz4 1.9.4"
    return {name: text.replace(old, new)}


def gate(project: Path, base: str, title: str, files: dict[str, str]) -> Any:
    commit(project, files, title)
    document = result(["run", "--base", base], project)
    run(["git", "reset", "-q", "--hard", base], project)
    row = metric(document, "compress:wall")
    print(
        f"{title}: {document['verdict']}, artifacts {document['artifacts']['status']}, "
        f"{row['base'] * 1e3:.1f} ms {row['change']:+.2%} [{row['low']:+.2%}, {row['high']:+.2%}] "
        f"{row['verdict']}, {row['pairs']} pairs, {document['seconds']:.0f} s",
        flush=True,
    )
    return document


def main(source: Path, runs: int, folder: Path) -> None:
    project = folder / "lz4"
    shutil.copytree(source, project)
    data = run(["cc", "-print-prog-name=cc1"]).strip()
    base = commit(project, {"noisegate.yml": CONFIG.format(data=data)}, "Import lz4")

    call = (
        "LZ4_compress_fast_extState_fastReset(ctx, src, dst, srcSize, dstCapacity, acceleration);"
    )
    partly = call.replace("srcSize", "srcSize / 14")
    slower = replaced(project, "lib/lz4frame.c", f"return {call}", f"{partly} return {call}")
    gate(project, base, "A fourteenth of each block is compressed twice", slower)

    faster = replaced(project, "lib/lz4.c", "LZ4_skipTrigger = 6;", "LZ4_skipTrigger = 3;")
    gate(project, base, "Skip ahead sooner", faster)

    verdicts: Counter[str] = Counter()
    for index in range(runs):
        wording = replaced(
            project, "programs/lz4cli.c", "Incorrect parameters", f"Bad option {index}"
        )
        verdicts[gate(project, base, "Reword a message", wording)["verdict"]] += 1
    print(f"{runs} harmless edits: {dict(verdicts)}")


with scratch() as temporary:
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 30, temporary)
