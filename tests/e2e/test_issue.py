"""What is still worse, as Markdown and as an issue that is kept up to date."""

import pytest
from github import BOT, DROP, Fault, Rendered
from histories import commit, metric, result, revision, store

pytest_plugins = ["github"]

URL = "https://example.invalid/acme/engine"


@pytest.fixture
def job(runner):
    return runner.job("schedule", {})


def measure(job, first, values, name="bench:wall", **more):
    """Runs that take the metric through these values, the first of which is commit `first`'s."""
    origin = {"project_url": URL, "branch": "main"}
    store(job, *(
        result(first + i, [metric(values[i - 1], values[i], name)], origin=origin, **more)
        for i in range(1, len(values))
    ))


def keep(job, *options):
    run = job.noisegate("changes", "--issue", *options)
    assert run.code == 0, run.err


def test_the_markdown_says_what_is_still_worse_by_how_much_and_since_when(job):
    measure(job, 0, [1] * 5 + [1.25] * 5 + [1.2125] * 5)
    measure(job, 14, [1.2125, 1.33375])
    page = Rendered(markdown := job.noisegate("changes", "--as", "markdown").out)
    assert [line for line in page.text.splitlines() if line] == [
        "1 metric is still worse",
        f"Since {commit(15)[:12]} of 2023-11-29: Commit 15",
        "bench:wall is still 10.0% worse. It went from 1.212 s to 1.334 s on Test CPU.",
        f"Since {commit(5)[:12]} of 2023-11-19: Commit 5",
        "bench:wall is still 21.2% worse. It went from 1.000 s to 1.250 s on Test CPU.",
    ]
    assert f"({URL}/commit/{commit(15)})" in markdown
    assert "expected text or markdown" in job.noisegate("changes", "--as", "html").err


def test_names_stay_text_and_a_long_list_fits_an_issue(job, hub):
    text = "@everyone #1 <img src=x> [a](https://example.invalid) `"
    store(job, *(
        result(
            i, [metric(2 ** (i - 1), 2 ** i, f"{text}{n}:wall") for n in range(25)],
            head=revision(i, subject=text), hardware={"cpu": text * 9},
            origin={"project_url": "https://example.invalid/a)![](b"},
        )
        for i in range(1, 7)
    ))
    keep(job)
    page = Rendered(hub.issues[0]["body"])
    assert page.tags == {"p", "strong", "code", "ul", "li"}
    assert "@everyone" not in page.prose and "#1" not in page.prose
    assert "and 5 more" in page.prose and "earlier commit" in page.prose


def test_one_issue_opens_follows_the_history_closes_and_reopens(job, hub):
    measure(job, 0, [1] * 5)
    keep(job)
    assert hub.issues == []

    measure(job, 4, [1] + [1.25] * 5)
    keep(job)
    keep(job, "--since", commit(1))
    (issue,) = hub.issues
    assert issue["title"] == "noisegate: 1 metric is still worse" and hub.calls("PATCH") == []
    assert issue["body"].startswith(job.noisegate("changes", "--as", "markdown").out)
    assert "25.0% worse" in job.summary

    measure(job, 9, [1.25] + [1.1] * 5)
    keep(job)
    assert "10.0% worse" in issue["body"] and issue["state"] == "open" and hub.comments == []

    measure(job, 14, [1.1] + [1] * 5)
    keep(job)
    assert issue["state"] == "closed" and "Nothing is worse" in issue["body"]

    measure(job, 19, [1, 2])
    keep(job)
    assert hub.issues == [issue] and issue["state"] == "open" and commit(20) in hub.comment


def test_an_issue_that_a_person_closed_stays_so_and_each_scope_has_its_own(job, hub):
    measure(job, 0, [1, 2])
    keep(job)
    hub.issues[0]["state"] = "closed"
    keep(job)
    keep(job, "bench")
    assert [issue["state"] for issue in hub.issues] == ["closed", "open"]


def test_a_pasted_marker_is_passed_over_and_a_second_issue_of_ours_is_closed(job, hub):
    measure(job, 0, [1, 2])
    keep(job)
    body = hub.issues.pop()["body"]
    hub.add_issue("visitor", body=body)
    hub.add_issue(BOT, body=body, pull_request={})
    hub.add_issue(BOT, body=body)
    hub.add_issue(BOT, body=body)
    keep(job)
    assert [issue["state"] for issue in hub.issues] == ["open", "open", "open", "closed"]


def test_an_issue_whose_answer_was_lost_is_not_opened_twice(job, hub):
    measure(job, 0, [1, 2])
    hub.faults.append(Fault("POST", "/issues", DROP, lands=True))
    keep(job)
    assert len(hub.issues) == 1


def test_a_history_that_is_missing_closes_nothing_and_a_refusal_is_an_error(job, hub):
    measure(job, 0, [1, 2])
    hub.faults.append(Fault("POST", "/issues", 403, "Resource not accessible by integration"))
    assert "could not update the issue" in job.noisegate("changes", "--issue").err
    keep(job)
    job.noisegate("forget", "*")
    assert job.noisegate("changes", "--issue").code == 2 and hub.issues[0]["state"] == "open"


def test_a_request_that_was_given_up_is_not_tried_all_over_again(job, hub):
    measure(job, 0, [1] * 5 + [1.25] * 5)
    hub.faults.append(fault := Fault("GET", "/issues", 502, times=100))
    run = job.noisegate("changes", "--issue")
    assert run.code == 2 and "HTTP 502" in run.err and fault.times == 100 - 4
