"""The action's main step, started as the runner starts it, from what action.yml says."""

import hashlib
import io
import json
import os
import platform
import re
import shutil
import signal
import subprocess
import tarfile
from pathlib import Path

import histories
import pytest
import yaml
from conftest import NOISEGATE, REPORTER_CONFIG, ROOT
from github import REPOSITORY, TOKEN, Fault, metric, write_result

pytest_plugins = ["github"]

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEP, STOP = [step for step in ACTION["runs"]["steps"] if "run" in step]
VERSION = re.search(r"VERSION ([\d.]+) DESC", (ROOT / "CMakeLists.txt").read_text())[1]
STAND_IN = f"#!/bin/sh\necho noisegate {VERSION}\n".encode()


def start(job, context=None, source=ROOT, **inputs):
    values = {f"inputs.{name}": spec["default"] for name, spec in ACTION["inputs"].items()}
    values |= {"inputs.token": TOKEN, "inputs.binary": str(NOISEGATE)}
    values |= {f"inputs.{name}": value for name, value in inputs.items()} | (context or {})
    env = {name: values.get(text.strip("${} "), "") for name, text in STEP["env"].items()}
    assert "${{" not in STEP["run"]
    return subprocess.Popen(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", STEP["run"]],
        cwd=job.path,
        env=job.env | env | {"GITHUB_ACTION_PATH": str(source)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def step(job, context=None, **inputs):
    process = start(job, context, **inputs)
    log = process.communicate()[0]
    return process.returncode, log


@pytest.fixture
def job(runner):
    runner.upstream.commit_reporter()
    runner.branch(({"cost": "110"}, "slower"))
    return runner.pull_request()


def test_a_build_gets_the_jobs_input_variables_and_none_of_the_actions(runner, tmp_path):
    config = f"build: env | grep ^INPUT_ > {tmp_path}/seen\n"
    runner.upstream.commit_reporter(100, config + REPORTER_CONFIG)
    runner.branch(({"file": "x"}, "change"))
    job = runner.pull_request()
    job.env["INPUT_LEN"] = "4096"
    assert step(job)[0] == 0 and (tmp_path / "seen").read_text() == "INPUT_LEN=4096\n"


def test_one_step_gates_comments_and_leaves_its_outputs(job, hub):
    code, log = step(job)
    assert code == 1, log
    assert "Regression" in hub.comment and job.outputs["verdict"] == "regression"
    assert Path(job.outputs["result"]).is_file()
    assert job.outputs["artifact"].startswith("noisegate-gate-0-")


def test_a_failed_build_is_stored_in_the_given_database(job, tmp_path):
    db = tmp_path / "given.db"
    code, log = step(job, command="build", db=str(db), arguments="--accept nonsense")
    assert code == 2 and db.exists() and "empty database" not in log, log


def test_inputs_are_never_evaluated(job, hub):
    code, log = step(job, arguments="--accept '* 20% $(touch made) `touch made`'\n--seed 1")
    assert code == 0, log
    assert "touch made" in hub.comment and not (job.path / "made").exists()
    assert step(job, arguments="'open")[0] == 2


def test_the_jobs_of_a_matrix_leave_the_comment_to_the_merge(job, hub):
    results = Path(job.env["RUNNER_TEMP"], "noisegate-results", "noisegate")
    for index in 0, 1:
        matrix = {"strategy.job-index": str(index), "strategy.job-total": "2"}
        step(job, matrix, shard=f"{index + 1}/2")
        (results / job.outputs["artifact"]).mkdir(parents=True)
        shutil.copy(job.outputs["result"], results / job.outputs["artifact"])
    step(job, matrix)
    assert not hub.comments
    code, log = step(job, command="report")
    assert code == 1, log
    assert "Regression" in hub.comment and job.outputs["verdict"] == "regression"


def test_jobs_that_look_alike_keep_their_results_until_they_are_run_again(runner):
    job = runner.job("push", {})
    results = Path(job.env["RUNNER_TEMP"], "noisegate-results", "noisegate")

    def upload(attempt, gpu, verdict):
        job.env["GITHUB_RUN_ATTEMPT"] = str(attempt)
        assert step(job, binary="true") == (0, "")
        (folder := results / job.outputs["artifact"]).mkdir(parents=True)
        hardware = {"gpus": [{"model": gpu}]}
        write_result(folder / f"{gpu}.json", [metric("a:wall", verdict)], hardware=hardware)

    upload(9, "H100", "regression")
    upload(9, "L40S", "unchanged")
    code, log = step(job, command="report")
    assert code == 1 and "H100" in log and "L40S" in log
    upload(10, "H100", "unchanged")
    assert step(job, command="report")[0] == 0


def test_import_takes_the_downloaded_files_and_wants_some(runner):
    job = runner.job("workflow_run", {})
    assert step(job, command="import")[0] == 2
    folder = Path(job.env["RUNNER_TEMP"], "noisegate-results", "noisegate")
    write_result(folder / "one.json", [metric("a:wall")])
    assert step(job, command="import")[0] == 0
    assert len(job.with_json("runs").json["runs"]) == 1


BRANCH = "noisegate-history"


def downloaded(runner, index, before, after, event="push"):
    """A job on an empty disk, which has the result of one commit."""
    job = runner.job(event, {})
    job.env["NOISEGATE_DB"] = str(job.path.parent / "own.db")
    origin = {"project": REPOSITORY, "branch": "main", "default_branch": "main"}
    run = histories.result(index, [histories.metric(before, after)], origin=origin)
    job.write({"../temp/noisegate-results/noisegate/one.json": json.dumps(run)})
    return job


def kept(runner):
    return runner.upstream.git("ls-tree", "-r", "--name-only", BRANCH).split()


def test_jobs_that_add_to_the_branch_at_once_lose_nothing(runner, hub):
    runner.upstream.commit({})
    jobs = [downloaded(runner, i, 1 + (i > 4), 1 + (i >= 4)) for i in range(1, 5)]
    hub.faults.append(Fault("POST", "git-receive-pack", 500))
    processes = [start(job, command="import", history=BRANCH) for job in jobs]
    assert [(process.communicate()[0], process.returncode)[1] for process in processes] == [0] * 4
    tip = runner.upstream.git("rev-parse", BRANCH)
    assert step(jobs[0], command="import", history=BRANCH)[0] == 0
    assert len(kept(runner)) == 4 and runner.upstream.git("rev-parse", BRANCH) == tip

    code, log = step(jobs[0], command="changes", history=BRANCH)
    assert code == 0 and histories.commit(4) in hub.issues[0]["body"], log
    assert histories.values(*histories.ask(jobs[0], "history")) == [1, 1, 1, 1, 2]
    files = [path for path in Path(jobs[0].env["RUNNER_TEMP"]).rglob("config") if path.is_file()]
    assert files and not any("uthorization" in path.read_text() for path in files)


@pytest.mark.parametrize("event, trigger", [("pull_request", ""), ("workflow_run", "pull_request")])
def test_a_pull_requests_results_never_reach_the_branch(runner, hub, event, trigger):
    context = {"github.event.workflow_run.event": trigger}
    code, log = step(downloaded(runner, 1, 1, 2, event), context, command="import", history=BRANCH)
    assert code == 2 and "Only the results of a push" in log and not hub.requests


def test_a_measuring_job_takes_its_trends_from_the_branch_and_only_reads_it(runner, hub, tmp_path):
    before = runner.upstream.commit_reporter()
    runner.upstream.commit({"cost": "90"})
    push = runner.push(before)
    assert step(push, history=BRANCH, db=str(tmp_path / "lost.db"))[0] == 0
    (results := Path(push.env["RUNNER_TEMP"], "noisegate-results", "noisegate")).mkdir(parents=True)
    shutil.copy(push.outputs["result"], results)
    assert step(push, command="import", history=BRANCH)[0] == 0

    runner.branch(({"cost": "120"}, "slower"))
    hub.requests.clear()
    code, log = step(runner.pull_request(), history=BRANCH)
    assert code == 1 and "empty database" not in log and re.search("[▁-█]{3}", hub.comment), log
    assert not any("receive-pack" in str((r.path, r.query)) for r in hub.requests)


def test_a_branch_that_cannot_be_read_stops_the_issue_but_not_the_gate(job, hub):
    hub.faults.append(Fault("GET", "info/refs", 500))
    code, log = step(job, history=BRANCH)
    assert code == 1 and "branch could not be read" in log
    hub.faults.append(Fault("GET", "info/refs", 500))
    code, log = step(job, command="changes", history=BRANCH)
    assert code == 2 and "branch could not be read" in log


def test_the_actions_own_steps_are_pinned_to_commits():
    used = [step["uses"] for step in ACTION["runs"]["steps"] if "uses" in step]
    assert used and all(re.fullmatch(r".*@[0-9a-f]{40}", name) for name in used)


def stop(job):
    env = job.env | {"GITHUB_ACTION_PATH": str(ROOT)}
    subprocess.run(["bash", "-c", STOP["run"]], env=env, check=True)


@pytest.mark.parametrize("container", [False, True])
def test_noisegate_hides_the_token_and_can_be_cancelled(runner, hub, tmp_path, container):
    started = tmp_path / "started"
    os.mkfifo(started)
    config = f"benchmarks: [{{name: hang, run: 'echo >{started}; sleep 600'}}]"
    runner.upstream.commit_reporter(config=config)
    runner.branch(({"cost": "110"}, "change"))
    process = start(job := runner.pull_request())
    started.read_text()
    try:
        environment = Path(f"/proc/{process.pid}/environ").read_text()
    except PermissionError:
        environment = ""
    if container:
        stop(job)
    else:
        process.send_signal(signal.SIGINT)
    assert "cancelled" in process.communicate()[0]
    assert process.returncode == 2 and TOKEN not in environment and not hub.comments
    assert histories.ask(job, "runs")[0]["label"] == "cancelled"
    stop(job)


def test_a_noisegate_on_the_path_is_used_and_leaves_the_path_in_order(runner):
    job = runner.job("push", {})
    job.env["PATH"] = f"{NOISEGATE.parent}:{job.env['PATH']}"
    assert step(job, command="install", binary="") == (0, "")
    assert not Path(job.env["GITHUB_PATH"]).exists()


@pytest.fixture
def bare_runner(runner):
    """A job on a machine without noisegate, and a source tree that is quick to build."""
    job = runner.job("push", {})
    if shutil.which("noisegate"):
        pytest.skip("noisegate is installed here")
    shutil.copytree(ROOT / "action", job.path / "action")
    for layer in "cli config engine gate github helpers include report runner store util".split():
        job.write({f"{layer}/file.c": ""})
    cmake = f"""\
        cmake_minimum_required(VERSION 3.22)
        project(noisegate VERSION {VERSION} LANGUAGES NONE)
        message("building with token [$ENV{{GITHUB_TOKEN}}]")
        install(PROGRAMS noisegate DESTINATION bin)
        """
    job.write({"CMakeLists.txt": cmake, "noisegate": STAND_IN})
    return job


def install(job, context=None):
    code, log = step(job, context, source=job.path, command="install", binary="")
    assert code == 0, log
    assert Path(Path(job.env["GITHUB_PATH"]).read_text().split()[-1], "noisegate").is_file()
    return log


def test_it_is_built_once_for_a_runner_and_version(bare_runner):
    assert "building with token []" in install(bare_runner)
    assert "building" not in install(bare_runner)
    bare_runner.write({"helpers/file.c": "changed"})
    assert "building" in install(bare_runner)


def publish(hub, job, program=STAND_IN):
    """A release of the job's source. Returns the tarball's address."""
    archive, entry = io.BytesIO(), tarfile.TarInfo("top/bin/noisegate")
    entry.size, entry.mode = len(program), 0o755
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        tar.addfile(entry, io.BytesIO(program))
    name = f"noisegate-{VERSION}-linux-{platform.machine()}.tar.gz"
    digest = hashlib.sha256(archive.getvalue()).hexdigest()
    release = f"/acme/noisegate/releases/download/v{VERSION}"
    hub.files[f"{release}/{name}"] = archive.getvalue()
    hub.files[f"{release}/SHA256SUMS"] = f"{digest}  {name}\n".encode()
    hub.files[f"{release}/SOURCE"] = subprocess.check_output([job.path / "action/source-digest.sh"])
    return f"{release}/{name}"


def install_at(job, ref):
    return install(job, {"github.action_repository": "acme/noisegate", "github.action_ref": ref})


@pytest.mark.parametrize("intact", [True, False])
def test_a_release_is_downloaded_if_its_checksum_holds(bare_runner, hub, intact):
    hub.files[publish(hub, bare_runner)] += b"" if intact else b"\0"
    assert ("building" in install_at(bare_runner, f"v{VERSION}")) != intact


def test_a_pinned_commit_gets_the_release_only_if_it_has_the_same_source(bare_runner, hub):
    publish(hub, bare_runner)
    assert "building" not in install_at(bare_runner, "a" * 40)
    bare_runner.write({"engine/file.c": "changed"})
    assert "building" in install_at(bare_runner, "b" * 40)


def test_a_release_that_does_not_start_says_why(bare_runner, hub):
    publish(hub, bare_runner, b"#!/bin/sh\necho GLIBC_2.28 not found >&2; exit 1\n")
    log = install_at(bare_runner, f"v{VERSION}")
    assert "GLIBC_2.28 not found" in log and "::warning" in log


@pytest.mark.parametrize(
    "path",
    [*ROOT.glob(".github/workflows/*"), *ROOT.glob("examples/workflows/*")],
    ids=lambda path: path.name,
)
def test_workflows_limit_permissions_and_concurrency_and_use_real_inputs(path):
    workflow = yaml.safe_load(path.read_text())
    assert isinstance(workflow["permissions"], dict) and workflow["concurrency"]["group"]
    for used in (used for job in workflow["jobs"].values() for used in job.get("steps", [])):
        if "noisegate" in used.get("uses", ""):
            assert used["uses"].endswith(f"@v{VERSION}")
            assert set(used.get("with", {})) <= set(ACTION["inputs"])
