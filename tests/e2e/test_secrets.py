"""Made-up secrets are planted and printed, and then every output is searched for them."""

import json
import re
import shlex
from pathlib import Path

import pytest
from conftest import REPORTER, REPORTER_CONFIG
from github import TOKEN, metric, write_result

pytest_plugins = ["github"]

# Each secret has "madeUp" at both ends, so that a piece of one is found too.
PLANTED = {
    "HF_TOKEN": "madeUp_by/its+name_0123456789_madeUp",
    "DB_PASSWORD": "madeUp1",
    "LICENCE": "madeUp-passed-on-by-env-madeUp",
    "SEAT": "madeUp.passed.on.by.a.benchmark.madeUp",
    "PIP_INDEX_URL": "https://ci:madeUpInAnIndexmadeUp@index.example.invalid/simple",
    "SIGNING_KEY": "-----BEGIN-----\nmadeUpLine0madeUp\nmadeUpLine1madeUp\n-----END-----",
}
PRINT = """\
#!/bin/sh
echo "$HF_TOKEN" $DB_PASSWORD "$L" "$SEAT" "$PIP_INDEX_URL" "$SIGNING_KEY" "$OWN_SECRET"
echo "$PIP_INDEX_URL" | cut -d: -f3 | cut -d@ -f1
printf '\\033[1mmade\\033[0m%s\\n' "${HF_TOKEN#made}"
echo s3://id:madeUpInALog@bucket/a 'postgres://h/db?password=madeUpInAQuery' >&2
echo 'Authorization: Bearer madeUpInAHeader' unmarked-log-text
"""
ENV = "env: {L: $LICENCE, OWN_SECRET: madeUpInTheConfig}\n"
# A report leaves out the middle of this command, and with it the start of the URL.
LONG = "true " + "x" * 300 + " ftp://" + "u" * 40 + ":madeUpInALongCommand@host/" + "y" * 50


def benchmark(run, **more):
    return json.dumps([{"name": "b", "run": run, "env": {"S": "${SEAT}"}} | more])


def leaks(project, runs, *more):
    """Makes every kind of report from what was stored, and names all that holds a secret."""
    site, result = project.path.parent / "site", project.result_file
    commands = [
        ["report", "--as", style, result] for style in "text markdown html csv junit".split()
    ]
    commands += [["runs"], ["runs", runs[0].json["id"]], ["history", "--json", "-"]]
    commands += [["dashboard", "--out", site]]
    texts = {f"run {i}": run.text for i, run in enumerate(runs)} | dict(enumerate(more))
    for command in commands:
        run = project.noisegate(*command)  # without the variables, so it can mask none of them
        assert run.code == 0, run.text
        texts[str(command)] = run.text
    for path in [result, Path(project.env["NOISEGATE_DB"]), *site.rglob("*.*")]:
        texts[str(path)] = path.read_text(errors="replace")
    return {
        name: found for name, text in texts.items() if (found := re.findall(".{0,30}madeUp", text))
    }


@pytest.mark.parametrize(
    "config",
    [
        f"build: ./print.sh; {LONG}; false\nbenchmarks: {benchmark('true')}",
        f"test: ./print.sh; false\nbenchmarks: {benchmark('true')}",
        f"benchmarks: {benchmark('./print.sh; false', prepare='true')}",
        f"benchmarks: {benchmark('./print.sh', format='json')}",
        f"benchmarks: {benchmark('./print.sh', forbid='passed')}",
        f"benchmarks: {benchmark('true', service={'start': './print.sh', 'ready': 'false'})}",
    ],
    ids=["build", "test", "run", "format", "forbid", "service"],
)
def test_what_a_failing_command_prints_is_masked_and_is_not_posted(runner, hub, config):
    runner.upstream.commit({"noisegate.yml": ENV + config, "print.sh": PRINT})
    runner.branch(({"file": "x"}, "change"))
    job = runner.pull_request()
    run = job.gate(env=PLANTED)
    assert run.code in (2, 3) and "***" in run.out, run.text
    assert leaks(job, [run], hub.comment, job.summary) == {}
    assert TOKEN not in run.text + hub.comment + job.result_file.read_text()

    assert "print.sh" in hub.comment or "the service ended" in hub.comment
    assert "unmarked-log-text" not in hub.comment + job.summary
    assert f"[The job's log]({run.json['origin']['run_url']})" in hub.comment


def test_the_dashboard_holds_no_log(project):
    project.commit_reporter(100, "build: seq 77770 77779; false\n" + REPORTER_CONFIG)
    project.commit({"file": "x"})
    assert "77775" in project.gate().out
    assert project.noisegate("dashboard", "--out", "site").code == 0
    site = "".join(path.read_text() for path in (project.path / "site").rglob("*.*"))
    assert "seq 77770" in site and "77775" not in site


def test_output_that_differs_is_masked(project):
    dots = "." * 30  # so that an excerpt of 40 bytes each way would end inside a secret
    run = f"echo $HF_TOKEN {dots} $(cat n) {dots} $L"
    config = ENV + "benchmarks: " + benchmark(run, output="stdout", threshold="1000%")
    project.commit({"noisegate.yml": config, "n": "1"})
    project.commit({"n": "2"})
    run = project.gate(env=PLANTED)
    assert run.code == 3 and f"*** {dots} 2 {dots} ***" in run.out
    assert leaks(project, [run]) == {}


def test_a_passing_run_keeps_none_in_its_commands_names_or_remote(project):
    report = REPORTER.replace("work", "$HF_TOKEN")
    urls = [f"https://user:madeUp{n}@host/" for n in range(2)]
    run = "./report.sh 'https://host/model?signature=madeUpInACommand'"
    config = "benchmarks: " + benchmark(run, format="json", matrix={"url": urls})
    project.commit({"noisegate.yml": config, "report.sh": report, "cost": "100"})
    project.commit({"file": "x"})
    project.git("remote", "add", "origin", "git+https://me:made/madeUp@host.invalid/r?t=madeUp")
    run = project.gate("--note", "with " + PLANTED["HF_TOKEN"], env=PLANTED)
    assert run.code == 0 and run.json["origin"]["project"] == "git+https://host.invalid/r"
    assert len({m["id"] for m in run.json["metrics"] if m["gated"] and "value" in m["id"]}) == 2
    assert leaks(project, [run]) == {}


@pytest.mark.parametrize(
    "form, output",
    [
        ("hyperfine", '{"results": [{"command": "/bin/get %s", "median": 1.5}]}'),
        ("llama-bench", '{"model_type": "%s", "n_gen": 1, "avg_ns": 1.5, "new_setting": 1}'),
    ],
)
def test_the_settings_of_a_case_keep_none(project, form, output):
    config = "benchmarks: " + benchmark("cat out", format=form)
    project.commit({"noisegate.yml": config, "out": output % "https://me:madeUp@host/"})
    project.commit({"file": "x"})
    run = project.gate()
    assert run.code == 0 and leaks(project, [run]) == {}


def test_a_passed_on_value_is_masked_in_every_text_that_a_harness_gives(project):
    entry = {key: PLANTED["LICENCE"] for key in ("name", "measure", "unit", "timer")}
    entry |= {"value": 1, "better": "lower"}
    config = ENV + "benchmarks: " + benchmark("cat out", format="json")
    project.commit({"noisegate.yml": config, "out": json.dumps([entry])})
    project.commit({"file": "x"})
    run = project.gate(env=PLANTED)
    assert run.code == 0 and run.metric("b/***:***") and leaks(project, [run]) == {}


def test_prune_masks_a_passed_on_value_that_an_id_was_stored_with(project):
    config = ENV + "benchmarks: " + benchmark("./report.sh", format="json")
    report = REPORTER.replace("work", PLANTED["LICENCE"])
    project.commit({"noisegate.yml": config, "report.sh": report, "cost": "100"})
    project.commit({"file": "x"})
    database = Path(project.env["NOISEGATE_DB"])
    assert project.gate().code == 0 and b"madeUp" in database.read_bytes()
    assert project.noisegate("prune", "--logs", env=PLANTED).code == 0
    assert b"madeUp" not in database.read_bytes()


FAILED = {"name": "b", "error_occurred": True, "error_message": "unmarked-text"}
TIMED = {"name": "a", "real_time": 1, "time_unit": "s"}
FIELD = {"format": "records", "metrics": {"t": {"field": "t", "unit": "s"}}}


@pytest.mark.parametrize(
    "output, keys",
    [
        (json.dumps({"benchmarks": [TIMED, FAILED]}), {"format": "google-benchmark"}),
        (json.dumps({"benchmarks": [FAILED]}), {"format": "google-benchmark"}),
        ("<Catch><mean unmarked-text/></Catch>", {"format": "catch2"}),
        ("unmarked-text,1", FIELD),
        ("t\nunmarked-text", FIELD),
        ("unmarked-text", {"phases": {"a": {"pattern": r"(?<value>\S+)", "unit": "s"}}}),
    ],
    ids=["one case", "every case", "xml", "header", "cell", "phase"],
)
def test_a_programs_own_words_reach_the_terminal_but_not_the_comment(project, output, keys):
    project.commit({"noisegate.yml": "benchmarks: " + benchmark("cat out", **keys), "out": output})
    project.commit({"file": "x"})
    assert "unmarked-text" in project.gate().out
    comment = project.noisegate("report", "--as", "markdown", project.result_file).out
    assert "has the details" in comment and "unmarked" not in comment


def test_compare_masks_its_commands(project):
    project.commit_reporter()
    commands = [
        "A_TOKEN=madeUpTyped ./report.sh",
        f"./report.sh {shlex.quote(PLANTED['HF_TOKEN'])}",
    ]
    options = ["--format", "json", "--db", project.env["NOISEGATE_DB"]]
    run = project.with_json("compare", *options, *commands, env=PLANTED)
    assert run.code == 0 and leaks(project, [run]) == {}


def test_an_everyday_word_as_a_password_renames_no_series(project):
    project.commit_reporter()
    head = project.commit({"file": "x"})
    run = project.gate(env={"DB_PASSWORD": "bench", "CACHE_KEY": head})
    assert run.metric("bench/work:value") and run.json["head"]["commit"] == head


def test_an_older_result_file_is_masked_when_it_is_read(project, tmp_path):
    fault = {"severity": "error", "message": "`curl ftp://a:madeUp@h` failed", "detail": "madeUp1"}
    write_result(tmp_path / "old.json", [metric("m")], findings=[fault], verdict="error")
    run = project.noisegate("report", tmp_path / "old.json", env=PLANTED)
    assert "ftp://***@h" in run.out and "madeUp" not in run.text
