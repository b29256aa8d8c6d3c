import csv
import io
import json
import re

import pytest
from conftest import REPORTER_CONFIG, ROOT, SHARED, needs_shared
from histories import (
    HEADER, START, ask, commit, csv_text, iso, metric, result, revision, sql, store, store_csv,
    values,
)
from pytest import approx


def run_of(index, before, after, **more):
    return result(index, [metric(before, after)], **more)


def of(name, branch="main"):
    return {"project": name, "branch": branch, "default_branch": branch}


def found(project, *options):
    return [(c["kind"], c["commit"], c["change"]) for c in ask(project, "changes", *options)]


def test_real_runs_make_a_series_that_a_skipped_commit_does_not_break(project):
    commits = [project.commit_reporter(100)]
    for files in {"cost": "110"}, {"README.md": "words"}, {"cost": "121"}:
        commits.append(project.commit(files))
        project.gate()
    (series,) = ask(project, "history", "bench/work:value")
    assert [point["commit"] for point in series["points"]] == commits
    assert values(series) == approx([0.1, 0.11, 0.11, 0.121])
    assert found(project, "work") == [("step", commits[i], approx(0.1)) for i in (1, 3)]


def test_a_run_on_the_default_branch_says_which_commits_were_never_compared(project):
    project.commit_reporter(100)
    for cost in 100.1, 100.2:
        measured = project.commit({"cost": str(cost)})
        assert "never compared" not in project.gate().err
    project.commit({"cost": "150"})
    project.commit({"other": ""})
    assert f"`--base {measured[:12]}`" in project.gate().err
    assert project.gate("--base", measured).code == 1


def test_a_stored_run_is_shown_again_as_it_was(project):
    project.commit_reporter(100)
    project.commit({"cost": "110"})
    gate = project.gate("--note", "Größere Kacheln")
    (listed,) = ask(project, "runs", "--search", "GRÖSSERE")
    assert (listed["id"], listed["regressions"]) == (gate.json["id"], 1)
    assert ask(project, "runs", "--search", "something else") == []
    again = project.with_json("runs", listed["id"][:13])
    assert (again.code, again.json, again.out) == (0, gate.json, gate.out)


def test_the_history_follows_an_alias(project):
    project.commit_reporter(100)
    project.commit({"cost": "101"})
    project.gate()
    renamed = REPORTER_CONFIG.replace("name: bench", "name: fresh") + "aliases: {bench: fresh}\n"
    project.commit({"noisegate.yml": renamed, "cost": "102"})
    project.gate()
    (series,) = ask(project, "history", "*work*")
    assert (series["id"], values(series)) == ("fresh/work:value", approx([0.1, 0.101, 0.102]))


def test_aliases_chain_and_reach_runs_that_arrive_late(project):
    store(project, result(3, [metric(3, 4, "c:wall")], aliases={"b": "c"}))
    store(project, result(2, [metric(2, 3, "b:wall")], aliases={"a": "b"}))
    store(project, result(1, [metric(1, 2, "a:wall")]))
    (series,) = ask(project, "history")
    assert (series["id"], values(series)) == ("c:wall", [1, 2, 3, 4])


def test_parents_order_commits_whatever_their_clocks_say(project):
    def backwards(index):
        return revision(index, time=iso(START - index))

    for i in 3, 1, 4, 2:
        store(project, run_of(i, i, i + 1, base=backwards(i - 1), head=backwards(i)))
    (series,) = ask(project, "history")
    assert values(series) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize("source", ["runs", "harness", "csv"])
def test_the_clone_orders_commits_of_one_second_when_only_some_are_measured(project, source):
    project.env["GIT_COMMITTER_DATE"] = iso(START)
    commits = [project.commit_reporter(100 + n) for n in range(9)]
    for n in 4, 8, 1:
        if source == "runs":
            project.gate("--base", commits[n - 1], "--head", commits[n])
        elif source == "csv":
            store_csv(project, f"{HEADER}\n{commits[n]},{START},work:value,1,s\n")
        else:
            project.write({"out": json.dumps([{"name": "work", "value": n, "unit": "s"}])})
            project.noisegate("import", "--format", "json", "--commit", commits[n], "out")
    (series,) = ask(project, "history", "*work:value")
    order = [commits.index(point["commit"]) for point in series["points"]]
    assert order == ([0, 1, 3, 4, 7, 8] if source == "runs" else [1, 4, 8])


def test_projects_have_series_aliases_and_default_branches_of_their_own(project):
    store(
        project,
        run_of(1, 1, 1, origin=of("us/app", "trunk")),
        run_of(1, 5, 5, origin=of("them/app2"), aliases={"bench": "renamed"}),
        run_of(2, 1, 1, origin=of("git@example.invalid:Us/app.git", "trunk")),
        run_of(3, 1, 1, origin=of("https://example.invalid/us/app/", "trunk")),
    )
    assert [(s["project"], s["id"], values(s)) for s in ask(project, "history")] == [
        ("us/app", "bench:wall", [1] * 4), ("them/app2", "renamed:wall", [5, 5])
    ]
    assert [s["project"] for s in ask(project, "history", "--branch", "trunk")] == ["us/app"]
    assert [s["project"] for s in ask(project, "history", "--project", "app")] == ["us/app"]
    assert len(ask(project, "runs", "--project", "them/app2")) == 1
    assert "project them/app2" in project.noisegate("history").out
    assert sql(project, "SELECT count(*) FROM points WHERE project = 'us/app'") == [(4,)]


def test_a_clone_without_an_origin_keeps_its_series_when_it_moves_or_gets_one(project):
    places = {1: "/old/app", 2: "/new/app", 3: "us/app", 9: "/other/app"}
    store(project, *(run_of(i, i, i + 1, origin=of(name)) for i, name in places.items()))
    assert [(s["project"], values(s)) for s in ask(project, "history")] == [
        ("us/app", [1, 2, 3, 4]), ("/other/app", [9, 10])
    ]


def test_since_and_until_take_a_tag_or_a_commit(project):
    project.env["GIT_COMMITTER_DATE"] = iso(START)
    commits = [project.commit({"n": str(n)}) for n in range(8)]

    def side(n):
        return {"commit": commits[n], "parents": commits[n - 1:n], "time": iso(START)}

    for n in 1, 2, 3, 6, 7:
        store(project, run_of(n, 2 ** (n - 1), 2 ** n, base=side(n - 1), head=side(n)))
    project.git("tag", "-a", "-m", "Release", "v1", commits[2])
    project.git("tag", "unmeasured", commits[4])

    def shown(*options):
        (series,) = ask(project, "history", *options)
        return [commits.index(point["commit"]) for point in series["points"]]

    assert shown("--since", "v1", "--until", commits[5][:12]) == [2, 3, 5]
    assert shown("--until", "unmeasured") == [0, 1, 2, 3]
    assert shown("--since", "unmeasured", "--until", "HEAD~1") == [5, 6]
    window = "--since", "v1", "--until", commits[3]
    assert [change[1] for change in found(project, *window)] == [commits[3]]
    assert [run["head"] for run in ask(project, "runs", *window)] == [commits[3], commits[2]]
    refused = project.noisegate("changes", "--since", "v9")
    assert refused.code == 2 and "unknown revision `v9`" in refused.err


def test_a_commit_measured_twice_is_one_point_from_the_newer_run(project):
    older, newer = run_of(1, 1, 5), run_of(1, 1, 2)
    store(project, newer, older)
    (series,) = ask(project, "history")
    assert values(series) == [1, 2]
    assert sql(project, "SELECT value FROM points ORDER BY position") == [(1,), (2,)]


@pytest.mark.parametrize(
    "more",
    [
        {"origin": {"branch": "main", "default_branch": "main", "pull_request": 7}},
        {"origin": {"branch": "main", "default_branch": "main", "event": "merge_group"}},
        {"origin": {"branch": "topic", "default_branch": "main"}},
        {"origin": {"default_branch": "main"}},
        {"head": revision(2, dirty=True)},
        {"kind": "calibrate"},
        {"verdict": "invalid", "findings": [{"severity": "invalid", "message": "stale"}]},
    ],
)
def test_only_sound_runs_of_the_default_branch_make_the_trend(project, more):
    store(project, run_of(1, 1, 2), run_of(2, 2, 9, **more))
    (series,) = ask(project, "history")
    assert values(series) == [1, 2]
    assert len(ask(project, "runs")) == 2


def test_machines_timers_and_gates_never_mix(project):
    store(
        project,
        run_of(1, 1, 1),
        run_of(1, 2, 2, hardware={"cpu": "Test CPU", "gpus": [{"model": "H100"}]}),
        result(1, [metric(3, 3, timer="cupti")]),
        run_of(1, 4, 4, gate="debug"),
    )
    assert sorted(values(series) for series in ask(project, "history")) == [
        [n, n] for n in (1, 2, 3, 4)
    ]
    assert [values(series) for series in ask(project, "history", "--machine", "h100")] == [[2, 2]]


def test_filters_choose_the_branch_and_the_dates(project):
    topic = {"branch": "topic", "default_branch": "main"}
    store(project, *(run_of(i, i, i + 1) for i in range(1, 5)), run_of(5, 5, 9, origin=topic))
    assert values(*ask(project, "history", "--branch", "topic")) == [5, 9]
    assert values(*ask(project, "history", "--branch", "main")) == [1, 2, 3, 4, 5]
    days = "--since", "2023-11-15", "--until", "2023-11-17"
    assert values(*ask(project, "history", *days)) == [2, 3, 4]
    refused = project.noisegate("history", "--since", "01/02/2024")
    assert refused.code == 2 and "--since: expected a date" in refused.err


def slower_machine(project, count, at):
    def run(i):
        level, kernel = (1.2, "6.8") if i >= at else (1, "6.1")
        return run_of(i, level, level, hardware={"cpu": "Test CPU", "kernel": kernel})

    store(project, *map(run, range(1, count)))


@pytest.mark.parametrize("count, at", [(4, 3), (20, 10), (20, 18)])
def test_a_jump_between_two_readings_of_a_commit_is_the_machines(project, count, at):
    slower_machine(project, count, at)
    (series,) = ask(project, "history")
    assert values(series, "chained") == [1] * count
    (event,) = series["events"]
    assert event == {"commit": commit(at), "what": "kernel", "from": "6.1", "to": "6.8"}
    assert found(project) == [("machine", commit(at), approx(0.2))]
    shown = project.noisegate("changes", "--fail")
    assert shown.code == 0 and "kernel 6.1 → 6.8" in shown.out


def test_measuring_an_old_commit_again_does_not_hide_the_machines_jump(project):
    levels = [1] * 5 + [1.06] * 8
    speeds = [1.2 if i == 3 or i >= 9 else 1 + i % 3 / 1000 for i in range(13)]
    store(project, *(run_of(i, levels[i - 1] * speeds[i], levels[i] * speeds[i])
                     for i in range(1, 13)))
    assert [change[:2] for change in found(project)] == [
        ("step", commit(5)), ("machine", commit(9))
    ]


def test_the_chain_crosses_a_skipped_commit_but_not_an_unmeasured_one(project):
    store(project, run_of(1, 1, 1), run_of(3, 2, 2))
    assert values(*ask(project, "history"), "chained") == [1, 1, 2, 2]
    empty_shard = {"verdict": "identical", "skipped": True}
    store(project, result(2, [], **empty_shard))
    assert values(*ask(project, "history"), "chained") == [1, 1, 2, 2]
    store(project, result(2, [], **empty_shard, artifacts={"status": "identical"}))
    assert values(*ask(project, "history"), "chained") == [1, 1, 1, 1]


def test_the_chain_adds_up_the_changes_that_do_not_lean(project):
    store(project, *(result(i, [metric(1, 1, change=-0.004, unbiased=0)]) for i in range(1, 40)))
    (series,) = ask(project, "history")
    assert values(series, "chained") == [1] * 40 and series["points"][1]["change"] == -0.004
    assert found(project) == []


@pytest.mark.parametrize("head, base", [(12, 0), (8, 12)], ids=["an old release", "a later commit"])
def test_a_comparison_with_a_far_commit_does_not_displace_that_with_the_parent(project, head, base):
    store(project, *(run_of(i, 1, 1) for i in range(1, 13)))
    store(project, run_of(head, 1.2, 1.3, base=revision(base), time=iso(START + 99 * 86400)))
    point = ask(project, "history")[0]["points"][head]
    assert (point["base_commit"], point["change"]) == (commit(head - 1), 0)
    assert sql(project, "SELECT value FROM points WHERE commit_id = ?", commit(head)) == [(1,)]
    assert project.noisegate("changes", "--fail").code == 0


def test_drift_under_the_threshold_is_found(project):
    level = [1.005 ** min(max(i - 10, 0), 30) for i in range(50)]
    store(project, *(run_of(i, level[i - 1], level[i]) for i in range(1, 50)))
    (drift,) = ask(project, "changes")
    assert (drift["kind"], drift["change"]) == ("drift", approx(0.16, abs=0.01))
    assert drift["commit"] in (commit(11), commit(12))


def test_a_regression_that_the_next_commit_reverts_is_no_change(project):
    level = [1, 1, 1, 1.3, 1, 1, 1]
    store(project, *(run_of(i, level[i - 1], level[i]) for i in range(1, 7)))
    assert found(project) == []


def test_a_regression_that_the_second_reading_of_the_commit_refutes_is_no_change(project):
    store(project, *(run_of(i, 1, 1.3 if i == 3 else 1) for i in range(1, 7)))
    assert found(project) == []


def test_a_step_after_unmeasured_commits_names_them_too(project):
    store(project, result(1, [metric(1, 1)]), result(2, [metric(1, 2)]))
    assert "not measured" not in project.noisegate("changes").out
    store(project, result(5, [metric(2, 3)], base=revision(2)))
    remark = f"or a commit since {commit(2)[:12]} that was not measured"
    assert remark in project.noisegate("changes").out


def test_a_faster_machine_does_not_hide_slower_code(project):
    store(project, *(run_of(i, 1 / 1.1 if i == 6 else 1, 1) for i in range(1, 12)))
    assert ("step", commit(6), approx(0.1)) in found(project)


def test_a_step_from_zero_has_levels_but_no_ratio(project):
    store_csv(project, csv_text([0] * 10 + [3] * 10, unit="allocs"))
    (step,) = ask(project, "changes")
    assert (step["commit"], step["change"], step["before"]) == (commit(10), None, 0)
    assert step["after"] == approx(3)


def test_fail_watches_only_recent_code_that_got_worse(project):
    store_csv(project, csv_text([1] * 10 + [2] * 10, "slower"))
    store_csv(project, csv_text([1] * 10 + [2] * 10, "faster", "tokens/s"))
    store(project, result(1, [metric(1, 2, "meant:wall", verdict="accepted")]))

    def status(*options):
        return project.noisegate("changes", *options).code

    assert (status(), status("--fail"), status("--fail", "faster", "meant")) == (0, 1, 0)
    assert status("--fail", "--since", iso(START + 10 * 86400)) == 1
    assert status("--fail", "--since", iso(START + 11 * 86400)) == 0
    assert status("--fail", "misspelt") == 2
    assert [run["accepted"] for run in ask(project, "runs", "--verdict", "accepted")] == [1]


def test_fail_passes_a_regression_that_was_undone_and_a_count_of_no_direction(project):
    store_csv(project, csv_text([1] * 10 + [1.16] * 10 + [1] * 20, "undone"))
    store_csv(project, csv_text([1] * 10 + [2] * 10, "fills", "fills"))
    shown = project.noisegate("changes", "--fail")
    assert shown.code == 0 and "0 made the code worse" in shown.out
    assert [(c["outcome"], c["fixed_commit"]) for c in ask(project, "changes")] == [
        ("moved", None), ("fixed", commit(20)), ("better", None)
    ]
    assert project.noisegate("changes", "--fail", "--until", commit(19)).code == 1


def test_a_faster_machine_does_not_fix_a_regression(project):
    store(project, *(run_of(i, 1.1 if 5 < i < 12 else 1, 1.1 if 5 <= i < 12 else 1)
                     for i in range(1, 20)))
    assert [(c["kind"], c["fails"]) for c in ask(project, "changes")] == [
        ("step", True), ("machine", False)
    ]


def outcomes(project, *options):
    return [(c["kind"], c["outcome"]) for c in ask(project, "changes", *options)]


def test_two_close_steps_of_the_code_are_not_the_machines(project):
    level = [100] * 20 + [125] * 5 + [121.25] * 16
    store(project, *(run_of(i, level[i - 1], level[i]) for i in range(1, 41)))
    assert found(project) == [
        ("step", commit(20), approx(0.25)), ("step", commit(25), approx(-0.03))
    ]


def test_a_spike_after_a_gain_does_not_make_it_the_machines(project):
    level, spike = [1] * 20 + [0.8] * 20, [1.25 if i == 21 else 1 for i in range(40)]
    store(project, *(run_of(i, level[i - 1] * spike[i], level[i] * spike[i]) for i in range(1, 40)))
    assert found(project) == [("step", commit(20), approx(-0.2))]


@pytest.mark.parametrize("driver", ["570", "580"])
def test_a_gain_among_unmeasured_commits_does_not_fix_a_regression(project, driver):
    def gpu(version):
        return {"cpu": "Test CPU", "gpus": [{"model": "H100", "driver": version}]}

    store(project, *(run_of(i, 1.2 if i > 8 else 1, 1.2 if i >= 8 else 1, hardware=gpu("570"))
                     for i in range(1, 18)))
    store(project, *(run_of(i, 1, 1, hardware=gpu(driver)) for i in range(25, 35)))
    assert outcomes(project) == [("step", "worse"), ("step", "better")]
    assert project.noisegate("changes", "--fail").code == 1


@pytest.mark.parametrize("kernel, outcome", [("6.1", "fixed"), ("6.8", "worse")])
def test_where_no_run_links_either_a_gain_is_a_fix_unless_the_machine_changed(
    project, kernel, outcome
):
    for night, level in enumerate([1, 1.2, 1]):
        hardware = {"cpu": "Test CPU", "kernel": kernel if night == 2 else "6.1"}
        store(project, *(run_of(20 * night + 4 * i + 1, level, level, hardware=hardware)
                         for i in range(5)))
    assert outcomes(project) == [("step", outcome), ("step", "better")]


@pytest.mark.parametrize("ending", [[0] * 7, [0] * 7 + [13] * 7, [-1] * 7])
def test_times_of_zero_are_failed_runs_and_fix_nothing(project, ending):
    store_csv(project, csv_text([0] + [10] * 19 + [13] * 20 + ending))
    assert found(project) == [("step", commit(20), approx(0.3))]
    assert project.noisegate("changes", "--fail").code == 1


def test_a_gate_that_read_a_time_of_zero_fixes_nothing(project):
    level = [1] * 5 + [1.3] * 5 + [0] * 5 + [1.3]
    store(project, *(run_of(i, level[i - 1], level[i]) for i in range(1, 16)))
    assert outcomes(project) == outcomes(project, "--until", commit(14)) == [("step", "worse")]


@pytest.mark.parametrize("length", [1, 2])
def test_a_jump_in_the_last_commits_is_shown_and_fails_nothing(project, length):
    store_csv(project, csv_text([1 + i % 3 / 100 for i in range(30)] + [1.515] * length))
    run = project.with_json("changes", "--fail")
    assert run.code == 0 and "1 jumped, not yet confirmed" in run.out and not run.json["changes"]
    assert [(j["commit"], j["change"]) for j in run.json["jumps"]] == [(commit(30), approx(0.5))]


def test_a_benchmarks_second_speed_is_no_jump(project):
    store_csv(project, csv_text([1.5 if i % 4 == 2 else 1 for i in range(31)]))
    assert project.noisegate("changes").out == "No changes in 1 series\n"


def slower_then_absent(project, **more):
    """`old` gets slower at commit 3, and the run of commit 6 lacks it."""
    kept = metric(1, 1, "kept:wall")
    store(project, *(result(i, [kept, metric(1 + (i > 3), 1 + (i >= 3), "old:wall")])
                     for i in range(1, 6)))
    store(project, result(6, [kept], **more))


def test_a_metric_that_a_whole_run_lacks_is_retired_until_it_is_measured_again(project):
    slower_then_absent(project)
    shown = project.noisegate("changes", "--fail")
    assert shown.code == 0 and "no longer measured" in shown.out
    assert [series["retired"] for series in ask(project, "history")] == [False, True]
    assert project.noisegate("changes", "--fail", "--until", commit(5)).code == 1
    store(project, result(7, [metric(2, 2, "old:wall")], repeat="noisegate run --only old"))
    assert project.noisegate("changes", "--fail").code == 1


@pytest.mark.parametrize(
    "more",
    [
        {"repeat": "noisegate run --only kept --seed 1"},
        {"verdict": "error", "findings": [{"severity": "error", "message": "old crashed"}]},
        {"hardware": {"cpu": "Another CPU"}},
        {"gate": "other"},
        {"origin": {"branch": "topic", "default_branch": "main"}},
    ],
    ids=lambda more: next(iter(more)),
)
def test_a_run_that_could_not_have_measured_a_metric_does_not_retire_it(project, more):
    slower_then_absent(project, **more)
    assert project.noisegate("changes", "--fail").code == 1


@pytest.mark.parametrize(
    "every, missing, retired", [(1, 2, False), (1, 3, True), (5, 8, False), (5, 9, True)]
)
def test_an_imported_metric_is_retired_once_it_is_long_overdue(project, every, missing, retired):
    header, *rows = csv_text([1] * 21, "rare").splitlines(keepends=True)
    store_csv(project, header + "".join(rows[::every]))
    store_csv(project, csv_text([1] * (21 + missing), "usual"))
    assert [series["retired"] for series in ask(project, "history")] == [retired, False]


def test_forget_drops_a_series_and_leaves_its_runs(project):
    slower_then_absent(project)
    assert project.noisegate("forget", "old", "--dry-run").out.startswith("Would forget 10 values")
    assert project.noisegate("forget", "old", "--machine", "other").code == 2
    assert project.noisegate("forget", "old", "o*").out == "Forgot 10 values of 1 series\n"
    assert [series["id"] for series in ask(project, "history")] == ["kept:wall"]
    assert [run["metrics"] for run in ask(project, "runs")] == [1] + [2] * 5
    for arguments in ["old"], [], ["kept", "--commit", commit(99)], ["kept", "--commit", "7d"]:
        assert project.noisegate("forget", *arguments).code == 2
    assert len(values(*ask(project, "history"))) == 7


def test_forget_drops_one_commits_values_which_retires_nothing(project):
    commits = [project.commit_reporter(100)]
    for cost in 150, 151:
        commits.append(project.commit({"cost": str(cost)}))
        project.gate()
    project.commit({"cost": "152"})
    assert "no one commit" in project.noisegate("forget", "*", "--commit", "HEAD").err
    assert project.noisegate("forget", "*", "--commit", "HEAD~").code == 0
    (series,) = ask(project, "history", "work")
    assert [point["commit"] for point in series["points"]] == commits[:2]
    assert project.noisegate("changes", "work", "--fail").code == 1


def test_the_list_calls_each_run_what_its_report_does(project):
    def failing(message):
        return {"verdict": "error", "findings": [{"severity": "error", "message": message}]}

    runs = {
        "pass": run_of(1, 1, 1),
        "nothing compared": result(2, [metric(None, 1, verdict="new")]),
        "measured": result(3, [metric(1, 2, gated=False)], measure_only=True),
        "pass, with uncommitted work": run_of(4, 1, 1, head=revision(4, dirty=True)),
        "cancelled": result(5, [], **failing("cancelled by SIGINT")),
        "error": result(6, [], **failing("`make` exited with status 2")),
        "accepted": result(7, [metric(1, 2, verdict="accepted")]),
    }
    store(project, *runs.values())
    assert [run["label"] for run in ask(project, "runs")] == list(runs)[::-1]
    assert "  nothing compared  " in project.noisegate("runs").out


def test_a_row_that_is_timed_only_once_makes_no_series(project):
    once = metric(9, 1, "artifacts:build_time", gated=False) | {"pairs": 1, "samples": {}}
    store(project, result(1, [metric(1, 1), once]))
    assert [series["id"] for series in ask(project, "history")] == ["bench:wall"]


@needs_shared
@pytest.mark.parametrize(
    "name, steps",
    [("firefox-runs1", [111]), ("firefox-runs3", [24, 98]), ("firefox-runs5", []),
     ("tigerbeetle", [15, 71])],
)
def test_published_histories_have_the_steps_that_their_projects_report(project, name, steps):
    assert project.noisegate("import", SHARED / "histories" / f"{name}.csv").code == 0
    indices = [int(at, 16) - 1 for kind, at, _ in found(project) if kind == "step"]
    if name == "tigerbeetle":
        assert indices[0] == 15 and 71 in indices
    else:
        assert indices == steps and len(found(project)) == len(steps)


def test_the_terminal_shows_a_sparkline_and_keeps_names_inert(project):
    store_csv(project, csv_text([1, 1, 2, 2], "##[error]x"))
    out = project.noisegate("history").out
    assert "▁▁██" in out and "+100" in out and "##[" not in out


def test_csv_output_imports_as_the_same_history(project, tmp_path):
    store(project, *(result(i, [metric(i, i + 0.1, 'a,"b":wall', timer="t")], origin=of("us/app"))
                     for i in (1, 2)))
    exported = project.noisegate("history", "--csv", "-").out
    assert [row["value"] for row in csv.DictReader(io.StringIO(exported))] == ["1", "1.1", "2.1"]
    assert store_csv(project, exported, "--db", tmp_path / "copy.db").code == 0
    (original,), (copy,) = (ask(project, "history", *db) for db in ([], ["--db", "../copy.db"]))
    assert values(copy) == values(original)
    assert {**copy, "points": None} == {**original, "points": None}


def test_one_metrics_points_are_found_by_index(project):
    store_csv(project, csv_text([1]))
    plan = sql(project, "EXPLAIN QUERY PLAN SELECT * FROM points WHERE metric = 'm'")
    steps = [step[-1].split(" USING")[0] for step in plan]
    assert "SEARCH series" in steps and "SEARCH reading" in steps


def test_the_documented_views_and_queries_work(project):
    project.commit_reporter(100, "artifacts: [cost]\nbuild: 'true'\n" + REPORTER_CONFIG)
    project.commit({"cost": "110"})
    project.gate()
    page = (ROOT / "docs" / "sql.md").read_text()
    views = re.findall(r"^\| `(\w+)` \|.*\| (`.*`) \|$", page, re.M)
    assert sorted((name,) for name, _ in views) == sql(
        project, "SELECT name FROM sqlite_schema WHERE type = 'view' ORDER BY name"
    )
    for name, columns in views:
        actual = sql(project, "SELECT name FROM pragma_table_info(?)", name)
        assert columns == " ".join(f"`{column}`" for (column,) in actual)

    queries = re.findall(r"```sql\n(.*?)```", page, re.S)
    assert len(queries) >= 5
    for query in queries:
        query = query.replace("decode:wall", "bench/work:value")
        query = query.replace("$__from", "0").replace("$__to", "9e12")
        assert sql(project, query, *["bench/work:value"] * (":metric" in query)), query

    stored = sql(project, "SELECT base, head, first FROM samples WHERE metric = 'bench/work:value'")
    written = json.loads(project.result_file.read_text())["metrics"]
    (samples,) = [m["samples"] for m in written if m["id"] == "bench/work:value"]
    assert stored == list(zip(samples["base"], samples["head"], samples["first"]))


@pytest.mark.parametrize("name", ["@scope/parse:time", "-O2:wall", "'tis:wall"])
def test_a_name_that_csv_guards_from_spreadsheets_imports_as_it_was(project, name):
    store(project, result(1, [metric(1, 1, name)]))
    exported = project.noisegate("history", "--csv", "-").out
    assert store_csv(project, exported, "--db", "copy.db").code == 0
    assert [series["id"] for series in ask(project, "history", "--db", "copy.db")] == [name]
