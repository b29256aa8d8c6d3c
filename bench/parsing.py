#!/usr/bin/env python3
"""Shows that parsing is linear, and that input beyond a limit is refused quickly."""

import resource
import subprocess
from pathlib import Path

from common import NOISEGATE, scratch

SIZES = (10_000, 100_000)
MOST_RATIO = 20  # linear is 10, and quadratic 100

NVBENCH_STATE = (
    '{"axis_values": [{"name": "N", "value": "#"}], "summaries": '
    '[{"tag": "nv/cold/time/gpu/mean", "data": [{"name": "value", "value": "1.5"}]}]}'
)

# What comes before the rows, a row with # for its number, what parts rows, and what comes after.
SHAPES = {
    "json": ("[", '{"name": "c#", "value": 1.5, "unit": "ms"}', ",\n", "]"),
    "google-benchmark": (
        '{"benchmarks": [',
        '{"name": "c#", "run_type": "iteration", "real_time": 2, "cpu_time": 2, "time_unit": "ns"}',
        ",\n",
        "]}",
    ),
    "nvbench": (
        '{"meta": {"version": {"json": {"major": 1}}}, "benchmarks": [{"name": "c", "states": [',
        NVBENCH_STATE,
        ",\n",
        "]}]}",
    ),
    "flashinfer": (
        "routine,median_time,tflops,backend,m,n,novelty\n",
        "mm,1.5,9,x,8,8,#",
        "\n",
        "",
    ),
    "llama-bench": ("", '{"model_type": "m", "n_prompt": #, "avg_ns": 9, "avg_ts": 9}', "\n", ""),
    "pytest-benchmark": (
        '{"benchmarks": [',
        '{"fullname": "c#", "stats": {"median": 1}}',
        ",",
        "]}",
    ),
    "hyperfine": ('{"results": [', '{"command": "/bin/c #", "median": 1.5}', ",\n", "]}"),
    "go": ("pkg: p\n", "BenchmarkC/#-8 100 1.5 ns/op 8 B/op 1 allocs/op", "\n", ""),
    "cargo": ("", "c#  time:   [1.4 µs 1.5 µs 1.6 µs]", "\n", ""),
    "catch2": (
        "<Catch>",
        '<BenchmarkResults name="c#"><mean value="1"/></BenchmarkResults>',
        "\n",
        "</Catch>",
    ),
    "bencher": ("{", '"c#": {"latency": {"value": 1.5}}', ",\n", "}"),
    "phases": ("", "[Timing] é step #  1.5s", "\n", ""),
}
CONFIG = r"""
benchmarks:
  - {name: b, run: x, phases: {t: '\[Timing\] (?<name>.+?)  (?<value>[\d.]+)(?<unit>s)'}}
"""


def parse(folder: Path, name: str) -> list[str]:
    how = ["--format", name]
    if name == "phases":
        how = ["--benchmark", "b", "--config", str(folder / "noisegate.yml")]
    return [NOISEGATE, "parse", *how, str(folder / "output")]


def timed(command: list[str]) -> tuple[subprocess.CompletedProcess[str], float]:
    """CPU time, which other work on the machine disturbs least."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    done = subprocess.run(command, capture_output=True, text=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return done, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def time_cases(folder: Path, name: str, count: int) -> float:
    before, row, between, after = SHAPES[name]
    rows = between.join(row.replace("#", str(number + 1)) for number in range(count))
    (folder / "output").write_text(before + rows + after)
    done, seconds = timed(parse(folder, name))
    if done.stdout.count(" yes") < count:
        raise SystemExit(f"{name} lost some of its {count} cases: {done.stderr}")
    return seconds


def time_refusal(folder: Path, name: str) -> float:
    done, seconds = timed(parse(folder, name))
    if done.returncode != 2 or "limit" not in done.stderr:
        raise SystemExit(f"not refused for its size: {done.stderr}")
    return seconds


def main() -> None:
    with scratch() as folder:
        (folder / "noisegate.yml").write_text(CONFIG)
        print(f"| Format | {SIZES[0]:,} cases | {SIZES[1]:,} cases | Ratio |\n|---|---|---|---|")
        ratios = []
        for name in SHAPES:
            few, many = (time_cases(folder, name, count) for count in SIZES)
            ratios.append(many / few)
            print(f"| `{name}` | {few:.3f} s | {many:.3f} s | {ratios[-1]:.1f} |", flush=True)

        with (folder / "output").open("wb") as output:
            output.truncate(10 << 30)
        print(f"\nA file of 10 GiB is refused in {time_refusal(folder, 'json'):.2f} s.")
        (folder / "output").write_text("BenchmarkC 1 1 ns/op\n" * 3_000_000)
        print(f"3,000,000 short rows are refused in {time_refusal(folder, 'go'):.2f} s.")
    if max(ratios) > MOST_RATIO:
        raise SystemExit("parsing is not linear")


if __name__ == "__main__":
    main()
