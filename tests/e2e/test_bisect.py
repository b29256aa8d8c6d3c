"""bisect and backfill, on histories whose benchmark prints its cost."""

import signal

import pytest
from conftest import REPORTER, REPORTER_CONFIG

METRIC = "bench/work:value"
BUILT_CONFIG = "build: test ! -e broken\n" + REPORTER_CONFIG


def grow(project, costs):
    """One commit for each cost. None makes one that does not build."""
    commits = []
    for cost in costs:
        (project.path / "broken").unlink(missing_ok=True)
        files = {"cost": str(cost)} if cost else {"broken": ""}
        stamp = project.git("rev-parse", "HEAD")
        commits.append(project.commit(files | {"stamp": stamp}, f"cost {cost}"))
    return commits


def history(project, costs):
    return [project.commit_reporter(costs[0], BUILT_CONFIG), *grow(project, costs[1:])]


def bisect(project, good, *options, bad="HEAD"):
    return project.with_json("bisect", good, bad, "--metric", METRIC, *options)


def culprits(run):
    return [[commit["commit"] for commit in c["commits"]] for c in run.json["culprits"]]


def test_names_the_first_bad_commit_and_confirms_it_against_its_parent(project):
    commits = history(project, [100] * 5 + [105] * 4)
    run = bisect(project, commits[0])
    assert (run.code, run.json["commit"]) == (0, commits[5])
    assert f"First bad commit: {commits[5][:12]}" in run.out and "+5.0%" in run.out
    steps = [(step["base"], step["head"]) for step in run.json["steps"]]
    assert (steps[0], steps[-1]) == ((commits[0], commits[8]), (commits[4], commits[5]))
    assert len(steps) == 5
    assert project.git("status", "--porcelain") == ""
    assert project.with_json("history").json["series"] == []


def test_a_wrong_id_is_told_from_a_benchmark_that_the_older_end_lacks(project):
    config = "build: cp cost built\nartifacts: [built]\n" + REPORTER_CONFIG
    first = project.commit({"noisegate.yml": config, "cost": "90"})
    second = project.commit_reporter(100, config)
    project.commit({"cost": "120"})
    for metric, hint in ("value", "give a whole id"), ("bench:work", METRIC):
        run = project.noisegate("bisect", second, "HEAD", "--metric", metric)
        assert run.code == 2 and hint in run.err and "harness" not in run.err, run.text
    run = bisect(project, first)
    assert run.code == 2 and "report.sh" in run.err and "`harness:`" in run.err, run.text


def test_blames_nobody_unless_the_ends_differ(project):
    run = bisect(project, history(project, [100, 120, 101])[0])
    assert (run.code, run.json["commit"], len(run.json["steps"])) == (0, None, 1)
    assert "do not differ by the threshold" in run.out


def test_finds_an_improvement_as_it_does_a_regression(project):
    commits = history(project, [100, 100, 103, 103, 80, 80, 60])
    run = bisect(project, commits[0])
    assert culprits(run) == [[commits[4]], [commits[6]]]
    assert f"First better commit: {commits[4][:12]}" in run.out


def test_steps_over_commits_that_do_not_build(project):
    commits = history(project, [100, 100, None, None, 100, 110, 110])
    run = bisect(project, commits[0])
    assert run.json["commit"] == commits[5]
    assert "untestable" in [step["outcome"] for step in run.json["steps"]]


def test_names_a_range_when_the_culprit_may_be_one_that_does_not_build(project):
    commits = history(project, [100, 100, None, 110, 110])
    run = bisect(project, commits[0])
    assert (run.json["commit"], culprits(run)) == (None, [commits[2:4]])
    assert "could not be measured" in run.out


def test_names_a_range_for_a_slowdown_spread_over_commits(project):
    commits = history(project, [100, 100, 101, 102, 103, 103])
    run = bisect(project, commits[0])
    assert (run.json["commit"], culprits(run)) == (None, [commits[2:5]])


def test_names_each_of_two_culprits(project):
    commits = history(project, [100, 104, 104, 120])
    run = bisect(project, commits[0])
    assert (run.json["commit"], culprits(run)) == (commits[1], [[commits[1]], [commits[3]]])


def test_never_measures_a_commit_that_changes_only_ignored_files(project):
    good = project.commit_reporter()
    project.commit({"README.md": "one"})
    (culprit,) = grow(project, [110])
    project.commit({"README.md": "two"})
    run = bisect(project, good)
    assert run.json["commit"] == culprit
    assert {(step["base"], step["head"]) for step in run.json["steps"]} == {(good, culprit)}
    assert bisect(project, culprit).json["ends"]["outcome"] == "identical"


def test_times_a_change_that_leaves_the_declared_artifacts_identical(project):
    config = "build: cp main.c app; cp lib.c cost\nartifacts: [app]\n" + REPORTER_CONFIG
    project.write({"noisegate.yml": config, "report.sh": REPORTER, "main.c": ""})
    commits = [project.commit({"lib.c": cost}) for cost in ("100", "100 ", "150", "150 ")]
    assert bisect(project, commits[0]).json["commit"] == commits[2]


@pytest.mark.parametrize("unit, costs", [("ops/s", [9, 9, 8, 8]), ("allocs", [0, 0, 3, 3])])
def test_finds_a_fall_in_a_rate_and_a_rise_from_zero(project, unit, costs):
    files = {"noisegate.yml": REPORTER_CONFIG, "report.sh": REPORTER.replace("ms", unit)}
    commits = [project.commit(files | {"cost": str(c), "n": str(n)}) for n, c in enumerate(costs)]
    assert bisect(project, commits[0]).json["commit"] == commits[2]


def test_uses_a_benchmark_that_is_newer_than_the_commits(project):
    commits = [project.commit({"cost": "100"}), *grow(project, [100, 110, 110])]
    project.commit({"noisegate.yml": REPORTER_CONFIG, "report.sh": REPORTER})
    run = bisect(project, commits[0], bad=commits[3])
    assert run.code == 2 and "`harness:`" in run.err

    project.commit({"noisegate.yml": "harness: [report.sh]\n" + REPORTER_CONFIG})
    assert bisect(project, commits[0], bad=commits[3]).json["commit"] == commits[2]


def test_takes_its_benchmarks_from_the_commit_or_the_config_that_is_named(project):
    commits = [project.commit({"cost": "100"}), *grow(project, [100, 110, 110])]
    config = "harness: [report.sh]\n" + REPORTER_CONFIG
    project.git("checkout", "-q", "-b", "tools")
    project.commit({"noisegate.yml": config, "report.sh": REPORTER})
    project.git("checkout", "-q", "main")
    assert bisect(project, commits[0]).code == 2
    assert bisect(project, commits[0], "--benchmarks-from", "tools").json["commit"] == commits[2]

    project.write({"../report.sh": REPORTER})
    outside = REPORTER_CONFIG.replace("./", f"{project.path.parent}/")
    project.write({"../other.yml": outside})
    assert bisect(project, commits[0], "--config", "../other.yml").json["commit"] == commits[2]


def test_looks_inside_a_merge(project):
    good = project.commit_reporter()
    project.git("checkout", "-q", "-b", "topic")
    topic = grow(project, [100, 110, 110])
    project.git("checkout", "-q", "main")
    project.commit({"other": "1"})
    project.git("merge", "-q", "--no-edit", "topic")
    merge = project.git("rev-parse", "HEAD")
    run = bisect(project, good)
    assert (run.json["commit"], run.json["culprits"][0]["merge"]) == (topic[1], merge)
    assert bisect(project, good, "--first-parent").json["commit"] == merge
    assert bisect(project, topic[0]).json["commit"] == topic[1]


def test_refuses_what_it_cannot_search(project):
    good, bad = history(project, [100, 110])
    for arguments, message in [
        ((bad, good, "--metric", METRIC), "not an ancestor"),
        ((good, good, "--metric", METRIC), "the same commit"),
        ((good, "nowhere", "--metric", METRIC), "nowhere"),
        ((good, bad), "a metric"),
        ((good, bad, "--metric", "bench/wrok:value"), METRIC),
    ]:
        run = project.noisegate("bisect", *arguments)
        assert run.code == 2 and message in run.err, run.err


def test_a_signal_ends_the_search(project):
    good = project.commit_reporter(config="build: sleep 60\n" + REPORTER_CONFIG)
    grow(project, [100, 110])
    process = project.start("bisect", good, "HEAD", "--metric", METRIC)
    assert "searching" in process.stderr.readline()
    process.send_signal(signal.SIGINT)
    out, err = process.communicate()
    assert (process.returncode, out) == (2, "") and "step 1" not in err


def stored(project):
    (series,) = project.with_json("history", METRIC).json["series"]
    return [(point["commit"], round(point["value"] * 1000)) for point in series["points"]]


def test_backfill_stores_each_commit_once_and_bridges_a_broken_one(project):
    commits = history(project, [100, 101, None, 110, 111])
    first = project.with_json("backfill", f"{commits[0]}..{commits[1]}")
    assert first.json == {"stored": 1, "present": 0, "failed": 0}
    run = project.with_json("backfill", f"{commits[0]}..main")
    assert (run.code, run.json) == (0, {"stored": 2, "present": 1, "failed": 1})
    assert stored(project) == [(commits[i], c) for i, c in [(0, 100), (1, 101), (3, 110), (4, 111)]]
    assert project.with_json("backfill", commits[3], "--again").json["stored"] == 1


def test_backfill_returns_to_commits_that_lack_a_benchmark(project):
    second = "  - {name: second, run: ./report.sh, format: json}\n"
    start = project.commit_reporter(config=REPORTER_CONFIG + second)
    grow(project, [101])
    project.commit({"README.md": "nothing to measure"})
    for options, count in [(["--only", "bench"], 2), (["--only", "bench"], 0), ([], 1), ([], 0)]:
        assert project.with_json("backfill", start, *options).json["stored"] == count


def test_backfill_does_not_take_a_case_for_the_benchmark_of_its_name(project):
    namesake = "  - {name: work, run: ./report.sh, format: json}\n"
    start = project.commit_reporter(config=REPORTER_CONFIG + namesake)
    grow(project, [101])
    for only, count in [("bench", 1), ("work", 1), ("work", 0)]:
        assert project.with_json("backfill", start, "--only", only).json["stored"] == count


def test_backfill_returns_to_commits_that_lack_a_case_that_is_named(project):
    harness = "for c in one two; do echo test $c ... bench: 5 ns/iter; done"
    start = project.commit_reporter(
        config=f"benchmarks: [{{name: b, run: '{harness}', format: cargo}}]"
    )
    grow(project, [101])
    for only, count in [("b/one", 1), ("b/two", 1), ("b/two", 0), ("b/one:time", 0)]:
        assert project.with_json("backfill", start, "--only", only).json["stored"] == count


def test_backfill_files_its_runs_under_the_branch_that_is_named(project):
    commits = history(project, [100, 110])
    for count in 1, 0:
        run = project.with_json("backfill", commits[0], "--branch", "release")
        assert run.json["stored"] == count
    for branch, count in ("release", 1), ("main", 0):
        assert len(project.with_json("history", METRIC, "--branch", branch).json["series"]) == count


def test_backfill_can_thin_a_range_and_always_takes_its_end(project):
    commits = history(project, [100, 101, 102, 103, 104, 105])
    project.noisegate("backfill", commits[0], "--every", 2)
    assert [commit for commit, _ in stored(project)] == [commits[i] for i in (0, 2, 4, 5)]


def test_backfill_fails_when_nothing_can_be_measured(project):
    commits = history(project, [100, None])
    run = project.noisegate("backfill", commits[0])
    assert run.code == 2 and "no commit could be measured" in run.err


def test_backfill_measures_a_revert_that_was_only_compared_with_an_older_commit(project):
    first = project.commit_reporter(100)
    project.commit({"cost": "120"})
    project.commit({"cost": "100"})
    assert project.gate("--base", first).json["verdict"] == "identical"
    assert project.with_json("backfill", first).json == {"stored": 2, "present": 0, "failed": 0}


def test_backfill_is_not_put_off_by_an_empty_shard(project):
    first = project.commit_reporter(100)
    project.commit({"cost": "120"})
    assert project.gate("--base", first, "--shard", "2/2").json["verdict"] == "identical"
    assert project.with_json("backfill", first).json == {"stored": 1, "present": 0, "failed": 0}


def test_backfill_is_not_put_off_by_a_work_tree_that_undid_the_change(project):
    first = project.commit_reporter(100)
    project.commit({"cost": "120"})
    project.write({"cost": "100"})
    assert project.gate("--base", first, "--dirty").json["verdict"] == "identical"
    assert project.with_json("backfill", first).json == {"stored": 1, "present": 0, "failed": 0}


@pytest.mark.parametrize("ignore", ["", "ignore: [cost]\n"])
def test_backfill_is_not_put_off_by_another_gate(project, tmp_path, ignore):
    first = project.commit_reporter(100)
    project.commit({"cost": "120"})
    other = tmp_path / "other.yml"
    other.write_text(f"name: other\n{ignore}{REPORTER_CONFIG}")
    for options, count in [(["--config", other], 1), (["--config", other], 0), ([], 1), ([], 0)]:
        assert project.with_json("backfill", first, *options).json["stored"] == count
