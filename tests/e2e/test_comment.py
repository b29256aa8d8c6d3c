"""`noisegate comment` against the loopback API."""

import signal
import ssl
import subprocess
import time

import pytest
from github import BOT, DROP, HANG, PULL, THRESHOLD, TOKEN
from github import Fault, Hub, Rendered, metric, write_result

pytest_plugins = ["github"]


@pytest.fixture
def slow(tmp_path):
    return write_result(tmp_path / "slow.json", [metric("decode:wall", "regression", 0.1)])


@pytest.fixture
def fixed(tmp_path):
    return write_result(tmp_path / "fixed.json", [metric("decode:wall")])


def pull_job(runner):
    return runner.job("pull_request", {"pull_request": {"number": PULL}})


def post(runner, *files):
    run = pull_job(runner).noisegate("comment", *files)
    assert TOKEN not in run.text
    return run


def test_the_comment_is_updated_in_place_when_the_regression_is_fixed(runner, hub, slow, fixed):
    assert post(runner, slow).code == 0
    assert "Regression" in hub.comment.splitlines()[0]
    assert post(runner, fixed).code == 0
    assert "Pass" in hub.comment.splitlines()[0]
    assert len(hub.calls("POST")) == 1
    headers = hub.calls("PATCH")[0].headers
    assert headers["Accept"] == "application/vnd.github+json"
    assert headers["X-GitHub-Api-Version"] == "2022-11-28"


def test_it_is_found_among_130_comments_that_copy_and_quote_it(runner, hub, slow, fixed):
    post(runner, slow)
    ours = hub.comments.pop()
    hub.add_comment(ours["body"], "visitor")
    hub.add_comment("> " + ours["body"].replace("\n", "\n> "), BOT)
    for number in range(127):
        hub.add_comment(f"remark {number}", "visitor")
    others = [dict(comment) for comment in hub.comments]
    hub.comments.append(ours)

    assert post(runner, fixed).code == 0
    assert hub.comments[:-1] == others and len(hub.comments) == 130
    assert "Pass" in ours["body"]


@pytest.mark.parametrize("login, personal", [("maintainer", True), ("perf-app[bot]", False)])
def test_other_tokens_find_their_own_comment(runner, hub, slow, fixed, login, personal):
    hub.login, hub.personal = login, personal
    post(runner, slow)
    post(runner, fixed)
    assert "Pass" in hub.comment


def test_a_server_that_hides_the_tokens_login_keeps_one_comment(runner, hub, slow, fixed):
    hub.login = "gitea-actions"
    hub.faults.append(Fault("POST", "/graphql", 404, times=9))
    older = pull_job(runner)
    post(runner, slow)
    copy = dict(hub.add_comment(hub.comment, "visitor"))
    assert post(runner, fixed).code == 0 and "Pass" in hub.comment
    assert older.noisegate("comment", slow).code == 0 and "Pass" in hub.comment
    assert copy in hub.comments


def test_a_private_certificate_is_trusted_once_a_variable_names_it(runner, slow, tmp_path):
    key, certificate = tmp_path / "key", tmp_path / "certificate"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=hub -addext"
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*make.split(), "subjectAltName=IP:127.0.0.1", *files], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    runner.hub = hub = Hub(tmp_path, tls)
    refused = post(runner, slow)
    assert refused.code == 2 and "SSL_CERT_FILE" in refused.err and not hub.requests
    for name in "SSL_CERT_FILE", "CURL_CA_BUNDLE":
        hub.comments.clear()
        assert pull_job(runner).noisegate("comment", slow, env={name: certificate}).code == 0
        assert "Regression" in hub.comment
    hub.close()


def test_each_gate_has_a_comment_of_its_own(runner, hub, tmp_path):
    for gate in "cpu", "gpu --> <b>", "cpu":
        post(runner, write_result(tmp_path / "result.json", [metric("a:wall")], gate=gate))
    assert len(hub.comments) == 2
    assert "b" not in Rendered(hub.comments[1]["body"]).tags


def test_an_older_run_never_overwrites_a_newer_even_when_run_again(runner, hub, slow, fixed):
    older, newer = pull_job(runner), pull_job(runner)
    newer.noisegate("comment", fixed)
    run = older.noisegate("comment", slow, env={"GITHUB_RUN_ATTEMPT": "2"})
    assert run.code == 0 and "later run" in run.err and "Pass" in hub.comment
    newer.noisegate("comment", slow, env={"GITHUB_RUN_ATTEMPT": "2"})
    assert "Regression" in hub.comment


def test_two_comments_left_by_a_race_become_one_with_writes_spaced(runner, hub, slow, fixed):
    post(runner, slow)
    hub.add_comment(hub.comment, BOT)
    post(runner, fixed)
    assert "Pass" in hub.comment
    assert hub.calls("DELETE")[0].time - hub.calls("PATCH")[0].time >= 1


@pytest.mark.parametrize("status", [DROP, 502])
@pytest.mark.parametrize("lands", [True, False])
def test_a_post_without_an_answer_leaves_one_comment(runner, hub, slow, status, lands):
    hub.faults.append(Fault("POST", "/comments", status, lands=lands))
    assert post(runner, slow).code == 0
    assert len(hub.comments) == 1
    assert len(hub.calls("POST")) == (1 if lands else 2)


def test_a_reply_that_never_comes_times_out_and_is_not_posted_again(runner, hub, slow):
    hub.faults.append(Fault("POST", "/comments", HANG, lands=True))
    assert post(runner, slow).code == 0
    assert len(hub.comments) == len(hub.calls("POST")) == 1


@pytest.mark.parametrize("status", [DROP, 502])
def test_a_failed_read_is_tried_again(runner, hub, slow, status):
    hub.faults.append(Fault("GET", "/comments", status))
    assert post(runner, slow).code == 0 and len(hub.comments) == 1


def test_nothing_is_posted_while_the_comments_cannot_be_listed(runner, hub, slow):
    hub.faults.append(Fault("GET", "/comments", 502, times=99))
    run = post(runner, slow)
    assert run.code == 2 and "HTTP 502" in run.err
    assert len(hub.calls("GET")) == 4 and not hub.calls("POST")


def test_a_comment_deleted_meanwhile_is_looked_for_again(runner, hub, slow, fixed):
    post(runner, slow)
    hub.faults.append(Fault("PATCH", "/comments", 404))
    assert post(runner, fixed).code == 0 and "Pass" in hub.comment


@pytest.mark.parametrize("status", [403, 429])
def test_retry_after_is_obeyed(runner, hub, slow, status):
    hub.faults.append(Fault("POST", "/comments", status, headers={"Retry-After": 2}))
    assert post(runner, slow).code == 0 and len(hub.comments) == 1
    first, second = hub.calls("POST")
    assert second.time - first.time >= 2


def test_a_spent_quota_is_waited_for_only_if_it_resets_soon(runner, hub, slow):
    for seconds, code in (3000, 2), (1, 0):
        headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + seconds}
        hub.faults.append(Fault("GET", "/comments", 403, headers=headers))
        run = post(runner, slow)
        assert run.code == code and "rate limit" in run.err


def test_a_secondary_limit_is_given_a_minute_which_a_signal_ends(runner, hub, slow):
    hub.faults.append(Fault("GET", "/comments", 403, "You have exceeded a secondary rate limit"))
    with pull_job(runner).start("comment", slow) as process:
        assert "waiting 60 s" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert process.wait() == 2
    assert len(hub.requests) == 1


@pytest.mark.parametrize(
    "status, message", [(403, "Resource not accessible by integration"), (422, "Validation Failed")]
)
def test_a_refusal_is_reported_and_not_repeated(runner, hub, slow, status, message):
    headers = {"X-Accepted-GitHub-Permissions": "pull_requests=write"}
    hub.faults.append(Fault("POST", "/comments", status, f"{message} {TOKEN}", headers))
    run = post(runner, slow)
    assert run.code == 2 and f"HTTP {status}: {message}" in run.err
    assert ("pull_requests=write" in run.err) == (status == 403)
    assert len(hub.calls("POST")) == 1


def test_a_retired_api_version_gives_way_to_the_default(runner, hub, slow):
    hub.faults.append(Fault("GET", "/comments", 410, "This API version is no longer supported"))
    assert post(runner, slow).code == 0
    assert "X-GitHub-Api-Version" not in hub.calls("POST")[0].headers


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_redirected_post_stays_a_post(runner, hub, slow, status):
    moved = {"Location": f"/api/v3/repositories/1/issues/{PULL}/comments"}
    hub.faults.append(Fault("POST", "/repos/", status, headers=moved))
    assert post(runner, slow).code == 0 and "Regression" in hub.comment


def test_no_redirect_or_link_takes_the_token_to_another_server(runner, hub, slow, tmp_path):
    other = Hub(tmp_path)
    hub.faults.append(Fault("GET", "/comments", 307, headers={"Location": other.api}))
    redirected = post(runner, slow)
    hub.page = lambda *_: (200, [], {"Link": f'<{other.api}/more>; rel="next"'})
    linked = post(runner, slow)
    other.close()
    assert not other.requests
    for run in redirected, linked:
        assert run.code == 2 and "outside the API" in run.err


def test_without_a_token_it_says_so(runner, slow):
    run = pull_job(runner).noisegate("comment", slow, env={"GITHUB_TOKEN": ""})
    assert run.code == 2 and "GITHUB_TOKEN is not set" in run.err


def test_3000_rows_fit_with_every_regression_and_a_count_of_the_rest(runner, hub, tmp_path):
    rows = [metric(f"kernels/größe={n}:wall") for n in range(2900)]
    rows += [metric(f"slow/größe={n}:wall", "regression", 0.1) for n in range(100)]
    assert post(runner, write_result(tmp_path / "many.json", rows)).code == 0
    assert len(hub.comment.encode()) < 30000
    page = Rendered(hub.comment)
    shown = [row[0] for row in page.rows if row[0] != "Metric"]
    assert sum(name.startswith("slow/") for name in shown) == 100
    assert f"Left out for space: {3000 - len(shown)} other rows" in page.text


def test_of_too_many_regressions_the_worst_are_kept(runner, hub, tmp_path):
    rows = [metric(f"k/{n}:wall", "regression", 0.05 + n / 1000) for n in range(3000)]
    assert post(runner, write_result(tmp_path / "many.json", rows)).code == 0
    page = Rendered(hub.comment)
    assert page.rows[1][0] == "k/2999:wall" + THRESHOLD
    assert f"{3002 - len(page.rows)} failing rows" in page.text


def fork_job(runner, run_id=5):
    run = {
        "id": run_id,
        "event": "pull_request",
        "head_sha": "c" * 40,
        "head_branch": "main",
        "head_repository": {"full_name": "visitor/engine"},
        "pull_requests": [],
    }
    return runner.job("workflow_run", {"workflow_run": run})


def open_pull(number, sha, repository):
    return {"number": number, "head": {"sha": sha * 40, "repo": {"full_name": repository}}}


def test_a_forks_file_chooses_neither_the_pull_request_nor_links(runner, hub, tmp_path, fixed):
    hub.pulls = [open_pull(n, "d", "visitor/engine") for n in range(100, 220)]
    hub.pulls += [open_pull(8, "c", "other/engine"), open_pull(9, "c", "visitor/engine")]
    origin = {"pull_request": 1, "workflow_run": 2**52, "run_url": "https://example.invalid"}
    forged = write_result(
        tmp_path / "forged.json",
        [metric("a:wall", "regression", 0.1)],
        origin=origin,
        repeat="echo example.invalid",
        time="2999-01-01T00:00:00Z",
    )
    assert fork_job(runner).noisegate("comment", forged).code == 0
    assert [comment["pull"] for comment in hub.comments] == [9]
    assert "example.invalid" not in hub.comment and "/actions/runs/5)" in hub.comment

    fork_job(runner, 6).noisegate("comment", fixed)
    assert "Pass" in hub.comment


def test_a_fork_that_has_moved_on_gets_no_comment(runner, hub, slow):
    hub.pulls = [open_pull(9, "d", "visitor/engine")]
    run = fork_job(runner).noisegate("comment", slow)
    assert run.code == 2 and "no open pull request" in run.err and not hub.comments
