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
            "option(WITH_PERF text OFF)\nif(WITH_PERF)\n  add_subdirectory(perf)\nendif()\n",
            "unused/CMakeLists.txt": "add_executable(a_bench ../main.c)\n",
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
        "build/root.test -test.run '^$' -test.bench $cases -test.benchtime 5ms",
    ),
    "Python": (
        "python3",
        {
            "pyproject.toml": '[project]\nname = "demo"\n',
            "demo/__init__.py": "",
            "benchmarks/decode.py": "import demo\n",
        },
        "python3 benchmarks/decode.py",
    ),
}


def config_of(project):
    return yaml.safe_load((project.path / "noisegate.yml").read_text())


def benchmark_of(project):
    return config_of(project)["benchmarks"][0]


@pytest.mark.parametrize("kind", PROJECTS)
def test_the_config_measures_the_project_as_it_is(project, kind):
    tool, files, command = PROJECTS[kind]
    project.commit(files)
    assert f"a {kind} project" in project.noisegate("init").out
    assert benchmark_of(project)["run"] == command
    assert benchmark_of(project)["name"] == ("project" if kind == "Make" else "demo")
    if not shutil.which(tool):
        pytest.skip(f"no {tool}")
    homes = {"RUSTUP_HOME": ".rustup", "GOCACHE": ".cache/go-build"}
    toolchains = {name: os.environ.get(name, str(Path.home() / homes[name])) for name in homes}
    run = project.gate("--dirty", "--threshold", "1000%", env=toolchains)
    assert run.code == 0 and run.json["metrics"], run.text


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
                "b.cc": "",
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
    "name, text, said",
    [
        ("Makefile", "fat:\n\tlipo -create a b -output tool\n", "no benchmark was found"),
        ("Makefile", "arm:\n\t$(CC) -arch arm a.c -o tool\n", "no benchmark was found"),
        ("Makefile", "doc:\n\tpandoc a.md -o doc\n", "no benchmark was found"),
        ("Makefile", "tool:\n\tcc a.c -o $@\n", "only a guess"),
        ("CMakeLists.txt", "add_executable(unit_test a.c)", "no benchmark was found"),
        ("CMakeLists.txt", "if(WIN32)\nadd_executable(bench a.c)\nendif()", "only a guess"),
        ("Makefile", "bench:\n\tcc a.c -o $@\n", "check the commands"),
    ],
)
def test_it_says_what_it_does_not_know(project, name, text, said):
    project.commit({name: text})
    assert said in project.noisegate("init").out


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


def test_init_says_why_it_found_no_repository(project):
    shutil.rmtree(project.path / ".git")
    run = project.noisegate("init")
    assert run.code == 0 and "writing into this folder: " in run.err
    assert (project.path / "noisegate.yml").exists()
