"""`noisegate run` under Actions, in depth-1 clones of a private repository on the loopback hub."""

import base64
import json
import re
from pathlib import Path

import pytest
from conftest import REPORTER, REPORTER_CONFIG
from github import THRESHOLD, TOKEN, Fault, Rendered, metric, write_result

pytest_plugins = ["github"]

ZEROS = "0" * 40
WORK = "bench/work:value"


@pytest.fixture
def main(runner):
    runner.upstream.commit_reporter()
    return runner.upstream


def cost(milliseconds, message="change"):
    return {"cost": str(milliseconds)}, message


def commits(run):
    return run.json["base"]["commit"], run.json["head"]["commit"]


def test_a_regression_is_published_everywhere_before_the_step_fails(runner, hub, main):
    runner.branch(cost(110))
    job = runner.pull_request()
    run = job.noisegate("run")

    assert run.code == 1 and job.outputs["verdict"] == "regression"
    result = json.loads(Path(job.outputs["result"]).read_text())
    assert result["base"]["commit"] == main.git("rev-parse", "main")
    assert result["head"]["commit"] == job.env["GITHUB_SHA"]
    assert f"::error title=noisegate%3A regression::{WORK}: 100.0 ms to 110.0 ms" in run.out
    assert hub.comment.startswith(job.summary)
    assert Rendered(hub.comment).rows[1][:3] == [WORK + THRESHOLD, "100.0 ms", "110.0 ms"]
    assert f"git fetch origin {job.env['GITHUB_SHA']}\nnoisegate run " in hub.comment
    assert job.git("rev-list", "--count", "--all") == "1"


def test_main_slowing_down_after_the_branch_point_is_not_blamed_on_the_pr(runner, hub, main):
    runner.branch(({"other": "x"}, "harmless"))
    slowed = main.commit(*cost(150))
    run = runner.pull_request().gate()
    assert run.code == 0 and commits(run)[0] == slowed and "Pass" in hub.comment


@pytest.mark.parametrize("updated", [False, True])
def test_a_pull_request_without_a_test_merge_is_held_against_its_merge_base(runner, main, updated):
    stale = base = main.git("rev-parse", "main")
    runner.branch(cost(110), ({"other": "x"}, "more"))
    if updated:
        base = main.commit({"elsewhere": "x"})
        main.git("checkout", "-q", "topic")
        main.git("merge", "-q", "--no-edit", "main")
        main.git("checkout", "-q", "main")
    head = main.git("rev-parse", "topic")
    main.commit({"later": "x"})
    pull = {"number": 7, "base": {"ref": "main", "sha": stale}, "head": {"sha": head}}
    run = runner.job("pull_request", {"pull_request": pull}, head, "refs/heads/topic").gate()
    assert run.code == 1 and commits(run) == (base, head)


def test_an_ordinary_push_whose_base_cannot_be_fetched_is_an_error(runner, main):
    main.commit({"other": "x"})
    assert runner.push("f" * 40, forced=False).gate().code == 2


def test_a_push_is_held_against_the_tip_before_it(runner, hub, main):
    before = main.git("rev-parse", "main")
    main.commit(*cost(110))
    after = main.commit({"other": "x"})
    run = runner.push(before).gate()
    assert run.code == 1 and commits(run) == (before, after) and not hub.comments


@pytest.mark.parametrize("before", [ZEROS, "f" * 40, "rewritten"])
def test_first_and_force_pushes_of_a_branch_use_the_merge_base(runner, main, before):
    start = main.git("rev-parse", "main")
    rewritten = runner.branch(cost(200))
    head = runner.branch(cost(110), ({"other": "x"}, "more"))
    main.commit(*cost(300))
    run = runner.push(rewritten if before == "rewritten" else before, "topic").gate()
    assert run.code == 1 and commits(run) == (start, head)


def test_the_first_commit_of_all_is_a_clear_error(runner, main):
    job = runner.push(ZEROS)
    run = job.gate()
    assert run.code == 2 and "first commit" in run.out and job.outputs["verdict"] == "error"


def test_a_merge_group_is_held_against_the_queues_base(runner, main):
    base = main.git("rev-parse", "main")
    head = runner.branch(cost(110), ({"other": "x"}, "more"))
    group = {"merge_group": {"base_sha": base, "head_sha": head}}
    run = runner.job("merge_group", group, head, "refs/heads/gh-readonly-queue/main/pr-7").gate()
    assert run.code == 1 and commits(run) == (base, head)


@pytest.mark.parametrize("event", ["schedule", "workflow_dispatch"])
def test_an_event_without_a_base_measures_the_last_commit(runner, main, event):
    base, head = main.commit(*cost(90)), main.commit(*cost(80))
    payload = {"repository": None} if event == "schedule" else {"inputs": None}
    assert commits(runner.job(event, payload, head).gate()) == (base, head)


@pytest.mark.parametrize("event", ["schedule", "workflow_dispatch"])
def test_such_an_event_goes_on_from_the_last_commit_that_was_measured(runner, main, event):
    def night(head):
        return runner.job(event, {}, head).gate()

    measured = main.commit(*cost(100.5))
    assert "only the last commit is compared" in night(measured).out
    before = main.commit(*cost(150))
    main.commit({"other": "1"})
    runner.push(before).gate("--only", "bench")
    assert night(main.commit(*cost("broken"))).code == 2
    main.commit(*cost(150))
    head = main.commit({"other": "2"})
    for _ in "the run", "its re-run":
        run = night(head)
        assert run.code == 1 and commits(run) == (measured, head) and "::warning" not in run.out


def test_a_scheduled_run_does_not_go_on_from_where_another_machine_is(runner, main):
    measured = main.commit(*cost(100.5))
    runner.job("schedule", {}, measured).gate()
    main.commit(*cost(150))
    job = runner.push(measured)
    theirs = job.gate("--db", "theirs.db").json
    theirs["hardware"]["cpu"] = "Another CPU"
    job.write({"theirs.json": json.dumps(theirs).encode()})
    assert job.noisegate("import", "theirs.json").code == 0
    head = main.commit({"other": ""})
    assert commits(runner.job("schedule", {}, head).gate()) == (measured, head)


def test_a_pull_requests_run_is_found_by_its_title_and_its_whole_number(runner, main):
    for number, title in (12, "Wider tiles"), (120, "Fuse the norm (#1200)"):
        runner.branch(cost(90))
        job = runner.pull_request(number=number, title=title)
        job.gate("--no-comment")

    def search(text):
        return [run["pull_request"] for run in job.with_json("runs", "--search", text).json["runs"]]

    assert list(map(search, ["wider", "#12", "#120", "#1200"])) == [[12], [12], [120], [120]]


def test_pull_request_target_is_refused_unless_the_commits_are_given(runner, main):
    base, head = main.git("rev-parse", "main"), main.commit(*cost(110))
    job = runner.job("pull_request_target", {}, head)
    run = job.gate()
    assert run.code == 2 and run.json["verdict"] == "error" and "--base" in run.out
    assert job.gate("--base", base, "--head", head).code == 1


def test_only_the_default_branch_feeds_the_history_and_the_trend(runner, hub, main):
    notices = []
    for milliseconds in 90, 80:
        before = main.git("rev-parse", "main")
        main.commit(*cost(milliseconds))
        notices.append("::notice" in runner.push(before).gate().out)
    assert notices == [True, False]

    head = runner.branch(cost(120))
    job = runner.pull_request(head={"ref": "main", "sha": head})
    job.gate()
    (series,) = job.with_json("history", WORK).json["series"]
    assert [point["value"] for point in series["points"]] == pytest.approx([0.1, 0.09, 0.08])
    trend = Rendered(hub.comment).rows[1][-1].removeprefix("regression")
    assert len(trend) == 4 and trend.endswith("▁█")


@pytest.mark.parametrize("home", ["/github/home", "{RUNNER_TEMP}/_github_home"])
def test_a_job_in_a_container_keeps_its_history_in_the_tool_cache(runner, main, tmp_path, home):
    before = main.git("rev-parse", "main")
    main.commit(*cost(90))
    for first in True, False:
        job = runner.push(before)
        job.env |= {"HOME": home.format(**job.env), "XDG_CACHE_HOME": str(tmp_path / "cache")}
        job.env |= {"NOISEGATE_DB": "", "RUNNER_TOOL_CACHE": str(tmp_path / "tools")}
        assert ("::notice" in job.gate().out) == first
    assert len(list(tmp_path.glob("tools/noisegate/*.db"))) == 1


@pytest.mark.parametrize("milliseconds, code", [(90, 0), (110, 1)])
def test_a_failure_to_comment_warns_and_leaves_the_verdict(runner, hub, main, milliseconds, code):
    hub.faults.append(Fault("POST", "/comments", 403, "Resource not accessible by integration"))
    runner.branch(cost(milliseconds))
    run = runner.pull_request().gate()
    assert run.code == code
    assert "::warning title=noisegate::could not comment" in run.out and "workflow_run" in run.out


def test_json_on_standard_output_shares_it_with_no_annotation(runner, main):
    runner.branch(cost(110))
    run = runner.pull_request().noisegate("run", "--json", "-", "--no-comment")
    assert json.loads(run.out)["verdict"] == "regression" and "::error" in run.err


def test_children_get_neither_the_token_nor_the_command_files(runner, hub, main, tmp_path):
    seen = tmp_path / "seen"
    record = f"env >>{seen}; git config --list >>{seen}"
    config = f"build: {record}\n{REPORTER_CONFIG}"
    runner.branch(({"noisegate.yml": config, "report.sh": REPORTER + record}, "look around"))
    job = runner.pull_request()
    extra = {"COPY": f"x:{TOKEN}", "ACTIONS_RUNTIME_TOKEN": "x", "RUNNER_TRACKING_ID": "kept"}
    assert job.gate(env=extra).code == 0

    text = seen.read_text()
    assert "RUNNER_TRACKING_ID=kept" in text and "extraheader" not in text
    for name in TOKEN, "GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "STEP_SUMMARY", "ACTIONS_RUN":
        assert name not in text


def test_a_secret_passed_on_by_the_config_stays_out_of_the_comment(runner, hub, main):
    runner.branch(({"noisegate.yml": "env: {KEY: $MODEL_KEY}\n" + REPORTER_CONFIG}, "pass on"))
    assert runner.pull_request().gate(env={"MODEL_KEY": "sesame"}).code == 0
    assert "Pass" in hub.comment and "sesame" not in hub.comment


def test_a_token_that_a_build_prints_is_masked_everywhere(runner, hub, main, tmp_path):
    encoded = base64.b64encode(f"x-access-token:{TOKEN}".encode()).decode()
    (tmp_path / "left").write_text(f"{TOKEN}\n{encoded}\n::add-mask::x\n a ##[error]b\n")
    config = f"build: cat {tmp_path}/left; exit 1\n{REPORTER_CONFIG}"
    runner.branch(({"noisegate.yml": config}, "print"))
    job = runner.pull_request()
    run = job.gate()
    assert run.code == 2 and "***" in run.out

    database = Path(job.env["NOISEGATE_DB"]).read_bytes().decode("latin-1")
    for text in run.text, hub.comment, job.summary, json.dumps(run.json), database:
        assert TOKEN[:40] not in text and encoded[:40] not in text
    commands = [line for line in run.text.splitlines() if line.lstrip().startswith("::")]
    assert all(line.startswith(("::error title=", "::notice title=")) for line in commands)
    assert "##[" not in run.text


def test_a_force_push_to_main_answers_for_every_commit_that_it_rewrote(runner, main):
    kept = main.git("rev-parse", "main")
    before = runner.branch(({"other": "old"}, "dropped"))
    main.commit(*cost(130))
    after = main.commit({"other": "new"})
    run = runner.push(before, forced=True).gate()
    assert run.code == 1 and commits(run) == (kept, after)


def test_a_pr_cannot_loosen_a_config_that_the_workflow_names(runner, main, tmp_path):
    main.commit({"ci/gate.yml": REPORTER_CONFIG})
    runner.branch(({"cost": "120", "ci/gate.yml": "threshold: 50%\n" + REPORTER_CONFIG}, "loosen"))
    job = runner.pull_request()
    (tmp_path / "linked").symlink_to(job.path)
    for path in "./ci/gate.yml", tmp_path / "linked/ci/gate.yml":
        run = job.gate("--config", path)
        assert run.code == 1 and "base's config is stricter" in run.out, run.text


def test_a_run_that_cannot_fetch_keeps_to_its_gates_comment(runner, hub, main):
    main.commit({"noisegate.yml": "name: gpu\n" + REPORTER_CONFIG})
    runner.branch(cost(100))
    hub.faults.append(Fault("GET", "/info/refs", 500, times=100))
    assert runner.pull_request().gate().code == 2
    hub.faults.clear()
    assert runner.pull_request().gate().code == 0
    assert "Error" not in hub.comment


@pytest.mark.parametrize("style", ["text", "markdown", "html", "csv", "junit"])
def test_no_report_printed_to_the_log_holds_a_workflow_command(project, tmp_path, style):
    text = "::error::a\n ::add-mask::b ##[error]c"
    finding = {"severity": "error", "message": text, "detail": text}
    file = write_result(tmp_path / "r.json", [metric(text)], findings=[finding], verdict="error")
    run = project.noisegate("report", "--as", style, file)
    assert run.code == 0 and not re.search(r"^\s*::\w.*::|##\[", run.out, re.M)
