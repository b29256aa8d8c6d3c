"""`--json` and `--csv` replace an earlier output, and no other file."""

import json
import sqlite3

import pytest
from conftest import REPORTER_CONFIG

RESULT = '[{"name": "work", "value": 1, "unit": "ms"}]'


@pytest.fixture
def stored(project):
    project.write({".gitignore": "data\n", "data/set.json": "{}"})
    project.commit_reporter(100, "inputs: [data]\n" + REPORTER_CONFIG)
    project.commit({"file": "x"})
    project.env["NOISEGATE_DB"] = "own.db"
    assert project.noisegate("run", "--json", "a.json").code == 0
    project.write({"bench.json": RESULT})
    (project.path / "alias.json").symlink_to("a.json")
    sqlite3.connect(project.path / "other.json").execute("create table t(x)")
    return project


def test_an_output_replaces_no_database_and_nothing_that_is_read(stored):
    files = {path: path.read_bytes() for path in stored.path.glob("*.*") if path.is_file()}
    for command, reason in [
        ("history --json own.db", "is a database"),
        ("history --csv own.db", "is a database"),
        ("runs --json other.json", "is a database"),
        ("doctor --json own.db", "is a database"),
        ("run --db new.json --json ./new.json", "reads"),
        ("history --json x --csv ./x", "cannot both"),
        ("report a.json --json alias.json", "reads"),
        ("parse --format json bench.json --json bench.json", "reads"),
        ("compare --json bench.json cat\tbench.json true", "reads"),
        ("run --json noisegate.yml", "no .json file"),
        ("compare --json ./report.sh ./a ./b", "no .json file"),
    ]:
        run = stored.noisegate(*command.split(" "))
        assert run.code == 2 and reason in run.err and "warming" not in run.err, command
    assert {path: path.read_bytes() for path in files} == files

    run = stored.noisegate("run", "--json", "data/set.json")
    assert run.code == 2 and (stored.path / "data/set.json").read_text() == "{}"
    run = stored.noisegate("run", "--json", "late", env={"NOISEGATE_DB": "late"})
    assert run.code == 2 and stored.noisegate("runs", "--db", "late").code == 0


def test_an_output_replaces_an_earlier_one(stored):
    stored.write({"empty": "", "old.json": "cut sho"})
    for name in "empty", "empty", "old.json":
        assert stored.noisegate("history", "--json", name, "--csv", "table").code == 0
        assert json.loads((stored.path / name).read_text())["series"]


def test_an_empty_path_is_refused_before_any_work(stored):
    for line in "run --json", "run --db", "run --from", "build --out", "dashboard --out":
        command, option = line.split()
        run = stored.noisegate(command, option, "")
        assert (run.code, run.text) == (2, f"{option} is empty; give a path\n")
