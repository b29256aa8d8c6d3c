#!/usr/bin/env python3
"""Real gates on live harnesses: no change must pass, and 30% more work must fail.

    bench/harnesses.py [NAME…]

A harness that is not installed is passed over. The gates use the default threshold.
"""

import json
import subprocess
import sys
import time
from dataclasses import dataclass

from common import commit, result, scratch

WORK, MORE_WORK = "100000", "130000"


@dataclass
class Harness:
    name: str
    format: str
    probe: str  # succeeds if it is installed
    files: dict[str, str]  # WORK stands for the length of a loop
    run: str
    build: str | None = None
    results: str | None = None


C_LOOP = """
static unsigned long work(void)
{
    unsigned long x = 1;
    for (long i = 0; i < WORK; i++) {
        x = x * x + 3;
        __asm__ volatile("" : "+r"(x));
    }
    return x;
}
"""
GOOGLE_BENCHMARK = """
#include <benchmark/benchmark.h>
static void loop(benchmark::State &state)
{
    for (auto _ : state)
        benchmark::DoNotOptimize(work());
}
BENCHMARK(loop)->Iterations(50)->Repetitions(5);
BENCHMARK_MAIN();
"""
PYTEST = """
def test_loop(benchmark):
    benchmark.pedantic(lambda: pow(3, 1 << WORK // 100, (1 << 1279) - 1), rounds=15)
"""
CONFTEST = """
def pytest_benchmark_generate_machine_info():
    return {}  # asking the CPU for its name takes a second
"""
GO = """package loop

import "testing"

var sink uint64

func BenchmarkLoop(b *testing.B) {
    for n := 0; n < b.N; n++ {
        x := sink
        for i := 0; i < WORK; i++ {
            x = x*x + 3
        }
        sink = x
    }
}
"""
RUST_LOOP = """
fn work() -> u64 {
    (0..WORK).fold(std::hint::black_box(1u64), |x, _| x.wrapping_mul(x).wrapping_add(3))
}
"""
LIBTEST = """
extern crate test;
#[bench]
fn looping(bencher: &mut test::Bencher) {
    bencher.iter(work)
}
"""

HARNESSES = [
    Harness(
        "google-benchmark",
        "google-benchmark",
        "echo '#include <benchmark/benchmark.h>' | c++ -E -x c++ -",
        {"loop.cc": C_LOOP + GOOGLE_BENCHMARK},
        "./loop --benchmark_out=out.json",
        build="c++ -O2 loop.cc -o loop -lbenchmark -lpthread",
        results="out.json",
    ),
    Harness(
        "hyperfine",
        "hyperfine",
        "hyperfine --version",
        {"loop.c": C_LOOP + "int main(void) { for (int i = 0; i < 100; i++) work(); }\n"},
        "hyperfine -N --runs 3 --export-json out.json $PWD/loop",
        build="cc -O2 loop.c -o loop",
        results="out.json",
    ),
    Harness(
        "pytest-benchmark",
        "pytest-benchmark",
        "pytest --help | grep -q benchmark-json",
        {"test_loop.py": PYTEST, "conftest.py": CONFTEST},
        "pytest -q --benchmark-json out.json",
        results="out.json",
    ),
    Harness(
        "go",
        "go",
        "go version",
        {"go.mod": "module loop\n\ngo 1.19\n", "loop_test.go": GO},
        "./loop -test.bench . -test.benchmem -test.benchtime 50x -test.count 5",
        build="go test -c -o loop",
    ),
    Harness(
        "cargo",
        "cargo",
        "cargo --version",
        {
            "Cargo.toml": '[package]\nname = "looping"\nversion = "0.1.0"\nedition = "2021"\n',
            "src/lib.rs": "#![feature(test)]" + RUST_LOOP + LIBTEST,
        },
        "RUSTC_BOOTSTRAP=1 cargo bench --offline",
        build="RUSTC_BOOTSTRAP=1 cargo bench --offline --no-run",
    ),
]


def config(harness: Harness) -> str:
    benchmark = {"name": "live", "run": harness.run, "format": harness.format, "budget": "20s"}
    benchmark |= {"results": harness.results} if harness.results else {}
    return json.dumps(
        {"benchmarks": [benchmark]} | ({"build": harness.build} if harness.build else {})
    )


def gate(harness: Harness, work: str) -> tuple[str, str]:
    """The run's verdict, and a few words on its main metric."""
    with scratch() as folder:
        for side, length in enumerate((WORK, work)):
            files = {name: text.replace("WORK", length) for name, text in harness.files.items()}
            commit(
                folder / "project", files | {"noisegate.yml": config(harness), "side": str(side)}
            )
        start = time.perf_counter()
        found = result(["run", "--seed", 1], folder / "project")
    times = [m for m in found["metrics"] if m["gated"] and m["unit"] == "s"]
    if not times:
        raise SystemExit(f"{harness.name}: {found['findings']}")
    took = time.perf_counter() - start
    return found["verdict"], f"{times[0]['change']:+.1%}, {times[0]['pairs']} pairs, {took:.0f} s"


def main() -> None:
    print("| Harness | No change | 30% more work |\n|---|---|---|")
    wrong = []
    for harness in HARNESSES:
        if sys.argv[1:] and harness.name not in sys.argv[1:]:
            continue
        if subprocess.run(harness.probe, shell=True, capture_output=True).returncode != 0:
            print(f"| {harness.name} | not installed | |")
            continue
        same, slower = gate(harness, WORK), gate(harness, MORE_WORK)
        print(f"| {harness.name} | {': '.join(same)} | {': '.join(slower)} |", flush=True)
        if same[0] not in ("pass", "inconclusive") or slower[0] != "regression":
            wrong.append(harness.name)
    if wrong:
        raise SystemExit(f"wrong verdict for {', '.join(wrong)}")


if __name__ == "__main__":
    main()
