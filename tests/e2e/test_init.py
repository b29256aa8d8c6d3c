"""`noisegate init` writes files that work as they are."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

WORKFLOW = ".github/workflows/noisegate.yml"
MAIN_C = "int main(void) { return 0; }\n"

# The tool that it needs, its files, and the command that init should choose.
PROJECTS = {
    "CMake": (
        "cmake",
        {
            "CMakeLists.txt": "project(demo C)\nadd_executable(${PROJECT_NAME} main.c)\n"
            "add_subdirectory(perf)\n",
            "perf/CMakeLists.txt": "add_executable(unit_test ../main.c)\n"
            "add_executable(\n  demo_bench ../main.c)\n",
            "main.c": MAIN_C,
            "Makefile": "all:\n\tcmake -B build\n",
        },
        "./build/perf/demo_bench",
    ),
    "Make": (
        "make",
        {
            "Makefile": "APP := demo\nall: $(APP)\nmain.o: main.c\n\t$(CC) -c -o $@ $<\n"
            "$(APP): main.o\n\t$(CC) $^ -o $@\n",
            "main.c": MAIN_C,
            "requirements.txt": "",
        },
        "./demo",
    ),
    "Cargo": (
        "cargo",
        {
            "Cargo.toml": '[package]\nname = "demo"\nversion = "0.1.0"\n',
            "src/main.rs": "fn main() {}\n",
        },
        "./target/release/demo",
    ),
    "Go": (
        "go",
        {
            "go.mod": "module demo\n",
            "demo_test.go": 'package demo\nimport "testing"\n'
            "func BenchmarkA(b *testing.B) { b.ReportMetric(5, `ns/op`) }\n",
        },
        "go test -run '^$' -bench . -benchtime 100ms ./...",
    ),
    "Python": (
        "python3",
        {
            "pyproject.toml": '[project]\nname = "demo"\n',
            "demo/__init__.py": "",
            "benchmarks/decode.py": "import demo\n",
        },
        "env PYTHONPATH=. python3 benchmarks/decode.py",
    ),
}


def benchmark_of(project):
    return yaml.safe_load((project.path / "noisegate.yml").read_text())["benchmarks"][0]


@pytest.mark.parametrize("kind", PROJECTS)
def test_the_config_measures_the_project_as_it_is(project, kind):
    tool, files, command = PROJECTS[kind]
    project.commit(files)
    assert f"a {kind} project" in project.noisegate("init").out
    assert benchmark_of(project)["run"] == command
    if not shutil.which(tool):
        pytest.skip(f"no {tool}")
    homes = {"RUSTUP_HOME": ".rustup", "GOCACHE": ".cache/go-build"}
    toolchains = {name: os.environ.get(name, str(Path.home() / homes[name])) for name in homes}
    run = project.gate("--dirty", "--threshold", "1000%", env=toolchains)
    assert run.code == 0 and run.json["metrics"], run.text


@pytest.mark.parametrize(
    "files, form",
    [
        ({"Cargo.toml": "", "benches/a.rs": ""}, "cargo"),
        ({"setup.py": "", "tests/test_a.py": "def test_a(benchmark): pass"}, "pytest-benchmark"),
        (
            {"CMakeLists.txt": "add_executable(b b.cc)\ntarget_link_libraries(b benchmark)"},
            "google-benchmark",
        ),
    ],
)
def test_a_harness_is_recognised(project, files, form):
    project.commit(files)
    project.noisegate("init")
    assert benchmark_of(project)["format"] == form


def test_nothing_is_overwritten_without_force(project):
    project.commit({"noisegate.yml": "mine"})
    assert "Kept noisegate.yml" in project.noisegate("init").out
    assert (project.path / "noisegate.yml").read_text() == "mine"
    assert "no benchmark was found" in project.noisegate("init", "--force").out
    assert benchmark_of(project)["run"] == "./bench"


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
