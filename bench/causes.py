"""Gates the planted regressions in bench/gpu/, and counts the causes and lines that are right.

    causes.py [--record FOLDER] [GROUP...]

It needs a GPU whose counters can be read, nvcc, nvdisasm, ncu, PyTorch and Triton. `--record` keeps
each result, and ncu's readings in the form of tests/fixtures/causes/*.csv."""

import argparse
import csv
import json
import os
import re
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import Any

from common import NOISEGATE, ROOT, commit, scratch
from planting import resolve

NO_CAUSE = "No known cause"
UNSEEN_SOURCE = (ROOT / "bench/gpu/unseen.cu").read_text()

# For each gate, a part of each slower kernel's name, and a part of the cause that it should get.
GROUPS = {
    "first": {
        "spills": "spill",
        "strided_loads": "Loads are no longer coalesced",
        "scalar_loads": "Vector loads",
        "bank_conflicts": "bank conflicts",
        "divergence": "diverge",
    },
    "second": {
        "occupancy": "Occupancy",
        "fp64": "FP64",
        "tensor_cores": "Tensor cores",
        "second_pass": "extra pass",
        "atomics": "contended",
    },
    "python": {
        "triton_dot": "Tensor cores",
        "triton_strided": "Loads are no longer coalesced",
        "triton_spills": "spill",
        "simt_sgemm": "Tensor cores",
    },
    "decoys": {
        "sleeps": NO_CAUSE,
        "one_chain": NO_CAUSE,
        "stray_fp64": "more instructions",
        "more_rounds": "more instructions",
        "larger_input": "more work",
    },
    "unfused": {"extra_kernel": "extra pass"},
    "variations": {
        "local_array": "local memory",
        "strided_stores": "Stores are no longer coalesced",
        "unaligned_loads": "Vector loads",
        "registers": "Occupancy",
        "shared_atomics": "contended",
    },
    "others": {
        "fewer_bins": "contended",
        "fewer_blocks": "Too few blocks",
        "cache_misses": "miss the cache",
    },
}

# The same for unseen.cu, where each of several causes may be true. Their lines are scored too.
UNSEEN = {
    "unseen1": {
        "smooth": "barriers|more instructions",
        "horner": "more instructions",
        "activate": "more instructions",
        "scramble": "more instructions",
        "particles": "Loads are no longer coalesced",
    },
    "unseen2": {
        "normalise": "FP64",
        "clip": "Atomics are contended",
        "lookup": "bank conflicts",
        "publish": "fences",
        "tally": "local memory",
    },
    "unseen3": {
        "widen": "Vector loads|more instructions",
        "flip": "bank conflicts",
        "blend": "diverge",
        "interleave": "Stores are no longer coalesced",
        "variance": "extra pass|moves more data",
    },
    "unseen4": {
        "turn": "more instructions",
        "total": "Atomics are contended",
        "unflatten": "more instructions",
        "largest": "barriers|more instructions",
        "decay": "FP64",
    },
}

RECORDER = """#!/bin/bash
set -o pipefail
if [[ $* == *--import* ]]; then
    "{ncu}" "$@" | tee "$(mktemp -p "{raw}" "$(cat planted).XXX")"
    exit
fi
cp "$(printf '%s\\n' "$@" | grep -A1 -x -e --section-folder | tail -n 1)"/*.section "{raw}/section"
exec "{ncu}" "$@"
"""


def plant(home: Path) -> Path:
    """A repository of two commits. The programs are committed, which saves a build in each gate."""
    nvcc = ["nvcc", "-O2", "-arch=native", str(ROOT / "bench/gpu/planted.cu")]
    builds = [subprocess.Popen([*nvcc, f"-DPLANTED={n}", "-o", home / f"app{n}"]) for n in (0, 1)]
    if any(build.wait() for build in builds):
        raise SystemExit("nvcc failed")
    commands = {name: " ".join(["./app", name, *kernels]) for name, kernels in GROUPS.items()}
    commands["python"] = "python3 planted.py"
    benchmarks = [{"name": name, "run": run, "gpu": True} for name, run in commands.items()]
    files = {
        "noisegate.yml": json.dumps({"artifacts": ["app"], "benchmarks": benchmarks}),
        "planted.py": (ROOT / "bench/gpu/planted.py").read_text(),
    }
    (home / "planted").mkdir()
    for side in "01":
        shutil.copy(home / f"app{side}", home / "planted/app")
        commit(home / "planted", files | {"planted": side})
    return home / "planted"


def plant_unseen(home: Path) -> Path:
    """Here the gate builds, as a user's would, and without line information."""
    benchmarks = [
        {"name": name, "run": " ".join(["./app", *kernels]), "gpu": True}
        for name, kernels in UNSEEN.items()
    ]
    build = "nvcc -O2 -arch=native unseen.cu -o app"
    config = json.dumps({"build": build, "artifacts": ["app"], "benchmarks": benchmarks})
    for planted in False, True:
        source = resolve(UNSEEN_SOURCE, planted)[0]
        commit(home / "unseen", {"noisegate.yml": config, "unseen.cu": source})
    return home / "unseen"


def gate(repository: Path, group: str, file: Path) -> tuple[Any, float]:
    """The result, and the seconds from the start of explaining to the end of the run."""
    command = [NOISEGATE, "run", "--base", "HEAD~1", "--only", group, "--json", str(file)]
    streams: dict[str, Any] = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=repository, text=True, **streams) as process:
        starts = [time.monotonic() for line in process.stderr or [] if "counters of" in line]
    return json.loads(file.read_text()), time.monotonic() - starts[0] if starts else 0


def mark(document: Any, kernel: str, wanted: str) -> list[str]:
    rows = [row for row in document["metrics"] if kernel in row["id"].rpartition(":")[0]]
    causes = [row["cause"] for row in rows if row["cause"]]
    cause = causes[0] if causes else NO_CAUSE
    claimed = "What moved most" not in cause and ": " in cause
    right = re.search(wanted, cause.split(": ")[0])
    outcomes = ["right" if right else "WRONG" if claimed else "none"]
    if any(kernel in kernels for kernels in UNSEEN.values()):
        line = re.search(r"unseen\.cu:(\d+)", cause)
        found = line and int(line[1]) in resolve(UNSEEN_SOURCE, True)[1]
        outcomes.append("right line" if found else "WRONG LINE" if line else "no line")
    print(f"  {', '.join(outcomes):5} {kernel}: {cause}", flush=True)
    return outcomes


def record_with(home: Path) -> Path:
    """Puts an ncu on the PATH that keeps what the real one prints, in the folder returned."""
    raw = home / "recorder"
    raw.mkdir()
    (raw / "ncu").write_text(RECORDER.format(ncu=shutil.which("ncu"), raw=raw))
    (raw / "ncu").chmod(0o755)
    os.environ["PATH"] = f"{raw}:{os.environ['PATH']}"
    return raw


def save_recordings(raw: Path, folder: Path) -> None:
    """Of ncu's 400 columns, only those that were asked for are kept."""
    columns = ["Kernel Name", "Grid Size", "Block Size"]
    columns += re.findall(r' Name: "(.*)"', (raw / "section").read_text())
    for number, side in enumerate(["base", "head"]):
        launches = {
            row["Kernel Name"]: row
            for path in raw.glob(f"{number}.*")
            for row in csv.DictReader(path.read_text().splitlines())
        }
        with (folder / f"{side}.csv").open("w") as file:
            writer = csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n")
            writer.writerow(columns)
            writer.writerows([launches[name][c] for c in columns] for name in sorted(launches))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--record", type=Path)
    parser.add_argument("groups", nargs="*", default=[*GROUPS, *UNSEEN])
    options = parser.parse_args()
    outcomes: Counter[str] = Counter()
    with scratch() as home:
        planters = {group: plant_unseen if group in UNSEEN else plant for group in options.groups}
        repositories = {planter: planter(home) for planter in set(planters.values())}
        raw = record_with(home) if options.record else None
        for group in options.groups:
            file = (options.record or home).resolve() / f"{group}.json"
            document, explaining = gate(repositories[planters[group]], group, file)
            print(f"{group}: {document['verdict']} in {document['seconds']:.1f} s,", end=" ")
            print(f"of which explaining took {explaining:.1f} s")
            for finding in document["findings"]:
                print(f"  {finding['severity']}: {finding['message']}")
            for case in (GROUPS | UNSEEN)[group].items():
                outcomes.update(mark(document, *case))
            if not any(row["counters"] for row in document["benchmarks"]):
                raise SystemExit("no counters were read")
            if raw and group in GROUPS:
                save_recordings(raw, options.record)
    print(dict(outcomes))


if __name__ == "__main__":
    main()
