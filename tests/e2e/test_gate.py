"""Two commits in, a verdict out."""

import json
import os
import pty
import subprocess

import pytest
from conftest import NOISEGATE, REPORTER, REPORTER_CONFIG

WORK = "bench/work:value"
TWO_BENCHMARKS = REPORTER_CONFIG + "  - {name: other, run: ./other.sh, format: json}\n"


def entries(**values):
    rows = [{"name": name, "value": value, "unit": "ms"} for name, value in values.items()]
    return f"#!/bin/sh\necho '{json.dumps(rows)}'\n"


@pytest.mark.parametrize(
    "cost, code, verdict, row",
    [
        (105, 1, "regression", "regression"),
        (101, 0, "pass", "unchanged"),
        (80, 0, "pass", "improvement"),
    ],
)
def test_the_verdict_follows_the_change(project, cost, code, verdict, row):
    base = project.commit_reporter(100)
    head = project.commit({"cost": str(cost)})
    run = project.gate()
    assert (run.code, run.json["verdict"], run.json["schema"]) == (code, verdict, 1)
    assert (run.json["base"]["commit"], run.json["head"]["commit"]) == (base, head)
    metric = run.metric(WORK)
    assert (metric["verdict"], metric["unit"], metric["better"]) == (row, "s", "lower")
    assert (metric["base"], metric["head"]) == pytest.approx((0.1, cost / 1000))
    assert [metric[key] for key in ("low", "change", "high")] == pytest.approx([cost / 100 - 1] * 3)
    assert run.out.lower().startswith(verdict)
    assert not run.metric("bench:wall")["gated"]


def test_a_plain_benchmark_gates_wall_time_and_memory(project):
    project.commit({"noisegate.yml": "benchmarks: [{name: b, run: 'true', threshold: 900%}]"})
    project.commit({"file": "x"})
    run = project.gate()
    gated = {metric["id"]: metric["gated"] for metric in run.json["metrics"]}
    assert gated == {"b:wall": True, "b:cpu": False, "b:memory": True, "b:first_run": False}
    assert 0 < run.metric("b:memory")["head"] < 3e6
    assert run.json["hardware"]["cores"] == os.cpu_count()
    assert "nothing was verified" in run.out


def test_pairs_run_in_the_recorded_order_after_a_warm_up(project, tmp_path):
    log = tmp_path / "log"
    project.commit_reporter(100, "warmup: 2\n" + REPORTER_CONFIG)
    project.commit({"report.sh": REPORTER + f"cat side >> {log}\n", "side": "base\n"})
    project.commit({"side": "head\n"})
    first = project.gate().metric(WORK)["samples"]["first"]
    order = log.read_text().split()
    assert order[:4] == ["base", "base", "head", "head"]
    assert order[4::2] == first and set(first) == {"base", "head"}
    assert all(one != other for one, other in zip(order[4::2], order[5::2]))
    assert project.gate().metric(WORK)["samples"]["first"] == first
    assert project.with_json("run", "--seed", 2).metric(WORK)["samples"]["first"] != first


def test_nothing_tells_a_child_which_side_it_is(project, tmp_path):
    seen = tmp_path / "seen"
    seen.mkdir()
    config = f"build: (pwd -P; env) > {seen}/build-$(cat cost)\n" + REPORTER_CONFIG
    project.commit_reporter(100, config)
    project.commit({"report.sh": REPORTER + f"(pwd -P; env) > {seen}/run-$(cat cost)\n"})
    project.commit({"cost": "101"})
    assert project.gate().code == 0
    for step in "build", "run":
        assert (seen / f"{step}-100").read_text() == (seen / f"{step}-101").read_text()
    assert str(project.path) not in (seen / "run-100").read_text()


def test_a_docs_only_change_is_not_built(project):
    project.commit_reporter(100, "build: exit 1\n" + REPORTER_CONFIG)
    project.commit({"docs/guide.md": "text", "LICENSE": "text"})
    run = project.gate()
    assert (run.code, run.json["verdict"], run.json["metrics"]) == (0, "identical", [])
    assert project.gate("--expect-change").code == 3


def test_a_source_is_not_lost_to_a_default_ignore_glob(project):
    project.commit_reporter()
    project.commit({"LICENSE_check.c": "int x;"})
    assert project.gate().json["verdict"] == "pass"


def test_a_matrix_and_env_reach_the_command(project):
    config = """\
        env: {FACTOR: 2}
        benchmarks:
          - name: b
            run: ./report.sh $size
            format: json
            matrix: {size: [1, 50]}
            env: {SUM: "$size * ${FACTOR}"}
        """
    project.commit({"noisegate.yml": config, "report.sh": REPORTER.replace("cat cost", "($SUM)")})
    project.commit({"file": "x"})
    run = project.gate()
    assert run.metric("b/size=1/work:value")["head"] == pytest.approx(0.002)
    assert run.metric("b/size=50/work:value")["head"] == pytest.approx(0.1)
    assert [b["name"] for b in project.gate("--only", "*=50").json["benchmarks"]] == ["b/size=50"]
    missed = project.gate("--only", "nothing")
    assert missed.code == 2 and "names no benchmark" in missed.text


def test_a_secret_that_env_refers_to_is_not_recorded(project, tmp_path):
    config = "env: {A: $SECRET}\n" + REPORTER_CONFIG + "    env: {B: $SECRET}\n"
    project.commit_reporter(100, f"build: echo $A > {tmp_path}/seen\n" + config)
    project.commit({"file": "x"})
    run = project.gate(env={"SECRET": "hunter2"})
    assert run.code == 0 and (tmp_path / "seen").read_text() == "hunter2\n"
    assert "hunter2" not in project.result_file.read_text() + run.text


def test_a_new_metric_is_shown_and_a_removed_one_is_invalid(project):
    project.commit({"noisegate.yml": REPORTER_CONFIG, "report.sh": entries(a=1)})
    project.commit({"report.sh": entries(a=1, b=2)})
    added = project.gate()
    assert (added.code, added.metric("bench/b:value")["verdict"]) == (0, "new")
    project.commit({"report.sh": entries(b=2)})
    removed = project.gate()
    assert (removed.code, removed.metric("bench/a:value")["verdict"]) == (3, "removed")


def test_a_benchmark_that_only_head_defines_is_new(project):
    project.commit_reporter()
    project.commit({"noisegate.yml": TWO_BENCHMARKS, "other.sh": entries(x=7)})
    run = project.gate()
    metric = run.metric("other/x:value")
    assert (run.code, metric["verdict"], metric["base"], metric["head"]) == (0, "new", None, 0.007)


def test_the_commit_that_adds_the_gate_passes(project):
    project.commit({"file": "x"})
    project.commit_reporter()
    run = project.gate()
    assert (run.code, run.metric(WORK)["verdict"]) == (0, "new")


def test_dropping_a_benchmark_does_not_escape_it(project):
    project.commit({"noisegate.yml": TWO_BENCHMARKS, "other.sh": entries(x=7)})
    base = project.commit_reporter(100, TWO_BENCHMARKS)
    project.commit({"noisegate.yml": REPORTER_CONFIG, "other.sh": entries(x=9)})
    assert project.gate().code == 1
    project.commit({"other.sh": None})
    run = project.gate("--base", base)
    assert (run.code, run.metric("other/x:value")["verdict"]) == (3, "removed")


def test_a_looser_config_takes_effect_only_once_it_is_merged(project):
    project.commit_reporter(100)
    project.commit_reporter(110, "threshold: 50%\nignore: ['*']\n" + REPORTER_CONFIG)
    run = project.gate()
    assert run.code == 1 and "base's config is stricter" in run.out
    assert project.gate("--config", "noisegate.yml", "--threshold", "20%").code == 0


def benchmarks(*entries, **keys):
    plain = {"name": "bench", "run": "./report.sh", "format": "json"}
    complete = [{k: v for k, v in (plain | entry).items() if v is not None} for entry in entries]
    return json.dumps({"benchmarks": complete} | keys)


STEADY = {"name": "steady", "run": "./steady.sh"}
SIZED = {"run": "[ $n = 2 ] && ./report.sh || ./steady.sh"}
PHASED = {"format": None, "iterations": "adaptive", "run": "echo a 7 b $(cat cost)"}
A, B = ({"pattern": name + r" (?<value>\d+)", "unit": "ms"} for name in "ab")
EVASIONS = {
    "variants for run": (
        benchmarks({}, STEADY),
        benchmarks({"run": None, "variants": {"a": "true", "b": "true"}}, STEADY),
    ),
    "alias to another benchmark": (
        benchmarks({}, STEADY),
        benchmarks(STEADY, aliases={"bench": "steady"}),
    ),
    "two aliases to one name": (
        benchmarks(STEADY, {}),
        benchmarks(STEADY | {"name": "c"}, aliases={"bench": "c", "steady": "c"}),
    ),
    "alias out of the gate": (
        benchmarks({"gate": ["wor*", "memory"], "threshold": "30%"}),
        benchmarks({"gate": ["wor*", "memory"], "threshold": "30%"}, aliases={"work": "x"}),
    ),
    "new harness": (benchmarks({}), benchmarks({}, harness=["cost"])),
    "dropped axis": (benchmarks(SIZED | {"matrix": {"n": [1, 2]}}), benchmarks(SIZED)),
    "env over matrix": (
        benchmarks(SIZED | {"matrix": {"n": [1, 2]}}),
        benchmarks(SIZED | {"matrix": {"n": [1, 2]}, "env": {"n": 1}}),
    ),
    "phase as second source": (
        benchmarks(PHASED | {"phases": {"a": A, "b": B}}),
        benchmarks(PHASED | {"phases": {"a": A, "b": B | {"same_as": "a", "tolerance": "9999%"}}}),
    ),
}


@pytest.mark.parametrize("evasion", EVASIONS)
def test_no_edit_of_the_config_hides_a_slowdown(project, evasion):
    base, head = EVASIONS[evasion]
    project.write({"steady.sh": entries(work=7)})
    project.commit_reporter(100, base)
    project.commit_reporter(150, head)
    run = project.gate()
    (worse,) = [m for m in run.json["metrics"] if m["gated"] and m["verdict"] == "regression"]
    assert run.code == 1 and worse["change"] == pytest.approx(0.5)


@pytest.mark.parametrize(
    "added", [{}, {"format": None, "phases": {"a": A | {"pattern": "(?<value>100)"}}}]
)
def test_adding_a_reader_keeps_the_gate_on_wall_time(project, added):
    project.commit_reporter(100, benchmarks({"format": None}, budget="1ms"))
    project.commit_reporter(100, benchmarks(added, budget="1ms"))
    run = project.gate()
    clocks = run.metric("bench:wall"), run.metric("bench:cpu")  # the second decides amid noise
    assert 0.02 in [clock["threshold"] for clock in clocks if clock["gated"]]


def test_each_side_is_built_by_its_own_command(project):
    project.commit_reporter(0, "build: echo 100 > cost\n" + REPORTER_CONFIG)
    project.commit({"noisegate.yml": "build: echo 120 > cost\n" + REPORTER_CONFIG})
    run = project.gate()
    assert run.code == 1 and "differs from base's in `build`" in run.out


def test_a_gate_that_names_nothing_is_an_error(project):
    project.commit_reporter(100, REPORTER_CONFIG + "    gate: [wrok]\n")
    project.commit({"cost": "200"})
    run = project.gate()
    assert run.code == 2 and "could never fail" in run.out


def test_a_benchmark_that_gates_nothing_is_an_error(project):
    project.commit_reporter(100, benchmarks({"format": None, "iterations": "adaptive"}))
    project.commit({"cost": "200"})
    run = project.gate()
    assert run.code == 2 and "could never fail" in run.out


def test_inconclusive_is_said_and_fails_only_on_request(project, tmp_path):
    noisy = REPORTER.replace("$(cat cost)", "$(( $(cat cost) * (n % 2 ? 200 : 50) / 100 ))")
    count = "n=$(( $(cat count 2>/dev/null || echo 0) + 1 )); echo $n > count\n"
    project.commit_reporter(100, "budget: 1ms\n" + REPORTER_CONFIG)
    project.commit({"report.sh": noisy.replace("#!/bin/sh\n", "#!/bin/sh\n" + count)})
    run = project.gate()
    assert (run.code, run.json["verdict"]) == (0, "inconclusive")
    assert run.out.startswith("Inconclusive: 1 of 2") and "is still possible" in run.out
    project.write({"strict.yml": "on_inconclusive: fail\nbudget: 1ms\n" + REPORTER_CONFIG})
    assert project.gate("--config", "strict.yml").code == 4


def test_a_coarse_timer_gets_a_warning(project):
    project.commit_reporter(3)
    project.commit({"file": "x"})
    assert "timer's tick exceeds the threshold" in project.gate().out


def test_a_failed_test_is_invalid_and_nothing_is_timed(project):
    project.commit_reporter(
        100, "test: echo wrong answer; test $(cat cost) = 100\n" + REPORTER_CONFIG
    )
    project.commit({"cost": "50"})
    run = project.gate()
    assert (run.code, run.json["metrics"]) == (3, []) and "wrong answer" in run.out


def test_json_on_standard_output_stands_alone_and_report_repeats_the_text(project):
    project.commit_reporter(100)
    project.commit({"cost": "110"})
    assert json.loads(project.noisegate("run", "--json", "-").out)["verdict"] == "regression"
    run = project.gate("--note", "tried a larger tile")
    assert project.noisegate("report", project.result_file).out == run.out
    assert project.noisegate("report", "--exit-code", project.result_file).code == 1
    assert "tried a larger tile" in run.out and "\033" not in run.text


def test_a_terminal_gets_colour(project):
    project.commit_reporter(100)
    project.commit({"cost": "110"})
    project.gate()
    ours, theirs = pty.openpty()
    subprocess.run([NOISEGATE, "report", project.result_file], stdout=theirs, env=project.env)
    assert os.read(ours, 4096).startswith(b"\033[31mRegression")


def test_calibrate_measures_two_builds_of_head(project, tmp_path):
    head = project.commit_reporter(100, f"build: echo >> {tmp_path}/builds\n" + REPORTER_CONFIG)
    run = project.with_json("calibrate")
    assert (run.code, run.json["base"]["commit"], run.json["head"]["commit"]) == (0, head, head)
    assert (tmp_path / "builds").read_text() == "\n\n"
    assert run.metric(WORK)["visible"] == pytest.approx(0.01)  # the margin
    assert "smallest visible change" in run.out


def test_equal_files_share_an_inode_only_while_nothing_writes_them(project, tmp_path):
    config = TWO_BENCHMARKS.replace("benchmarks:", "build: seq 30000 > data\nbenchmarks:")
    reader = REPORTER + f"cat data > /dev/null; stat -c %i data >> {tmp_path}/read\n"
    writer = REPORTER + f"echo >> data; stat -c %i data >> {tmp_path}/written\n"
    project.commit(
        {"noisegate.yml": config, "report.sh": reader, "other.sh": writer, "cost": "100"}
    )
    project.commit({"file": "x"})
    assert project.gate().code == 0
    assert len(set((tmp_path / "read").read_text().split()[2:])) == 1
    assert len(set((tmp_path / "written").read_text().split()[2:])) == 2


def test_a_folder_that_cannot_be_read_leaves_the_other_files_shared(project, tmp_path):
    project.drop_privileges()
    config = "build: mkdir -m 0 closed; seq 30000 > data\n" + REPORTER_CONFIG
    reader = REPORTER + f"cat data > /dev/null; stat -c %i data >> {tmp_path}/read\n"
    project.commit({"noisegate.yml": config, "report.sh": reader, "cost": "100"})
    project.commit({"file": "x"})
    assert project.gate().code == 0
    assert len(set((tmp_path / "read").read_text().split()[2:])) == 1


def test_unequal_files_of_one_size_are_never_shared(project):
    project.commit_reporter(
        100, "build: (cat cost; yes '' | head -99999) > big\n" + REPORTER_CONFIG
    )
    project.commit({"report.sh": REPORTER.replace("cat cost", "cat big")})
    project.commit({"cost": "110"})
    assert project.gate().metric(WORK)["change"] == pytest.approx(0.1)


@pytest.mark.parametrize("base, head, code", [(2, 64, 1), (2, 12, 0), (200, 230, 0)])
def test_peak_memory_has_to_grow_by_a_fifth_and_by_16_mib(project, base, head, code):
    grow = "dd if=/dev/zero of=/dev/null bs=$(cat size)M count=1 2>/dev/null\n"
    project.commit_reporter(100, "budget: 1ms\n" + REPORTER_CONFIG)
    project.commit({"report.sh": REPORTER + grow, "size": str(base)})
    project.commit({"size": str(head)})
    run = project.gate()
    assert (run.code, run.metric("bench:memory")["gated"]) == (code, True)


def test_the_first_run_is_shown_and_not_gated(project):
    project.commit_reporter(100)
    project.commit({"report.sh": REPORTER + "[ -f warm ] || { touch warm; sleep 0.5; }\n"})
    run = project.gate()
    first = run.metric("bench:first_run")
    assert (run.code, first["gated"]) == (0, False) and first["head"] >= 0.5


def test_output_that_is_to_be_read_ends_its_process_at_the_limit(project):
    run = project.noisegate("compare", "--format", "json", "yes", "yes x")
    assert run.code == 2 and "printed more than the limit of 64 MiB" in run.out


def test_a_phase_can_be_better_when_higher(project):
    phase = r"{speed: {pattern: '(?<value>\d+) idle', unit: s}}"
    benchmark = f"{{name: b, run: cat log, phases: {phase}, higher_is_better: speed, gate: speed}}"
    project.commit({"noisegate.yml": f"benchmarks: [{benchmark}]", "log": "100 idle"})
    project.commit({"log": "300 idle"})
    assert project.gate().metric("b:speed")["verdict"] == "improvement"
