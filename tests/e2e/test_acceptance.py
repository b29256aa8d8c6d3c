"""Accepting an intended change, once."""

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


def test_beyond_the_limit_it_still_fails(project):
    project.commit_reporter()
    project.commit({"cost": "109"}, TRAILER)
    run = project.gate()
    assert run.code == 1 and "beyond the 8%" in run.metric(WORK)["note"]
    assert project.gate("--accept", "work 9% on purpose").code == 0


def test_a_malformed_trailer_is_refused_before_building(project):
    project.commit_reporter(config="build: exit 1\n" + REPORTER_CONFIG)
    project.commit({"cost": "105"}, "Check bounds\n\nNoisegate-Accept: bench* 8 bounds checks")
    run = project.gate()
    assert run.code == 2 and "the commit `Check bounds`: cannot accept `bench* 8" in run.out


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
