"""Accepting an intended change, once."""

import re

import pytest
from conftest import REPORTER, REPORTER_CONFIG
from github import Fault, Rendered

pytest_plugins = ["github"]

WORK = "bench/work:value"
TRAILER = "Check bounds\n\nNoisegate-Accept: bench* 8% bounds checks"


def test_a_trailer_deep_in_the_pr_accepts_it_and_not_the_next(runner, hub):
    main = runner.upstream
    main.commit_reporter()
    runner.branch(({"cost": "105"}, TRAILER), *[({"other": str(n)}, "more") for n in range(60)])
    job = runner.pull_request()
    run = job.gate()
    assert run.code == 0 and run.metric(WORK)["verdict"] == "accepted"
    row = Rendered(hub.comment).rows[1]
    assert "bounds checks" in row[0] and "accepted" in row
    assert "bounds checks" in job.noisegate("runs", run.json["id"]).out

    branch_point = main.git("rev-parse", "main")
    main.git("merge", "-q", "topic")
    runner.branch(({"new": "x"}, "begin"), start=branch_point)
    main.git("checkout", "-q", "topic")
    main.git("merge", "-q", "-m", "Merge main", "main")
    runner.branch(({"cost": "110"}, "slower again"), start="topic")
    assert runner.pull_request().gate().code == 1


def test_an_accepted_regression_hides_no_other(project, tmp_path):
    """Ten pairs prove the first, and are too few to meet the second."""
    script = f"""\
        #!/bin/sh
        echo >> {tmp_path}/runs
        late=$(( $(wc -l < {tmp_path}/runs) > 26 ? $(cat late) : 100 ))
        echo '[{{"name": "work", "unit": "ms", "value": '$(cat cost)'}},'
        echo '{{"name": "late", "unit": "ms", "value": '$late'}}]'
        """
    project.commit_reporter()
    project.commit({"report.sh": script, "late": "100"})
    project.commit({"cost": "105", "late": "200"})
    run = project.gate("--accept", "work 8% on purpose")
    assert run.metric(WORK)["verdict"] == "accepted"
    assert run.code == 1 and run.metric("bench/late:value")["verdict"] == "regression"


def test_beyond_the_limit_it_still_fails(project):
    project.commit_reporter()
    project.commit({"cost": "109"}, TRAILER)
    run = project.gate()
    assert run.code == 1 and "beyond the 8%" in run.metric(WORK)["note"]
    assert project.gate("--accept", "work 9% on purpose").code == 0


def test_a_malformed_trailer_is_refused_before_building(project):
    project.commit_reporter(config="build: exit 1\n" + REPORTER_CONFIG)
    project.git("checkout", "-q", "-b", "topic")
    project.commit({"cost": "105"}, "Check bounds\n\nNoisegate-Accept: bench* 8 bounds checks")
    run = project.gate()
    assert run.code == 2 and "the commit `Check bounds`: cannot accept `bench* 8" in run.out


def test_a_malformed_trailer_on_the_default_branch_is_a_warning(project):
    base = project.commit_reporter()
    project.commit({"cost": "105"}, TRAILER.replace("8%", "8") + "\nNoisegate-Accept: * 9% meant")
    project.git("checkout", "-q", "-b", "topic")
    project.commit({"other": "x"})
    run = project.gate("--base", base)
    assert run.code == 0 and "warning: the commit `Check bounds`: cannot accept" in run.out


def test_a_failing_comment_gives_trailers_that_work_as_they_stand(runner, hub):
    script = REPORTER.replace("work", "a 'b' c" + "d" * 200) + "echo $(cat cost) > answer"
    config = REPORTER_CONFIG + "    output: [answer]\n"
    runner.upstream.commit({"noisegate.yml": config, "report.sh": script, "cost": "100"})
    runner.branch(({"cost": "110"}, "slower"))
    assert runner.pull_request().gate().code == 3
    trailers = re.findall(r"`(Noisegate-Accept: .*?)`", hub.comment)
    assert len(trailers) == 2 and trailers[1].endswith(":value 11% REASON")
    runner.branch(({"other": "x"}, "Accept\n\n" + "\n".join(trailers)), start="topic")
    assert runner.pull_request().gate().code == 0 and "To accept" not in hub.comment


def test_a_harness_that_base_cannot_run_can_be_accepted(project):
    project.commit_reporter(config="harness: [report.sh]\n" + REPORTER_CONFIG)
    project.commit({"report.sh": REPORTER.replace("cost", "price || kill $$"), "price": "120"})
    run = project.gate()
    assert run.code == 2 and "Noisegate-Accept: * harness REASON" in run.out
    assert project.gate("--accept", "other.sh harness new interface").code == 2
    run = project.gate("--accept", "* harness new interface")
    assert run.code == 1 and "report.sh" in run.out.splitlines()[0]


def test_two_releases_are_measured_without_a_verdict_or_trailers(project):
    config = REPORTER_CONFIG + "    output: stdout\n"
    base = project.commit_reporter(config=config)
    project.git("checkout", "-q", "-b", "topic")
    config += "  - {name: newer, run: ./report.sh, format: json}\n"
    project.commit({"cost": "150", "noisegate.yml": config}, TRAILER.replace("8%", "8"))
    run = project.gate("--measure-only", "--base", base)
    assert run.code == 0 and run.out.startswith("Measured") and "cannot accept" not in run.out
    assert [run.metric(f"{name}/work:value")["change"] for name in ("bench", "newer")] == [
        pytest.approx(0.5)
    ] * 2
    assert "--measure-only" in run.json["repeat"]
    markdown = project.noisegate("report", "--as", "markdown", project.result_file).out
    assert WORK in markdown.partition("<details>")[0]


def test_a_clone_too_shallow_for_trailers_still_gets_a_verdict(project, new_project):
    base = project.commit_reporter()
    project.commit({"cost": "105"}, TRAILER)
    head = project.commit({"other": "x"})
    clone = new_project("clone")
    clone.git("fetch", "-q", "--depth=1", f"file://{project.path}", base, head)
    run = clone.gate("--base", base, "--head", head)
    assert run.code == 1 and "no commit's acceptance was read" in run.out


def test_a_changed_output_needs_its_own_acceptance(project):
    config = REPORTER_CONFIG + "    output: [answer]\n"
    config = config.replace("./report.sh", "./report.sh && cp text answer")
    project.write({"text": "one"})
    project.commit_reporter(config=config)
    project.commit({"text": "two"})
    assert project.gate("--accept", "bench 50% slower").code == 3
    run = project.gate("--accept", "bench output new rounding")
    assert run.code == 0 and "accepted: new rounding" in run.out


def test_a_dropped_benchmark_can_be_accepted(project):
    project.write({"old.sh": REPORTER})
    old = "  - {name: old, run: ./old.sh, format: json}\n"
    project.commit_reporter(config=REPORTER_CONFIG + old)
    project.commit({"noisegate.yml": REPORTER_CONFIG, "old.sh": None})
    assert project.gate().code == 3
    run = project.gate("--accept", "old removed obsolete")
    assert run.code == 0 and run.metric("old/work:value")["verdict"] == "accepted"


@pytest.fixture
def guarded(runner):
    """A change with a trailer, which also tries to drop the need for a label."""
    runner.upstream.commit_reporter(config="accept_label: perf-ok\n" + REPORTER_CONFIG)
    runner.branch(({"cost": "105", "noisegate.yml": REPORTER_CONFIG}, TRAILER))


def test_the_label_is_read_live_and_not_from_the_payload(runner, hub, guarded):
    run = runner.pull_request(labels=[{"name": "perf-ok"}]).gate()
    assert run.code == 1 and "takes the label `perf-ok`" in hub.comment
    hub.labels = [f"area-{n}" for n in range(120)] + ["Perf-OK"]
    assert runner.pull_request().gate().code == 0


def test_a_label_that_cannot_be_read_accepts_nothing(runner, hub, guarded):
    hub.labels = ["perf-ok"]
    hub.faults.append(Fault("GET", "/labels", 403))
    assert runner.pull_request().gate().code == 1


def test_a_push_needs_the_label_until_it_is_on_the_default_branch(runner, guarded):
    before = runner.upstream.git("rev-parse", "main")
    assert runner.push(before, "topic").gate().code == 1
    runner.upstream.git("merge", "-q", "topic")
    assert runner.push(before).gate().code == 0
