"""Whole workflows under `act`, in its host mode, against the loopback hub: `./dev act`.

The action is the real one, and installs a release that the hub serves. act has its own checkout,
and the two artifact actions are stand-ins.
"""

import hashlib
import io
import json
import platform
import re
import shutil
import subprocess
import tarfile

import pytest
import yaml
from conftest import BUILD, NOISEGATE, REPORTER_CONFIG, ROOT
from github import REPOSITORY, TOKEN
from histories import ask

pytest_plugins = ["github"]

VERSION = subprocess.check_output([NOISEGATE, "--version"], text=True).split()[1]
ACTION = f"OWNER/noisegate@v{VERSION}"
WORKFLOW = ".github/workflows/noisegate.yml"
LABELS = "self-hosted", "gpu", "ubuntu-24.04"
FORK = "visitor/engine"


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """The action's files, without the builds beside them."""
    path = tmp_path_factory.mktemp("source") / "noisegate"
    shutil.copytree(ROOT, path, ignore=shutil.ignore_patterns(".*", "build", "dist", "tests"))
    return path


@pytest.fixture(scope="module")
def release():
    archive, name = io.BytesIO(), f"noisegate-{VERSION}-linux-{platform.machine()}.tar.gz"
    with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=1) as tar:
        tar.add(NOISEGATE, "top/bin/noisegate")
        tar.add(BUILD / "lib", "top/lib")
    sums = f"{hashlib.sha256(archive.getvalue()).hexdigest()}  {name}\n"
    return {name: archive.getvalue(), "SHA256SUMS": sums.encode()}


@pytest.fixture
def act(runner, hub, source, release, tmp_path):
    """Runs a workflow for a pull request that changes the cost, and gives each job's outcome."""
    for name, content in release.items():
        hub.files[f"/OWNER/noisegate/releases/download/v{VERSION}/{name}"] = content
    (artifacts := tmp_path / "artifacts").mkdir()
    stand_ins = ROOT / "tests/fixtures/actions"
    uses = re.findall(r"uses: (actions/([\w-]+)\S+)", (ROOT / "action.yml").read_text())
    actions = {name: stand_ins / folder for name, folder in uses}
    actions |= {ACTION: source, "actions/upload-artifact@v7": stand_ins / "upload-artifact"}

    def run(workflow, cost, head=REPOSITORY, config=REPORTER_CONFIG, installed=False):
        runner.upstream.write({WORKFLOW: workflow})
        runner.upstream.commit_reporter(100, config)
        tip = runner.branch(({"cost": str(cost)}, "change"))
        job = runner.pull_request(head={"ref": "topic", "sha": tip, "repo": {"full_name": head}})
        return start(job, installed)

    def start(job, installed=False):
        command = ["act", job.env["GITHUB_EVENT_NAME"], "--json", "--no-cache-server"]
        command += ["--concurrent-jobs=1"]
        command += ["--container-daemon-socket=-", "--eventpath", job.env["GITHUB_EVENT_PATH"]]
        command += ["--secret", f"GITHUB_TOKEN={TOKEN}", "--env", f"ARTIFACTS={artifacts}"]
        command += [f"--platform={label}=-self-hosted" for label in LABELS]
        command += [f"--local-repository={name}={path}" for name, path in actions.items()]
        for name in "REPOSITORY", "SERVER_URL", "API_URL", "GRAPHQL_URL":
            command += ["--env", f"GITHUB_{name}={job.env['GITHUB_' + name]}"]
        env = runner.upstream.env | {"ACT_DISABLE_VERSION_CHECK": "1"}
        env["DOCKER_HOST"] = f"unix://{tmp_path}/no-docker"
        if installed:
            env["PATH"] += f":{NOISEGATE.parent}"
        done = subprocess.run(command, cwd=job.path, env=env, capture_output=True, text=True)

        lines = [json.loads(line) for line in done.stdout.splitlines() if line.startswith("{")]
        print(*(line["msg"].rstrip() for line in lines), done.stderr, sep="\n")
        return {line["jobID"]: line["jobResult"] for line in lines if "jobResult" in line}

    run.artifacts, run.start = artifacts, start
    return run


def example(name, tmp_path):
    """Without the steps that set up a hosted machine, and with its folders among the test's."""
    text = (ROOT / "examples/workflows" / name).read_text().replace("/var/tmp", str(tmp_path))
    workflow = yaml.safe_load(text.replace("\non:", "\n'on':"))
    for job in workflow["jobs"].values():
        job["steps"] = [s for s in job["steps"] if "ccache" not in str(s)]
    return json.dumps(workflow)


def written_by_init(project, *options):
    project.commit({"Makefile": ""})
    project.noisegate("init", *options)
    return (project.path / WORKFLOW).read_text()


@pytest.mark.parametrize("options", [[], ["--action", ACTION]], ids=["installed", "action"])
@pytest.mark.parametrize("cost, outcome", [(100.5, "success"), (110, "failure")])
def test_inits_workflow_gates_comments_and_uploads(act, hub, project, options, cost, outcome):
    assert act(written_by_init(project, *options), cost, installed=not options) == {"gate": outcome}
    (result,) = act.artifacts.glob("*/*.json")
    verdict = json.loads(result.read_text())["verdict"]
    assert verdict == {"success": "pass", "failure": "regression"}[outcome]
    assert verdict.title() in hub.comment


@pytest.mark.parametrize(
    "name, check",
    [
        ("init", "gate"),
        ("gpu-runner.yml", "gate"),
        ("history.yml", "gate"),
        ("fleet.yml", "verdict"),
        ("build-then-measure.yml", "gate"),
    ],
)
def test_a_fork_is_not_run_and_fails_the_required_check(act, project, tmp_path, name, check):
    workflow = written_by_init(project) if name == "init" else example(name, tmp_path)
    config = f"build: touch {tmp_path}/built\n{REPORTER_CONFIG}"
    assert act(workflow, 90, FORK, config, installed=True)[check] == "failure"
    assert not (tmp_path / "built").exists()


def test_shards_come_to_one_verdict_and_one_comment(act, hub, tmp_path):
    workflow = json.loads(example("fleet.yml", tmp_path).replace("}}/4", "}}/2"))
    workflow["jobs"]["measure"]["strategy"]["matrix"] = {"gpu": ["h100"], "shard": [1, 2]}
    config = REPORTER_CONFIG + "    matrix: {size: [1, 2]}\n"
    assert act(json.dumps(workflow), 90, config=config)["verdict"] == "success"
    assert "size=1" in hub.comment and "size=2" in hub.comment


def test_one_job_builds_and_another_measures(act, hub, tmp_path):
    config = f"build: echo $GITHUB_JOB >> {tmp_path}/builders\n{REPORTER_CONFIG}"
    outcomes = act(example("build-then-measure.yml", tmp_path), 110, config=config)
    assert outcomes == {"build": "success", "gate": "failure"} and "Regression" in hub.comment
    assert set((tmp_path / "builders").read_text().split()) == {"build"}


def test_a_failed_build_fails_the_required_check_and_says_so(act, hub, tmp_path):
    config = f"build: grep 100 cost\n{REPORTER_CONFIG}"
    outcomes = act(example("build-then-measure.yml", tmp_path), 110, config=config)
    assert outcomes == {"build": "failure", "gate": "failure"} and "Error" in hub.comment


def test_pushes_on_empty_disks_make_a_history_and_an_issue_that_closes(act, runner, hub, tmp_path):
    workflow = json.loads(example("history.yml", tmp_path))
    for name, job in workflow["jobs"].items():
        job["env"] = {"NOISEGATE_DB": f"{tmp_path}/disks/{name}.db"}
    upstream = runner.upstream
    upstream.write({WORKFLOW: json.dumps(workflow)})
    commits, seen = [upstream.commit_reporter(100)], []
    for cost in 100.5, 125, 100:
        commits.append(upstream.commit({"cost": str(cost)}))
        for folder in act.artifacts, tmp_path / "disks":
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        outcomes = act.start(runner.push(commits[-2]))
        assert (outcomes["keep"], outcomes["tell"]) == ("success", "success")
        seen.append((outcomes["gate"], [issue["state"] for issue in hub.issues]))
    assert seen == [("success", []), ("failure", ["open"]), ("success", ["closed"])]

    (series,) = ask(upstream, "history", "work", "--db", tmp_path / "disks/tell.db")
    assert [point["commit"] for point in series["points"] if "base" in point] == commits[1:]
    assert len(upstream.git("ls-tree", "-r", "noisegate-history").splitlines()) == 3
    assert len(list(act.artifacts.glob("dashboard/*/runs/*.html"))) == 3
