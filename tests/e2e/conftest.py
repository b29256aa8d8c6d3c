"""Fixtures that drive the real binary on real git repositories, apart from the user's own setup."""

import json
import os
import subprocess
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared" / "data"
BUILD = Path(os.environ.get("NOISEGATE_BUILD", ROOT / "build" / "test"))
NOISEGATE = BUILD / "bin" / "noisegate"

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="no published sample files")

FAKE_CUDA = BUILD / "tests" / "libfake-cuda.so"
needs_fake_cuda = pytest.mark.skipif(not FAKE_CUDA.exists(), reason="the tracer was not built")

# A benchmark that reports the number in the file `cost`, so that verdicts do not depend on timing.
REPORTER = """\
#!/bin/sh
echo "[{\\"name\\": \\"work\\", \\"value\\": $(cat cost), \\"unit\\": \\"ms\\"}]"
"""
REPORTER_CONFIG = """\
benchmarks:
  - name: bench
    run: ./report.sh
    format: json
"""


@dataclass
class Run:
    code: int
    out: str
    err: str
    json: dict | None

    @property
    def text(self):
        return self.out + self.err

    def metric(self, metric_id):
        (metric,) = [m for m in self.json["metrics"] if m["id"] == metric_id]
        return metric


class Project:
    """A git repository on branch `main`, and a private home for whatever noisegate keeps."""

    def __init__(self, path, env):
        self.path, self.env, self.wrapper = path, dict(env), []

    def drop_privileges(self):
        """Has permissions bind noisegate even where the tests run as root."""
        if os.geteuid() == 0:
            self.wrapper = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]

    def git(self, *arguments):
        done = subprocess.run(
            ["git", *arguments], cwd=self.path, env=self.env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def write(self, files):
        """Writes text (dedented; executable if it starts with #!) or bytes. None deletes."""
        for name, content in files.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.unlink()
                continue
            data = content if isinstance(content, bytes) else textwrap.dedent(content).encode()
            path.write_bytes(data)
            path.chmod(0o755 if data.startswith(b"#!") else 0o644)

    def commit(self, files, message="change"):
        self.write(files)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)
        return self.git("rev-parse", "HEAD")

    def commit_reporter(self, cost=100, config=REPORTER_CONFIG):
        return self.commit({"noisegate.yml": config, "report.sh": REPORTER, "cost": str(cost)})

    def start(self, *arguments, env=None):
        return subprocess.Popen(
            [*self.wrapper, NOISEGATE, *map(str, arguments)],
            cwd=self.path,
            env=self.env | (env or {}),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        )

    def noisegate(self, *arguments, env=None):
        process = self.start(*arguments, env=env)
        out, err = process.communicate(timeout=600)
        assert "Sanitizer" not in err and "runtime error:" not in err, err
        return Run(process.returncode, out, err, None)

    def with_json(self, command, *arguments, env=None):
        """Runs a subcommand with --json, and keeps the file as `self.result_file`."""
        self.result_file = self.path.parent / f"{self.path.name}-result.json"
        self.result_file.unlink(missing_ok=True)
        run = self.noisegate(command, "--json", self.result_file, *arguments, env=env)
        if self.result_file.exists():
            run.json = json.loads(self.result_file.read_text())
        return run

    def gate(self, *arguments, env=None):
        return self.with_json("run", "--seed", 1, *arguments, env=env)


@pytest.fixture
def env(tmp_path):
    home = tmp_path / "home"
    home.mkdir()
    return {
        "PATH": os.environ["PATH"],
        "HOME": str(home),
        "LANG": "C.UTF-8",
        "NOISEGATE_LOCK": str(tmp_path / "lock"),
        "NOISEGATE_DB": str(tmp_path / "results.db"),
        # No input may take more memory than this. GCC 12's leak check can crash on the thread-local
        # storage of a library that was loaded late, such as CUPTI.
        "ASAN_OPTIONS": "hard_rss_limit_mb=2048:intercept_tls_get_addr=0",
        "G_DEBUG": "fatal-warnings",
        "G_SLICE": "always-malloc",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_NAME": "test",
        "GIT_AUTHOR_EMAIL": "test@example.invalid",
        "GIT_COMMITTER_NAME": "test",
        "GIT_COMMITTER_EMAIL": "test@example.invalid",
    }


@pytest.fixture
def new_project(tmp_path, env):
    def make(name):
        project = Project(tmp_path / name, env)
        project.path.mkdir()
        project.git("init", "-q", "-b", "main")
        return project

    return make


@pytest.fixture
def project(new_project):
    return new_project("project")


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    path = tmp_path_factory.mktemp("libraries")
    nvml = ROOT / "tests" / "fixtures" / "gpu" / "nvml.c"
    subprocess.run(["cc", "-shared", "-fPIC", nvml, "-o", path / "libnvidia-ml.so.1"], check=True)
    for name in "libcuda.so.1", "libcupti.so.13":
        (path / name).symlink_to(FAKE_CUDA)
    return path


@pytest.fixture
def gpu(project, libraries, tmp_path):
    """The real tracer runs on stand-ins for the driver and NVML, whose state is in this folder."""
    project.env |= {"LD_LIBRARY_PATH": str(libraries), "FAKE_GPU": str(tmp_path)}
    return tmp_path
