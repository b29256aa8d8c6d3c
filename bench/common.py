"""What the benchmarks share: the binary, a scratch home for it, and small git repositories."""

import json
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
NOISEGATE = os.environ.get("NOISEGATE", str(ROOT / "build/release/bin/noisegate"))

Argument = str | int | Path


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder, which also holds noisegate's database and work trees meanwhile."""
    with tempfile.TemporaryDirectory(prefix="noisegate-bench-") as name:
        os.environ.update(XDG_CACHE_HOME=f"{name}/cache", NOISEGATE_DB=f"{name}/results.db")
        os.environ.pop("GITHUB_ACTIONS", None)
        yield Path(name)


def run(command: Sequence[Argument], cwd: Path | None = None) -> str:
    """The standard output of a command that has to succeed."""
    done = subprocess.run([str(word) for word in command], cwd=cwd, capture_output=True, text=True)
    if done.returncode != 0:
        raise SystemExit(f"{command} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def seconds(command: Sequence[Argument], cwd: Path | None = None) -> float:
    start = time.perf_counter()
    run(command, cwd)
    return time.perf_counter() - start


def commit(repository: Path, files: Mapping[str, str], message: str = "Change") -> str:
    """Writes and commits the files, making the repository if need be. Returns the commit's id."""
    if not (repository / ".git").exists():
        run(["git", "init", "-q", "-b", "main", repository])
    for name, text in files.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text)
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    run(["git", "add", "-A"], repository)
    run(["git", *identity, "commit", "-q", "--allow-empty", "-m", message], repository)
    return run(["git", "rev-parse", "HEAD"], repository).strip()


def result(arguments: Sequence[Argument], cwd: Path | None = None) -> Any:
    """The JSON of a noisegate subcommand, whatever its verdict."""
    command = [NOISEGATE, str(arguments[0]), "--json", "-", *map(str, arguments[1:])]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    if not done.stdout:
        raise SystemExit(f"{command} failed:\n{done.stderr}")
    return json.loads(done.stdout)


def metric(document: Any, metric_id: str) -> Any:
    found = [row for row in document["metrics"] if row["id"] == metric_id]
    if not found:
        raise SystemExit(f"no {metric_id} in the result: {document['findings']}")
    return found[0]
