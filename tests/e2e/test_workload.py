"""Both sides do the same work, and a report says so first where that is in doubt."""

import json

import pytest
from conftest import REPORTER, REPORTER_CONFIG
from test_commits import costs


def config(run="./report.sh", row=None, **keys):
    benchmark = {"name": "bench", "run": run, "format": "json"} | (row or {})
    return {"noisegate.yml": json.dumps(keys | {"benchmarks": [benchmark]})}


def headline(run):
    return run.out.splitlines()[0]


@pytest.mark.parametrize("variables, size", [({"N": "5"}, 5), ({}, 7)])
def test_each_side_is_built_with_its_own_variables_and_timed_with_heads(project, variables, size):
    script = {"report.sh": REPORTER.replace("$(cat cost)", "$(( $(cat cost) * ${N:-7} ))")}
    build = "echo $COST > cost"
    project.commit(script | config(build=build, env={"N": "10", "COST": "1"}))
    project.commit(config(build=build, env=variables | {"COST": "2"}))
    run = project.gate()
    assert (run.code, costs(run)) == (1, (size, 2 * size))
    assert headline(run).endswith("edits the benchmark itself, in noisegate.yml")


@pytest.mark.parametrize(
    "path, keys",
    [
        ("report.sh", {}),
        ("tools/drive.sh", {"run": "(cd tools && test -f drive.sh); $PWD/report.sh"}),
        ("data/8.txt", {"run": "./report.sh --in=data/$n.txt", "row": {"matrix": {"n": [8]}}}),
        ("perf/drive.py", {"run": "./report.sh -m perf.drive"}),
        ("Makefile", {"run": "./report.sh make perf"}),
        ("benches/parse.rs", {}),
        ("parse_test.go", {}),
        ("load.txt", {"harness": ["load.txt"]}),
    ],
)
def test_an_edit_to_the_benchmark_is_named_on_the_first_line(project, path, keys):
    text = REPORTER + ": '\nfunc BenchmarkParse'\n"
    files = {"cost": "100", "report.sh": REPORTER, "src/code.c": "", "other_test.go": ""}
    project.commit(files | config(**keys) | {path: text})
    edits = {"src/code.c": "int a;", "other_test.go": "func TestA", "benches/added.rs": ""}
    project.commit(edits | {path: text + "# edited"})
    run = project.gate()
    assert run.code == 0 and headline(run).endswith(f"edits the benchmark itself, in {path}")
    assert path in project.noisegate("report", "--as", "markdown", project.result_file).out[:200]


def test_so_is_a_change_of_inputs(project):
    project.commit({"cost": "100", "report.sh": REPORTER} | config())
    project.commit(config(inputs={"data": "cost"}))
    assert headline(project.gate()).endswith("edits the benchmark itself, in noisegate.yml")


def test_so_is_a_step_that_may_do_some_of_the_work_beforehand(project):
    project.commit({"cost": "100", "report.sh": REPORTER} | config())
    project.commit(config(row={"before": "echo 50 > cost"}))
    run = project.gate()
    assert headline(run).endswith("edits the benchmark itself, in noisegate.yml")
    assert "differs from base's in `before` of bench" in run.out


def test_an_edit_to_the_code_under_test_is_not(project):
    project.commit_reporter()
    project.commit({"cost": "100 "})
    run = project.gate()
    assert headline(run).startswith("Pass") and "edits" not in run.out


def test_a_run_that_compared_nothing_is_not_headed_pass(project):
    project.commit({"cost": "100"})
    project.commit_reporter(900)
    run = project.gate()
    assert run.code == 0 and headline(run).startswith("Nothing compared")


def test_a_prompt_is_no_documentation(project):
    files = config(build="cat *.md | wc -c > cost") | {"report.sh": REPORTER}
    project.commit(files | {"prompt.md": "be brief"})
    project.commit({"prompt.md": "be brief\n" * 50})
    assert project.gate().code == 1


def test_each_sides_build_time_is_shown_and_not_gated(project):
    project.commit_reporter(config="build: 'true'\n" + REPORTER_CONFIG)
    project.commit({"other": "x"})
    run = project.gate()
    build = run.metric("artifacts:build_time")
    assert not build["gated"] and build["base"] > 0 and build["head"] > 0
    assert run.json["verdict"] == "pass" and "artifacts:build_time" in run.out


def test_a_glob_that_names_nothing_is_reported(project):
    project.commit_reporter(config=REPORTER_CONFIG + "    lower_is_better: [work, wrok]\n")
    project.commit({"other": "x"})
    assert "`lower_is_better` sets the direction of no metric with wrok\n" in project.gate().out
    run = project.gate("--only", "bench", "--only", "bnech")
    assert run.code == 2 and "--only bnech names no benchmark" in run.text


def test_uncommitted_edits_to_the_config_are_not_passed_over_in_silence(project):
    project.commit_reporter()
    project.commit({"other": "x"})
    project.write({"noisegate.yml": REPORTER_CONFIG.replace("\n", "\r\n").encode()})
    assert "uncommitted edits" not in project.gate().text
    project.write({"noisegate.yml": "threshold: 50%\n" + REPORTER_CONFIG})
    assert "noisegate.yml has uncommitted edits" in project.gate().out
    assert "uncommitted edits" not in project.gate("--dirty").text
