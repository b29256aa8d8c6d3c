"""A stand-in for GitHub on loopback, after its documented API, and a runner that works for it.

Tests both import it and load it as a plugin, hence PYTEST_DONT_REWRITE.
"""

import base64
import json
import re
import subprocess
import threading
import time
from dataclasses import dataclass, field
from html.parser import HTMLParser
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlencode, urlsplit

import pytest
from conftest import Project

TOKEN = "ghs_" + "s3cret.T0ken" * 43
REPOSITORY = "acme/engine"
BOT = "github-actions[bot]"
PULL = 7

# In place of a status: close the connection, or hold it until the client does.
DROP, HANG = 0, 1


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: object
    body: bytes
    time: float


@dataclass
class Fault:
    """Answers the next `times` requests that match."""

    method: str
    path: str
    status: int
    message: str = "Server Error"
    headers: dict = field(default_factory=dict)
    times: int = 1
    lands: bool = False  # the request is carried out first


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def serve(self):
        url = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        query = {name: values[0] for name, values in parse_qs(url.query).items()}
        request = Request(self.command, url.path, query, self.headers, body, time.monotonic())
        status, answer, headers = self.server.hub.answer(request)
        if status == HANG:
            self.rfile.read()
        if status in (DROP, HANG):
            self.close_connection = True
            return
        data = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PATCH = do_DELETE = serve

    def log_message(self, *arguments):
        pass


class Hub:
    """An Enterprise Server: the API below /api/v3, and private repositories below `root`."""

    def __init__(self, root, tls=None):
        self.root, self.login, self.personal = root, BOT, False
        self.comments, self.labels, self.pulls, self.faults, self.requests = [], [], [], [], []
        self.files, self.issues = {}, []
        self.last_id = 3_000_000_000
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.hub = self
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"
        self.api = self.url + "/api/v3"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def add_comment(self, body, login, pull=PULL):
        self.last_id += 1
        comment = {"id": self.last_id, "body": body, "user": {"login": login}, "pull": pull}
        self.comments.append(comment)
        return comment

    def add_issue(self, login, **fields):
        issue = {"number": 100 + len(self.issues), "state": "open", "user": {"login": login}}
        self.issues.append(issue | fields)
        return self.issues[-1]

    @property
    def comment(self):
        """The text of the only comment that the token has made."""
        (comment,) = [c for c in self.comments if c["user"]["login"] == self.login]
        return comment["body"]

    def calls(self, method):
        return [r for r in self.requests if r.method == method and "/issues/" in r.path]

    def answer(self, request):
        self.requests.append(request)
        for fault in self.faults:
            if fault.times and fault.method == request.method and fault.path in request.path:
                fault.times -= 1
                if fault.lands:
                    self.route(request)
                return fault.status, {"message": fault.message}, fault.headers
        return self.route(request)

    def route(self, request):
        if request.path in self.files:
            return 200, self.files[request.path], {}
        if not request.path.startswith("/api/"):
            return self.serve_git(request)
        if not request.headers["User-Agent"]:
            return 403, {"message": "Please make sure your request has a User-Agent header"}, {}
        if request.headers["Authorization"] != f"Bearer {TOKEN}":
            return 401, {"message": "Bad credentials"}, {}
        if request.path == "/api/graphql":
            return 200, {"data": {"viewer": {"login": self.login.removesuffix("[bot]")}}}, {}
        if request.path == "/api/v3/user":
            refusal = 403, {"message": "Resource not accessible by integration"}, {}
            return (200, {"login": self.login}, {}) if self.personal else refusal
        return self.serve_repository(request)

    def serve_repository(self, request):
        tail = re.sub(f"^/api/v3/(repos/{REPOSITORY}|repositories/1)/", "", request.path)
        shape = request.method, re.sub(r"\d+", "N", tail)
        number = int(re.sub(r"\D", "", tail) or 0)
        known = [c for c in self.comments if c["id"] == number]
        sent = json.loads(request.body or "{}")
        text = sent.get("body", "")
        if len(text) > 65536:
            return 422, {"message": "Validation Failed", "errors": [{"code": "too_long"}]}, {}
        if shape[1] in ("issues", "issues/N"):
            return self.serve_issues(request, number, sent)
        if shape == ("GET", "issues/N/comments"):
            return self.page(request, tail, [c for c in self.comments if c["pull"] == number])
        if shape == ("GET", "issues/N/labels"):
            return self.page(request, tail, [{"name": name} for name in self.labels])
        if shape == ("GET", "pulls"):
            return self.page(request, tail, self.pulls)
        if shape == ("POST", "issues/N/comments"):
            return 201, self.add_comment(text, self.login, number), {}
        if shape == ("PATCH", "issues/comments/N") and known:
            known[0]["body"] = text
            return 200, known[0], {}
        if shape == ("DELETE", "issues/comments/N") and known:
            self.comments.remove(known[0])
            return 204, b"", {}
        return 404, {"message": "Not Found"}, {}

    def serve_issues(self, request, number, sent):
        if request.method == "POST":
            return 201, self.add_issue(self.login, **sent), {}
        if request.method == "PATCH":
            (issue,) = [i for i in self.issues if i["number"] == number]
            issue.update(sent)
            return 200, issue, {}
        state, creator = request.query.get("state", "open"), request.query.get("creator")
        return self.page(request, "issues", [
            i for i in reversed(self.issues)
            if state in ("all", i["state"]) and creator in (None, i["user"]["login"])
        ])

    def page(self, request, tail, items):
        size = min(int(request.query.get("per_page", 30)), 100)
        page = int(request.query.get("page", 1))

        def link(number, relation):
            query = urlencode(request.query | {"page": number})
            return f'<{self.api}/repositories/1/{tail}?{query}>; rel="{relation}"'

        links = [link(1, "first")] + [link(page + 1, "next")] * (page * size < len(items))
        return 200, items[(page - 1) * size:page * size], {"Link": ", ".join(links)}

    def serve_git(self, request):
        scheme, _, login = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() != "basic" or base64.b64decode(login).split(b":")[1] != TOKEN.encode():
            return 401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'}
        variables = {
            "GIT_PROJECT_ROOT": str(self.root),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": self.login,  # who may push
            "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
            "REQUEST_METHOD": request.method,
            "PATH_INFO": request.path,
            "QUERY_STRING": urlencode(request.query),
            "CONTENT_TYPE": request.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": request.headers.get("Content-Encoding", ""),
        }
        done = subprocess.run(
            ["git", "http-backend"], env=variables, input=request.body, capture_output=True
        )
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        return int(headers.pop("Status", "200")[:3]), body, headers


class Job(Project):
    """A job's workspace and variables."""

    @property
    def outputs(self):
        lines = (self.path.parent / "output").read_text().splitlines()
        return dict(line.split("=", 1) for line in lines)

    @property
    def summary(self):
        return (self.path.parent / "summary").read_text()


class Runner:
    """Starts jobs for `upstream`, the repository that the hub serves."""

    def __init__(self, hub, upstream):
        self.hub, self.upstream, self.run_id = hub, upstream, 20_000_000_000

    def job(self, event, payload, sha=None, ref="refs/heads/main"):
        self.run_id += 1
        folder = self.hub.root / f"job-{self.run_id}"
        for name in "workspace", "temp":
            (folder / name).mkdir(parents=True)
        repository = {"id": 1, "full_name": REPOSITORY, "default_branch": "main"}
        (folder / "event.json").write_text(json.dumps({"repository": repository} | payload))
        variables = {
            "ACTIONS": "true",
            "EVENT_NAME": event,
            "EVENT_PATH": folder / "event.json",
            "SHA": sha or "",
            "REF": ref,
            "REPOSITORY": REPOSITORY,
            "SERVER_URL": self.hub.url,
            "API_URL": self.hub.api,
            "GRAPHQL_URL": self.hub.url + "/api/graphql",
            "RUN_ID": self.run_id,
            "RUN_ATTEMPT": 1,
            "JOB": "gate",
            "WORKSPACE": folder / "workspace",
            "OUTPUT": folder / "output",
            "STEP_SUMMARY": folder / "summary",
            "ENV": folder / "env",
            "PATH": folder / "path",
            "TOKEN": TOKEN,
        }
        env = {f"GITHUB_{name}": str(value) for name, value in variables.items()}
        job = Job(folder / "workspace", self.upstream.env | env)
        job.env["RUNNER_TEMP"] = str(folder / "temp")
        if sha:
            self.checkout(job, sha)
        return job

    def checkout(self, job, sha):
        """As actions/checkout does by default, but leaving no credentials."""
        job.git("init", "-q", "-b", "master")
        job.git("remote", "add", "origin", f"{self.hub.url}/{REPOSITORY}")
        source = f"file://{self.upstream.path}"
        job.git("fetch", "-q", "--depth=1", source, f"+{sha}:refs/remotes/pull/merge")
        job.git("checkout", "-q", "--detach", sha)

    def branch(self, *commits, start="main"):
        """Makes the branch `topic` from (files, message) pairs, and goes back to main."""
        self.upstream.git("checkout", "-q", "-B", "topic", start)
        ids = [self.upstream.commit(*commit) for commit in commits]
        self.upstream.git("checkout", "-q", "main")
        return ids[-1]

    def pull_request(self, **fields):
        """For the test merge of `topic`, with a base.sha that lags at the branch point."""
        git = self.upstream.git
        git("checkout", "-q", "--detach", "main")
        git("merge", "-q", "--no-ff", "-m", "Merge topic into main", "topic")
        merge = git("rev-parse", "HEAD")
        git("update-ref", f"refs/pull/{PULL}/merge", merge)
        git("checkout", "-q", "main")
        pull = {
            "number": PULL,
            "base": {"ref": "main", "sha": git("merge-base", "main", "topic")},
            "head": {"ref": "topic", "sha": git("rev-parse", "topic"), "repo": None},
            "labels": [],
        }
        payload = {"pull_request": pull | fields}
        return self.job("pull_request", payload, merge, f"refs/pull/{PULL}/merge")

    def push(self, before, branch="main", **fields):
        after = self.upstream.git("rev-parse", branch)
        payload = {"before": before, "after": after} | fields
        return self.job("push", payload, after, f"refs/heads/{branch}")


@pytest.fixture(name="hub")
def hub_fixture(tmp_path):
    hub = Hub(tmp_path)
    yield hub
    hub.close()


@pytest.fixture(name="runner")
def runner_fixture(hub, new_project):
    (hub.root / REPOSITORY).parent.mkdir()
    upstream = new_project(REPOSITORY)
    upstream.git("config", "uploadpack.allowAnySHA1InWant", "true")
    return Runner(hub, upstream)


THRESHOLD = "the threshold is 2%"  # follows the name of a failing row


class Rendered(HTMLParser):
    """Markdown as GitHub's parser makes it, with raw HTML let through."""

    def __init__(self, markdown):
        super().__init__()
        self.tags, self.rows, self.text, self.prose, self.open = set(), [], "", "", []
        extensions = "-e table -e autolink -e strikethrough -e tasklist -e footnotes".split()
        command = ["cmark-gfm", "--unsafe", *extensions]
        self.feed(subprocess.check_output(command, input=markdown, encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.open.append(tag)
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        while self.open.pop() != tag:
            pass

    def handle_data(self, data):
        self.text += data
        self.prose += "" if "code" in self.open else data
        if "td" in self.open or "th" in self.open:
            self.rows[-1][-1] += data


def metric(name, verdict="unchanged", change=0.0, **fields):
    figures = {"base": 1.0, "head": 1 + change, "low": change - 0.01, "high": change + 0.01}
    row = {"id": name, "unit": "s", "better": "lower", "gated": True, "verdict": verdict}
    return row | figures | {"change": change, "pairs": 10, "threshold": 0.02} | fields


def write_result(path, metrics, **fields):
    """A result file, as anyone could write one."""
    failing = any(m["verdict"] == "regression" for m in metrics)
    result = {
        "schema": 1,
        "id": path.stem,
        "verdict": "regression" if failing else "pass",
        "base": {"commit": "a" * 40},
        "head": {"commit": "b" * 40},
        "metrics": metrics,
    }
    path.write_text(json.dumps(result | fields))
    return path
