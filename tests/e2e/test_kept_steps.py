"""What base's `prepare` and JITs made is kept. A tool outside the tree makes the reported cost."""

import json
import textwrap

import pytest
from conftest import REPORTER

JIT = "$TRITON_CACHE_DIR/kernel.cubin"
COMPILE = f"test {JIT} -nt source || jitc {JIT}"


class Bench:
    def __init__(self, project, folder):
        self.project, self.folder = project, folder
        self.log = folder / "made"
        (folder / "tools").mkdir()
        project.env["PATH"] = f"{folder}/tools:{project.env['PATH']}"
        self.install()

    def install(self, bias="0"):
        """The test's own variable is one that identifies a job, and so is in no key."""
        compiler = self.folder / "tools" / "jitc"
        compiler.write_text(textwrap.dedent(f"""\
            #!/bin/sh
            mkdir {self.log}/$(date +%s%N)-$(cat source)
            expr $(cat source) + {bias} + ${{CI_BIAS:-0}} > $1
        """))
        compiler.chmod(0o755)
        self.log.mkdir(exist_ok=True)

    def start(self, first="", product=JIT, head=101, row=None, **settings):
        script = REPORTER.replace("cost", product).replace("\n", f"\n{first}\n", 1)
        benchmark = {"name": "bench", "run": "./report.sh", "format": "json"} | (row or {})
        config = json.dumps(settings | {"benchmarks": [benchmark]})
        self.project.commit({"noisegate.yml": config, "report.sh": script, "source": "100"})
        self.project.git("checkout", "-q", "-b", "topic")
        self.project.commit({"source": str(head)})

    def gate(self, *arguments, code=0, env=None):
        """Gives the sources that were compiled, in order."""
        self.run = self.project.gate(*arguments, env=env)
        assert self.run.code == code, self.run.text
        notes = sorted(self.log.iterdir())
        for note in notes:
            note.rmdir()
        return [int(note.name.split("-")[1]) for note in notes]


@pytest.fixture
def bench(project, tmp_path):
    return Bench(project, tmp_path)


@pytest.mark.parametrize("settings", [{}, {"build": "cp source copy", "artifacts": ["copy"]}])
def test_a_second_gate_compiles_only_head_even_by_file_times(bench, settings):
    bench.start(COMPILE, **settings)
    assert bench.gate() == [100, 101] and bench.run.metric("bench:first_run")
    assert bench.gate(env={"GITHUB_RUN_ID": "2"}) == [101]
    assert "reused the kept result of compiling base" in bench.run.out
    assert "bench:first_run" not in [metric["id"] for metric in bench.run.json["metrics"]]
    assert bench.gate("--fresh") == [100, 101]
    assert bench.gate(env={"NOISEGATE_BUILDS_LIMIT": "0"}) == [100, 101]


@pytest.mark.parametrize("where", ["top", "row"])
def test_a_second_gate_prepares_only_head_and_finds_base_as_prepare_left_it(bench, where):
    prepare = {"prepare": "sleep 1; mkdir -p a/b; jitc a/b/engine; rm -r old; ln -sf a link"}
    bench.project.write({"old/file": "text"})
    (bench.project.path / "link").symlink_to("source")
    check = "test ! -e old && test -d link/b || exit 1"
    bench.start(check, "a/b/engine", **(prepare if where == "top" else {"row": prepare}))
    assert bench.gate() == [100, 101]
    assert bench.gate() == [101] and "reused the kept result of preparing" in bench.run.out


def test_a_prepare_that_writes_elsewhere_is_always_run(bench):
    bench.start(product="engine", prepare="jitc engine; sleep 1; date > $HOME/note")
    assert bench.gate() == bench.gate() == [100, 101]


def test_so_is_a_quick_one(bench):
    """A busy machine may make it slow, so there are several tries, each under a key of its own."""
    bench.start(product="engine", prepare="jitc engine")
    tries = ({"TRY": str(number)} for number in range(5))
    assert any(bench.gate(env=env) == bench.gate(env=env) == [100, 101] for env in tries)


def test_nothing_else_that_a_benchmark_leaves_is_kept(bench):
    first = f"test -e litter || test ! -e $NOISEGATE_CACHE/x || exit 1\n{COMPILE}\n"
    bench.start(first + "touch litter $NOISEGATE_CACHE/x")
    bench.gate()
    assert bench.gate() == [101]


@pytest.mark.parametrize("step", ["jit", "prepare"])
def test_another_tool_variable_base_or_command_makes_it_again(bench, step):
    settings = {"prepare": f"sleep 1; jitc {JIT}"} if step == "prepare" else {}
    bench.start(COMPILE, **settings)
    bench.gate()
    bench.install("50")
    assert bench.gate() == [100, 101]
    assert bench.gate(env={"FLAGS": "1"}) == [100, 101]
    bench.project.commit({"source": "102"})
    assert bench.gate("--base", "HEAD~1") == [101, 102]
    config = (bench.project.path / "noisegate.yml").read_text()
    edited = config.replace("sleep 1", "sleep 1.0") if settings else config.replace(".sh", ".sh 1")
    bench.project.commit({"noisegate.yml": edited, "source": "101"})
    assert bench.gate() == [100, 101]


def test_a_prepare_is_run_again_once_a_file_that_it_looked_for_exists(bench):
    bench.start(product="engine", prepare="sleep 1; jitc engine; test ! -e $HOME/a || jitc engine")
    bench.gate()
    (bench.folder / "home" / "a").touch()
    assert bench.gate() == [100, 100, 101, 101]


@pytest.mark.parametrize("step", ["jit", "prepare", "row"])
def test_a_failure_is_confirmed_by_making_base_again_and_is_not_measured_twice(bench, step):
    prepare = {"prepare": f"sleep 1; jitc {JIT}"}
    bench.start(COMPILE, head=110, **{"jit": {}, "prepare": prepare, "row": {"row": prepare}}[step])
    assert bench.gate(code=1) == [100, 110]
    assert bench.gate(code=1) == [110, 100] and "came out the same" in bench.run.out


@pytest.mark.parametrize("step", ["jit", "prepare", "row"])
def test_a_result_that_is_stale_for_no_visible_reason_fails_nothing_and_is_replaced(bench, step):
    prepare = {"prepare": f"sleep 1; jitc {JIT}"}
    bench.start(COMPILE, **{"jit": {}, "prepare": prepare, "row": {"row": prepare}}[step])
    bench.gate()
    assert bench.gate(env={"CI_BIAS": "50"}) == [101, 100, 100, 101]
    assert "made afresh and the run repeated" in bench.run.out
    assert bench.gate(env={"CI_BIAS": "50"}) == [101]


def test_a_lucky_pick_of_bases_autotuner_does_not_last(bench):
    pick = "$TRITON_CACHE_DIR/$(cat source).autotune.json"
    bench.start(f"{COMPILE}\ntest -e {pick} || echo $CI_PICK > {pick}", pick)
    bench.gate(env={"CI_PICK": "90"})
    bench.gate(env={"CI_PICK": "100"})
    assert "made afresh and the run repeated" in bench.run.out
    assert bench.gate(env={"CI_PICK": "100"}) == [101]


def test_a_pass_is_checked_if_head_read_a_file_that_is_newer_than_what_was_kept(bench):
    header = bench.folder / "header"
    header.write_text("old")
    bench.start(f"{COMPILE}\ngrep -q 100 source || cat {header} > /dev/null")
    bench.gate()
    assert bench.gate() == [101]
    header.write_text("new")
    assert bench.gate() == [101, 100, 101] and "is newer than what was kept" in bench.run.err
    assert bench.gate() == [101]


def test_a_compiler_may_open_the_temporary_folder_as_nvcc_does(bench):
    temporary = bench.folder / "temporary"
    temporary.mkdir()
    bench.project.env["TMPDIR"] = str(temporary)
    bench.start(f"ls $TMPDIR > /dev/null; {COMPILE}")
    bench.gate()
    (temporary / "another").touch()
    assert bench.gate() == [101]


def test_base_is_made_again_without_a_variable_that_only_head_sets(bench):
    bench.start(product="engine", prepare="sleep 1; jitc engine; echo ${PYTHONPATH-none} > seen")
    config = json.loads((bench.project.path / "noisegate.yml").read_text())
    config["env"] = {"PYTHONPATH": "lib"}
    bench.project.commit({"noisegate.yml": json.dumps(config), "source": "110"})
    bench.gate(code=1)
    assert bench.gate(code=1) == [110, 100] and "came out the same" in bench.run.out
