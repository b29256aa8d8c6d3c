"""The GPU figures in docs/measurements.md: `gpu.py [SECTION...]`, on a machine with nvcc, PyTorch
and Triton. `gpu.py record FOLDER` records the traces in tests/fixtures/gpu."""

import json
import os
import shutil
import statistics
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from common import NOISEGATE, ROOT, Argument, commit, metric, result, run, scratch

PREFIX = Path(NOISEGATE).resolve().parents[1]
TRACER = PREFIX / "lib/noisegate/libnoisegate-tracer.so"
TORCH = ["python3", str(ROOT / "bench/gpu/workloads.py")]
CHANGES = "slower fused absorbed reshaped renamed stalled doubled small".split()
HARMLESS_ENDINGS = "unsynchronised reset _exit term idle-kill".split()


def workloads(home: Path) -> Path:
    if not (home / "workloads").exists():
        source = ROOT / "bench/gpu/workloads.cu"
        run(["nvcc", "-O2", "-arch=native", source, "-lcuda", "-o", home / "workloads"])
    return home / "workloads"


def traced(
    folder: Path, command: Sequence[Argument], tracer: Path = TRACER, **variables: str
) -> str:
    """Runs a command under the tracer alone, however it ends, and returns its output."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    variables["CUDA_INJECTION64_PATH"] = variables["NVTX_INJECTION64_PATH"] = str(tracer)
    variables["NOISEGATE_TRACE"] = str(folder)
    words = [str(word) for word in command]
    return subprocess.run(words, env=os.environ | variables, capture_output=True, text=True).stdout


def durations(folder: Path) -> list[int]:
    lines = (line.split() for path in folder.iterdir() for line in path.open() if line[0] == "W")
    return [int(line[2]) - int(line[1]) for line in lines]


def summary(document: Any) -> str:
    """The verdict, the pairs and the time that it took, and what was not found unchanged."""
    measured = [row for row in document["benchmarks"] if row["pairs"]]
    words = [document["verdict"]]
    words += [f"{row['pairs']} pairs in {row['seconds']:.1f} s" for row in measured]
    words += [
        f"{row['id'][:90]} {row['verdict']} {row['change'] or 0:+.2%}"
        for row in document["metrics"]
        if row["gated"] and row["verdict"] != "unchanged"
    ]
    return "; ".join(words + [finding["message"] for finding in document["findings"]])


def example(home: Path, name: str) -> Path:
    """A repository of one of the examples."""
    shutil.copytree(ROOT / "examples" / name, home / name)
    commit(home / name, {})
    return home / name


def gate(repository: Path, label: str, *arguments: Argument) -> Any:
    document = result(["run", "--base", "HEAD~1", *arguments], repository)
    print(f"{repository.name}, {label}: {summary(document)}")
    return document


def edit(repository: Path, name: str, old: str, new: str) -> None:
    text = (repository / name).read_text()
    assert old in text
    commit(repository, {name: text.replace(old, new)})


def touch(repository: Path) -> None:
    """A commit that has to be measured, and changes nothing."""
    commit(repository, {"unused.txt": "unused\n"})


def cuda(home: Path) -> None:
    os.environ["CPATH"] = str(ROOT / "include")
    repository = example(home, "cuda")
    edit(repository, "kernels.cuh", "ROUNDS = 3200", "ROUNDS = 3216")
    gate(repository, "0.5% more rounds", "--only", "app")
    gate(repository, "the same under the harness", "--only", "micro")


def cuda_unchanged(home: Path) -> None:
    """The program is built once and committed, which saves forty builds."""
    repository = home / "unchanged"
    config = "benchmarks: [{name: app, run: ./app, gpu: true, threshold: 0.25%}]"
    commit(repository, {"noisegate.yml": config})
    run(["nvcc", "-O2", "-arch=native", ROOT / "examples/cuda/app.cu", "-o", repository / "app"])
    commit(repository, {})
    touch(repository)
    verdicts = Counter(gate(repository, "app")["verdict"] for _ in range(20))
    print("cuda, unchanged:", dict(verdicts))


def pytorch(home: Path) -> None:
    repository = example(home, "pytorch")
    edit(repository, "train.py", "HIDDEN = 8192", "HIDDEN = 8448")
    gate(repository, "3.1% wider")
    touch(repository)
    gate(repository, "unchanged")


def triton(home: Path) -> None:
    repository = example(home, "triton")
    edit(repository, "tinyops/softmax.py", "tl.float32", "tl.float64")
    artifacts = gate(repository, "softmax in FP64")["artifacts"]["files"]
    print("compiled at run time:", [(row["path"], row["differs"]) for row in artifacts])
    touch(repository)
    gate(repository, "unchanged")


def machine(home: Path) -> None:
    print(run([NOISEGATE, "doctor"], home))


def accuracy(home: Path) -> None:
    traced(home / "trace", [*TORCH, "short_kernel"])
    ours = statistics.mean(durations(home / "trace")) / 1e3
    profiler, events = (float(run([*TORCH, name])) for name in ("profiled", "events"))
    print(f"short kernel: {ours:.3f} us traced, {profiler:.3f} by torch.profiler", end="")
    print(f" ({ours / profiler - 1:+.1%}), {events:.3f} by CUDA events")


def cost(home: Path) -> None:
    """OTHER_TRACERS may list other builds of the tracer, to be timed in the same rounds."""
    program, folder = workloads(home), home / "trace"
    tracers = [TRACER, *map(Path, os.environ.get("OTHER_TRACERS", "").split())]
    for name in ("launches", "launches-in-range"):
        command: list[Argument] = [program, name, 100_000]
        rounds = [[run(command), *(traced(folder, command, t) for t in tracers)] for _ in range(7)]
        plain, *others = ([float(text.split()[0]) for text in texts] for texts in zip(*rounds))
        print(f"{name}: {statistics.median(plain):.2f} us each")
        for tracer, under in zip(tracers, others):
            added = sorted(b - a for a, b in zip(plain, under))
            print(f"  {tracer.name} adds {statistics.median(added):.2f}", end="")
            print(f" (from {added[0]:.2f} to {added[-1]:.2f})", flush=True)
    command = [program, "launches", 1_000_000]
    before, after = (int(text.split()[1]) for text in (run(command), traced(folder, command)))
    whole = sum(duration > 0 for duration in durations(folder))
    print(f"a million launches: {whole} records, {(after - before) * 1024 / 1e6:.0f} MB added")


def memory(home: Path) -> None:
    """workloads.cu's `memory` holds 496 MiB at its peak."""
    row = {"run": f"{workloads(home)} memory", "gpu": True}
    rows = [row | {"name": "warm"}, row | {"name": "cold", "cold_cache": True}]
    commit(home / "memory", {"noisegate.yml": json.dumps({"benchmarks": rows})})
    lines = run([NOISEGATE, "check"], home / "memory").splitlines()
    print("a peak of 496 MiB:", *(line for line in lines if ":gpu_memory" in line), sep="\n")


def provoke(label: str, command: str, *options: Argument) -> None:
    print(f"{label}: {summary(result(['compare', '--gpu', *options, command, command]))}")


def failures(home: Path) -> None:
    program = workloads(home)
    nsight = "ncu --clock-control none -c 1 --metrics gpu__time_duration"
    commands = {
        "no GPU work": f"{program} nothing",
        "killed": f"{program} ending kill || true",
        "exec": f"{program} ending exec",
        "no CUPTI": f"NOISEGATE_CUPTI=/missing {program} ending",
        "no visible GPU": f"CUDA_VISIBLE_DEVICES= {program} ending",
        "Nsight Compute": f"{nsight} {program} ending",
        "a rival client": f"{program} rival",
        "a rival that finalizes": f"{program} rival finalize",
    }
    for label, command in commands.items():
        provoke(label, command)
    provoke("no such range", f"{program} steps", "--range", "stop")
    for ending in HARMLESS_ENDINGS:
        traced(home / "trace", [program, "ending", ending])
        print(f"{ending}: {len(durations(home / 'trace'))} of 11 records")
    for name, count in (("workers", 30), ("late_profiler", 2020)):
        traced(home / "trace", [*TORCH, name])
        print(f"{name}: {len(durations(home / 'trace'))} of {count} records")


def surroundings(home: Path) -> None:
    """A server that is ended by SIGTERM, with a stranger on the GPU at first."""
    program = workloads(home)
    config = f"""
    benchmarks:
      - name: served
        gpu: true
        gate: [gpu_time]
        threshold: 5%
        service: {{start: {program} serve ., ready: kill -0 $(cat ready)}}
        run: touch request; while test -e request; do sleep 0.01; done
    """
    commit(home / "served", {"noisegate.yml": config})
    touch(home / "served")
    with subprocess.Popen(["timeout", "4", program, "serve", home]):
        document = gate(home / "served", "unchanged")
    print("retaken:", document["benchmarks"][0]["retaken"], document["hardware"]["gpus"])
    print("while the client ran:", metric(document, "served:gpu_time")["head"], "s")


def record(home: Path, fixtures: Path) -> None:
    program = workloads(home)
    for change in ["base", *CHANGES]:
        traced(fixtures / f"steps-{change}", [program, "steps", change])
    for ending in ("_exit", "kill"):
        traced(fixtures / f"ending-{ending}", [program, "ending", ending])
    traced(fixtures / "everything", [program, "everything"])
    traced(fixtures / "rival", [program, "rival"])
    traced(fixtures / "nothing", [program, "nothing"])
    traced(fixtures / "latency-warm", [program, "latency"])
    traced(fixtures / "latency-cold", [program, "latency"], NOISEGATE_COLD="1")
    ranged = {"NOISEGATE_COLD": "1", "NOISEGATE_RANGES": "tw*"}
    traced(fixtures / "latency-cold-range", [program, "latency"], TRACER, **ranged)
    traced(fixtures / "do_bench", [*TORCH, "do_bench"])


def main(arguments: list[str]) -> None:
    sections: list[Callable[[Path], None]] = [
        machine, accuracy, cost, memory, failures, surroundings, cuda, cuda_unchanged, pytorch,
        triton
    ]
    by_name = {section.__name__: section for section in sections}
    with scratch() as home:
        if arguments[:1] == ["record"]:
            record(home, Path(arguments[1]))
            return
        for name in arguments or by_name:
            by_name[name](home)


if __name__ == "__main__":
    main(sys.argv[1:])
