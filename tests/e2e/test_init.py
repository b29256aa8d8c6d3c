"""`noisegate init` writes files that work as they are."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml
from conftest import needs_fake_cuda
from test_timing_calls import CUBINS, INSTALLED

REPORT = json.dumps(
    {"benchmarks": [{"name": "a", "real_time": 5, "cpu_time": 5, "time_unit": "ns"}]}
)
WORKFLOW = ".github/workflows/noisegate.yml"

# The tool that it needs, and its files.
PROJECTS = {
    "Go benchmarks": (
        "go",
        {
            "go.mod": "module demo\n",
            "demo_test.go": 'package demo\nimport "testing"\n'
            "func BenchmarkA(b *testing.B) { b.ReportMetric(5, `ns/op`) }\n",
        },
    ),
    "Google Benchmark": (
        "cmake",
        {
            "CMakeLists.txt": "project(demo C)\nadd_library(benchmark STATIC empty.c)\n"
            "add_executable(a_bench empty.c)\noption(WITH_PERF text OFF)\n"
            "option(LEAN text OFF)\nif(WITH_PERF AND NOT LEAN)\n"
            "  add_subdirectory(perf)\nendif()\n",
            "perf/CMakeLists.txt": "".join(
                f"add_executable(\n  {name} main.c)\ntarget_link_libraries({name} benchmark)\n"
                for name in ("${PROJECT_NAME}", "second")
            ),
            "empty.c": "int empty;\n",
            "perf/main.c": f"""
                #include <stdio.h>
                int main(void) {{ fputs({json.dumps(REPORT)}, fopen("bench.json", "w")); }}
                """,
        },
    ),
}


def config_of(project):
    return yaml.safe_load((project.path / "noisegate.yml").read_text())


def benchmark_of(project):
    return config_of(project)["benchmarks"][0]


@pytest.mark.parametrize("kind", PROJECTS)
def test_the_config_measures_the_project_as_it_is(project, kind):
    tool, files = PROJECTS[kind]
    project.commit(files)
    assert f"Found {kind}" in project.noisegate("init").out
    assert benchmark_of(project)["name"] == "demo"
    if not shutil.which(tool):
        pytest.skip(f"no {tool}")
    cache = os.environ.get("GOCACHE", str(Path.home() / ".cache/go-build"))
    run = project.gate("--dirty", "--threshold", "1000%", env={"GOCACHE": cache})
    assert run.code == 0 and run.json["metrics"], run.text
    rows = ["demo"] if tool == "go" else ["demo/program=demo", "demo/program=second"]
    assert [row["name"] for row in run.json["benchmarks"]] == rows


# Its package is in src/, and its scripts time through a module that asks what is installed.
KERNELS = {
    "pyproject.toml": '[project]\nname = "demo"\nversion = "1"\n',
    "src/demo/__init__.py": "from device import kernel\ndef run(): kernel(100)\n",
    "kernel.cubin": CUBINS["base"],
    "benchmark/plot.py": "if __name__ == '__main__': pass  # do_bench(it)\n",
    "benchmark/scripts/utils.py": """
        import importlib.metadata, triton
        VERSION = importlib.metadata.version("demo")
        def speed(call): return triton.testing.do_bench(call)
        """,
    "benchmark/scripts/norm.py": """
        import demo
        from utils import speed
        if __name__ == "__main__":
            speed(demo.run)
        """,
    "benchmark/scripts/exotic/long.py": """
        import a_package_that_the_runner_lacks
        from triton.testing import do_bench
        if __name__ == "__main__":
            do_bench(a_package_that_the_runner_lacks.run)
        """,
}


@needs_fake_cuda
@pytest.mark.usefixtures("gpu")
def test_the_draft_for_a_kernel_library_catches_a_slower_kernel(project, new_project):
    installed = new_project("installed")
    installed.write(INSTALLED)
    project.env |= {"PYTHONPATH": str(installed.path), "PATH": "/usr/bin:/bin"}
    project.commit(KERNELS)
    assert "Only the shortest, norm.py, is gated" in project.noisegate("init").out
    project.commit({})
    project.commit({"src/demo/__init__.py": KERNELS["src/demo/__init__.py"].replace("100", "150")})
    run = project.gate()
    assert run.code == 1 and "demo/script=norm.py" in run.out, run.text

    config = project.path / "noisegate.yml"
    config.write_text(config.read_text().replace("# - ", "- "))
    assert benchmark_of(project)["matrix"] == {"script": ["norm.py", "exotic/long.py"]}
    assert config_of(project)["harness"] == ["benchmark/"]


@pytest.mark.parametrize(
    "packaging, built", [("", False), ("setup(ext_modules=[])", True)], ids=["pure", "compiled"]
)
def test_only_a_package_that_needs_it_is_installed(project, packaging, built):
    script = "def main():\n    bench_gpu_time(f)\nmain()\n"
    project.commit({"setup.py": packaging, "bench.py": script})
    project.noisegate("init")
    assert benchmark_of(project)["run"] == "python3 bench.py" and benchmark_of(project)["gpu"]
    assert ("build" in config_of(project)) == built


@pytest.mark.parametrize(
    "files, brevity, harness",
    [
        *[
            (
                {"Cargo.toml": f'criterion = "{version}"', "benches/a.rs": "criterion_main!(a);"},
                f"--warm-up-time {seconds} ",
                ["benches/"],
            )
            for version, seconds in [("0.3", 1), ("0.5", 0.002)]
        ],
        (
            {"Cargo.toml": "", "benches/a.rs": 'fn main() { println!("bench: {n} ns/iter") }'},
            "cargo bench",
            ["benches/"],
        ),
        (
            {
                "setup.py": "",
                "tests/test_a.py": "def test_a(benchmark): pass",
                "tests/test_b.py": "def test_a(benchmark): pass\ndef test_b(): pass",
            },
            "--benchmark-max-time",
            ["tests/test_a.py"],
        ),
        (
            {
                "CMakeLists.txt": "add_executable(b b.cc)\ntarget_link_libraries(b benchmark)",
                "b.cc": "BENCHMARK(a);",
                "library.cc": "",
            },
            "--benchmark_min_time",
            ["b.cc"],
        ),
        (
            {
                "go.mod": "module example.invalid/demo/v2",
                "a/speed_test.go": "func BenchmarkA",
                "a/mixed_test.go": "func BenchmarkB\nfunc TestB",
                "other/go.mod": "",
                "other/b/speed_test.go": "func BenchmarkA",
            },
            "env -C a $PWD/build/a.test -test.run '^$' -test.bench $cases -test.benchtime 5ms",
            ["a/speed_test.go"],
        ),
    ],
)
def test_a_harness_is_told_to_be_brief_and_its_files_are_named(project, files, brevity, harness):
    project.commit(files)
    project.noisegate("init")
    assert brevity in benchmark_of(project)["run"] and "format" in benchmark_of(project)
    assert config_of(project)["harness"] == harness


@pytest.mark.parametrize(
    "files",
    [
        {"Makefile": "bench:\n\tcc a.c -o $@\n"},
        {"CMakeLists.txt": "add_executable(bench a.c)\ntarget_link_libraries(bench my_benchmark)"},
        {"Cargo.toml": "", "src/main.rs": "fn main() {}", "benches/a.rs": "fn main() {}"},
        {"go.mod": "module demo", "main.go": "func main() {}"},
        {"asv.conf.json": "{}", "benchmarks/bench.py": "class Suite:\n    def time_a(self): pass"},
        {"bench.py": "def do_bench(call): pass\nif __name__ == '__main__': pass"},
    ],
)
def test_without_a_harness_nothing_is_drafted(project, files):
    project.commit(files)
    assert "Found no harness" in project.noisegate("init").out
    assert config_of(project) == {"benchmarks": [{"name": "project"}]}
    run = project.noisegate("check")
    assert run.code == 2 and "needs `run`" in run.text


def test_nothing_is_overwritten_without_force(project):
    project.commit({"noisegate.yml": "mine"})
    assert "Kept noisegate.yml" in project.noisegate("init").out
    assert (project.path / "noisegate.yml").read_text() == "mine"
    assert "Wrote noisegate.yml" in project.noisegate("init", "--force").out
    assert benchmark_of(project)["name"] == "project"


@pytest.mark.parametrize("options", [[], ["--action", "acme/noisegate@v1"]])
def test_the_workflow_follows_the_default_branch_and_passes_actionlint(project, options):
    project.git("checkout", "-q", "-b", "master")
    project.commit({"Makefile": ""})
    project.noisegate("init", *options)
    text = (project.path / WORKFLOW).read_text()
    assert "branches: [master]" in text and ("uses: acme/noisegate@v1" in text) == bool(options)
    if not shutil.which("actionlint"):
        pytest.skip("no actionlint")
    subprocess.run(["actionlint", WORKFLOW], cwd=project.path, check=True)


def test_init_says_why_it_found_no_repository(project):
    shutil.rmtree(project.path / ".git")
    run = project.noisegate("init")
    assert run.code == 0 and "writing into this folder: " in run.err
    assert (project.path / "noisegate.yml").exists()


def test_a_name_that_yaml_takes_for_no_value_is_quoted(new_project):
    project = new_project("null")
    assert project.noisegate("init").code == 0
    assert config_of(project)["benchmarks"][0]["name"] == "null"
