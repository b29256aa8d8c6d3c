"""The same engine on commands."""

import pytest
from conftest import REPORTER

SCRIPT = REPORTER.replace("$(cat cost)", "$(( $1 * ${size:-1} ))")


def test_the_second_command_is_judged_against_the_first(project, tmp_path):
    project.write({"cost.sh": SCRIPT})
    run = project.with_json("compare", "--format", "json", "./cost.sh 100", "./cost.sh 110")
    assert (run.code, run.json["verdict"]) == (1, "regression")
    assert run.metric("compare/work:value")["change"] == pytest.approx(0.1)
    assert not (tmp_path / "results.db").exists()
    project.noisegate("compare", "--db", tmp_path / "own.db", "--threshold", "900%", "true", "true")
    assert (tmp_path / "own.db").exists()


def test_a_name_that_looks_like_a_commit_is_listed_whole(project, tmp_path):
    project.write({"cost.sh": SCRIPT})
    db, name = ["--db", tmp_path / "own.db"], "20270102093000"
    names = ["--name", "old", "--name", name]
    project.noisegate("compare", "--format=json", *db, *names, "./cost.sh 100", "./cost.sh 100")
    assert name in project.noisegate("runs", *db).out


def test_three_named_commands_make_two_comparisons_at_each_size(project):
    project.write({"cost.sh": SCRIPT})
    names = ["--name", "ours", "--name", "fast", "--name", "same"]
    commands = ["./cost.sh 100", "./cost.sh 50", "./cost.sh 100"]
    run = project.with_json("compare", "--format=json", "--matrix=size=1,8", *names, *commands)
    verdicts = {
        (comparison["head"]["label"], metric["id"]): metric["verdict"]
        for comparison in run.json["comparisons"]
        for metric in comparison["metrics"]
        if metric["gated"]
    }
    assert verdicts == {
        ("fast", "compare/size=1/work:value"): "improvement",
        ("fast", "compare/size=8/work:value"): "improvement",
        ("same", "compare/size=1/work:value"): "unchanged",
        ("same", "compare/size=8/work:value"): "unchanged",
    }
    assert "== fast against ours" in run.out


@pytest.mark.parametrize(
    "arguments, message",
    [
        (["true"], "two or more commands"),
        (["true", "false"], "on command 2: `false` exited with status 1"),
        (["--format", "jsn", "true", "true"], "did you mean `json`?"),
        (["--threshold", "2", "true", "true"], "ambiguous"),
        (["--name", "a", "true", "true"], "once for each"),
        (["--name", "a", "--name", "a", "true", "true"], "two commands are called `a`"),
        (["--timeout", "5x", "true", "true"], "in the options, `timeout`: `5x` is not a duration"),
        (["--frobnicate", "true", "true"], "noisegate compare --help"),
    ],
)
def test_bad_usage_names_the_cause(project, arguments, message):
    run = project.noisegate("compare", *arguments)
    assert run.code == 2 and message in run.err


@pytest.mark.parametrize("command", ["true", "false"])
def test_a_file_named_as_results_by_mistake_is_neither_read_nor_lost(project, command):
    text = '[{"name": "a", "value": 1, "unit": "s"}]'
    project.write({"mine.json": text})
    run = project.noisegate("compare", "--format=json", "--results=mine.json", command, command)
    assert run.code == 2
    assert {path.name: path.read_text() for path in project.path.glob("*json*")} == {
        "mine.json": text
    }
