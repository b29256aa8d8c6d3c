"""A CPU regression is profiled."""

import re
import subprocess

import pytest
from conftest import REPORTER

pytest_plugins = ["github"]

SOURCE = """\
#include <time.h>
volatile long sink;
void steady(void) { while (clock() < 80000) for (long i = 0; i < 1000000; i++) sink += i; }
void slowed(void) {
    for (long i = 0; i < 10000000; i++) sink -= i;
    for (long i = 0; i < %s00000; i++) sink ^= i;
}
int main(void) { steady(); slowed(); }
"""
CONFIG = """\
build: gcc -g a.c -o app
benchmarks:
  - {name: bench, run: ./app && ./report.sh, format: json}
"""


def gate(project, cost, source=SOURCE):
    project.write({"noisegate.yml": CONFIG, "report.sh": REPORTER})
    for side in "1", cost:
        project.commit({"cost": side, "a.c": source.replace("%s", side.strip())})
    return project.gate()


@pytest.fixture
def perf(tmp_path):
    if subprocess.call(f"perf record -N -e cpu-clock -o {tmp_path}/trial true", shell=True):
        pytest.skip("no usable perf")


def test_a_regression_names_the_function_and_the_line_that_grew(project, perf):
    run = gate(project, "2000")
    shifts = {shift["symbol"]: shift for shift in run.json["benchmarks"][0]["profile"]}
    assert shifts["slowed"]["base"] < shifts["slowed"]["head"]
    assert run.code == 1
    assert re.search(r"Probably in slowed: .* The likeliest line is a\.c:6\.", run.out)
    page = project.noisegate("report", "--as", "html", project.result_file).out
    assert re.search("<svg class='worse'[^>]*><title>slowed: ", page)


@pytest.mark.parametrize("packed", [False, True])
def test_a_line_is_numbered_as_the_pull_request_has_it(runner, perf, packed, tmp_path):
    """The target branch has since put three lines above it, and one below."""
    files = {"noisegate.yml": CONFIG, "report.sh": REPORTER, "cost": "1"}
    runner.upstream.commit(files | {"a.c": SOURCE % "1" + "\n"})
    runner.branch(({"cost": "2000", "a.c": SOURCE % "2000" + "\n"}, "slower"))
    runner.upstream.commit({"a.c": "int a;\nint b;\nint c;\n" + SOURCE % "1" + "\nint d;\n"})
    job, pack = runner.pull_request(), tmp_path / "sides.pack"
    if packed:
        assert job.noisegate("build", "--out", pack).code == 0
    run = job.gate(*["--from", pack] * packed)
    (line,) = [line for line in run.out.splitlines() if " file=" in line]
    assert line.startswith("::warning file=a.c,line=6,") and line.endswith(" a.c:6.")


@pytest.mark.parametrize("cost, code, notes", [("2", 1, 1), ("1\n", 0, 0)])
def test_a_perf_that_does_not_work_costs_one_line_and_no_verdict(
    project, tmp_path, cost, code, notes
):
    (tmp_path / "perf").symlink_to("/bin/false")
    project.env["PATH"] = f"{tmp_path}:{project.env['PATH']}"
    run = gate(project, cost)
    assert (run.code, run.out.count("no profile: `perf record` does not work")) == (code, notes)
