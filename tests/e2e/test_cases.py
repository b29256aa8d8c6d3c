"""`$cases`: later processes run only the cases that are undecided, and --only can name cases."""

import json

import pytest

# Prints as Criterion does. "two words" wavers by 3%, so it takes more pairs than the others.
HARNESS = """\
#!/bin/sh
count=$(wc -l < "$LOG")
ran=
for name in steady 'two words' slower; do
    echo "$name" | grep -qE "$1" || continue
    ran="$ran,$name"
    case $name in
    steady) t=1000 ;;
    slower) t=$(cat cost) ;;
    *) t=$((1000 + count * count * 7919 % 61)) ;;
    esac
    echo "$name  time:   [$t ns $t ns $t ns]"
done
echo "${ran#,}" >> "$LOG"
"""
ALL = "steady,two words,slower"


@pytest.fixture
def gate(project, tmp_path):
    def run(command, *options, **keys):
        log = tmp_path / "log"
        log.touch()
        row = {"name": "b", "run": command, "format": "cargo", "env": {"LOG": str(log)}} | keys
        config = json.dumps({"benchmarks": [row]})
        project.commit({"noisegate.yml": config, "harness": HARNESS, "cost": "1000"})
        project.commit({"cost": "1100"})
        return project.gate(*options), log.read_text().splitlines()

    return run


@pytest.mark.parametrize("command", ["./harness $cases", './harness "${cases}"'])
def test_later_processes_run_only_the_undecided_cases(project, gate, command):
    run, ran = gate(command)
    assert run.code == 1 and run.metric("b/slower:time")["verdict"] == "regression"
    assert (ran[0], ran[-1]) == (ALL, "two words") and set(ran) == {ALL, "two words"}
    assert run.metric("b/two words:time")["pairs"] > run.metric("b/steady:time")["pairs"]
    assert project.noisegate("report", "--exit-code", project.result_file).code == 1


def test_a_filter_that_loses_a_case_costs_only_time(gate):
    run, ran = gate("./harness \"$(echo $cases | sed 's/..*/steady/')\"")
    assert run.code == 1 and "`$cases` did not work" in run.out and "left out two words" in run.out
    assert ran.count("steady") <= 4 and ran[-1] == ALL


@pytest.mark.parametrize("glob", ["b/slower", "b/slo*", "b/slower:time"])
def test_only_names_cases(gate, glob):
    run, ran = gate("./harness $cases", "--only", glob)
    assert run.code == 1 and set(ran) == {"slower"}
    assert [m["id"] for m in run.json["metrics"]] == ["b/slower:time"]


def test_only_names_cases_of_a_command_that_runs_them_all(gate):
    run, ran = gate("./harness", "--only", "b/steady")
    assert run.code == 0 and set(ran) == {ALL}
    assert [m["id"] for m in run.json["metrics"]] == ["b/steady:time"]


def test_a_case_that_does_not_exist_is_an_error(gate):
    run, _ = gate("./harness", "--only", "b/stead")
    assert run.code == 2 and "none of its cases with stead; it has " in run.text


def test_a_variable_of_the_users_own_is_left_alone(gate):
    run, ran = gate("cases=steady; ./harness $cases")
    assert run.code == 0 and set(ran) == {"steady"}


def test_a_format_without_a_filter_is_an_error(gate):
    run, _ = gate("./harness $cases", format="json")
    assert run.code == 2 and "needs a `format` whose harness has a filter" in run.text


def test_pytest_takes_its_filter(project):
    tests = """\
    import pytest
    @pytest.mark.parametrize("n", [1, 2])
    def test_sum(benchmark, n):
        benchmark.pedantic(sum, [range(n)], rounds=1)
    def test_other(benchmark):
        raise AssertionError
    """
    command = "pytest-3 -q -k $cases --benchmark-json=r.json"
    row = {"name": "b", "run": command, "format": "pytest-benchmark", "results": "r.json"}
    config = json.dumps({"benchmarks": [row | {"budget": "1ms", "threshold": "900%"}]})
    project.commit({"noisegate.yml": config, "test_a.py": tests})
    project.commit({"file": "x"})
    run = project.gate("--only", "b/test_a.py::test_sum[2]")
    assert [m["id"] for m in run.json["metrics"]] == ["b/test_a.py::test_sum[2]:time"], run.text


def test_only_with_no_such_case_lists_the_first_cases_and_counts_the_rest(gate):
    run, _ = gate("seq -f 'test c%g ... bench: 5 ns/iter' 30", "--only", "b/absent")
    assert run.code == 2 and "it has c1, c2, c3, c4, c5 and 25 more" in " ".join(run.text.split())
