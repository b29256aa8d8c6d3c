"""Where the token goes while a side's missing parts are fetched from loopback servers."""

import base64
import json

import pytest
from github import REPOSITORY, TOKEN, Fault, Hub
from test_checkout import local_remotes, needs_lfs, observer, seen  # noqa: F401
from test_commits import contents

pytest_plugins = ["github"]


@pytest.fixture
def other(tmp_path):
    """Another host, which asks for credentials."""
    server = Hub(tmp_path)
    yield server
    server.close()


def encoded(token):
    return base64.b64encode(f"x-access-token:{token}".encode()).decode()


def push_with_submodule(runner, new_project, url):
    new_project("lib").commit({"value": "pinned\n"})
    upstream = runner.upstream
    upstream.git("submodule", "add", "-q", "../../lib", "lib")
    upstream.git("config", "-f", ".gitmodules", "submodule.lib.url", url)
    before = upstream.commit(observer("cat lib/value"))
    upstream.commit({"side": "head"})
    return runner.push(before)


def test_a_private_submodule_on_the_same_server_gets_the_token(runner, new_project):
    job = push_with_submodule(runner, new_project, "../../lib")
    assert seen(job) == ("pinned", "pinned")


def test_a_submodule_on_another_server_does_not(runner, new_project, other):
    run = push_with_submodule(runner, new_project, f"{other.url}/lib").gate()
    assert run.code == 2 and other.requests
    assert not any(request.headers["Authorization"] for request in other.requests)


def test_a_redirect_is_followed_without_the_token(runner, hub, new_project, other):
    target = f"{other.url}/lib/info/refs?service=git-upload-pack"
    hub.faults.append(Fault("GET", "/moved/", 301, headers={"Location": target}, times=9))
    sent, route = [], other.route

    def serve_to_anyone(request):
        sent.append(request.headers["Authorization"])
        request.headers["Authorization"] = "basic " + encoded(TOKEN)
        return route(request)

    other.route = serve_to_anyone
    assert seen(push_with_submodule(runner, new_project, "../../moved")) == ("pinned", "pinned")
    assert sent and not any(sent)


@pytest.mark.parametrize("own_token", [True, False])
def test_credentials_that_the_checkout_kept_are_sent_once(runner, hub, own_token, tmp_path):
    before = runner.upstream.commit(observer("true"))
    runner.upstream.commit({"side": "head"})
    job = runner.push(before)
    kept = tmp_path / "credentials.config"
    header = f"AUTHORIZATION: basic {encoded(TOKEN)}"
    job.git("config", "-f", kept, f"http.{hub.url}/.extraheader", header)
    job.git("config", f"includeIf.gitdir:{job.path}/.git.path", kept)
    if not own_token:
        del job.env["GITHUB_TOKEN"]
    files = contents(job.path)
    assert job.gate().json["base"]["commit"] == before
    fetches = [request for request in hub.requests if "git-upload-pack" in request.path]
    assert {len(request.headers.get_all("Authorization")) for request in fetches} == {1}
    assert contents(job.path) == files


@needs_lfs
def test_lfs_content_is_downloaded_with_the_token(runner, hub):
    upstream, route = runner.upstream, hub.route
    upstream.git("lfs", "install", "--local")
    upstream.git("lfs", "track", "*.bin")
    before = upstream.commit(observer("cat model.bin") | {"model.bin": "one"})
    upstream.commit({"model.bin": "two", "side": "head"})
    for stored in upstream.path.glob(".git/lfs/objects/*/*/*"):
        hub.files[f"/lfs/{stored.name}"] = stored.read_bytes()

    def serve_lfs(request):
        if request.path != f"/{REPOSITORY}.git/info/lfs/objects/batch":
            return route(request)
        assert request.headers["Authorization"].split()[1] == encoded(TOKEN)
        objects = [
            item | {"actions": {"download": {"href": f"{hub.url}/lfs/{item['oid']}"}}}
            for item in json.loads(request.body)["objects"]
        ]
        return 200, {"objects": objects}, {"Content-Type": "application/vnd.git-lfs+json"}

    hub.route = serve_lfs
    assert seen(runner.push(before)) == ("one", "two")
