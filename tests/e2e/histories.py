"""Result files and history CSVs made to order, so that a long history takes no measuring."""

import itertools
import json
import sqlite3
from contextlib import closing
from datetime import datetime, timezone

START = 1_700_000_000
HEADER = "commit,time,name,value,unit"
serial = itertools.count()


def commit(index):
    return f"{index + 1:040x}"[::-1]


def iso(seconds):
    return datetime.fromtimestamp(seconds, timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def revision(index, **more):
    return {
        "commit": commit(index),
        "parents": [commit(index - 1)] if index else [],
        "time": iso(START + index * 86400),
        "subject": f"Commit {index}",
    } | more


def metric(base, head, name="bench:wall", pairs=4, **more):
    change = head / base - 1 if base else None
    return {
        "id": name,
        "unit": "s",
        "better": "lower",
        "gated": True,
        "verdict": "unchanged",
        "base": base,
        "head": head,
        "change": change,
        "low": None if change is None else change - 0.002,
        "high": None if change is None else change + 0.002,
        "pairs": pairs,
        "samples": {
            "base": [base] * pairs,
            "head": [head] * pairs,
            "first": ["head", "base"] * (pairs // 2),
        },
    } | more


def result(index, metrics, **more):
    """A run on the default branch of commit `index` against the one before."""
    number = next(serial)
    return {
        "schema": 1,
        "verdict": "pass",
        "id": f"run-{number:05}",
        "time": iso(START + index * 86400 + number),
        "origin": {"branch": "main", "default_branch": "main"},
        "base": revision(index - 1),
        "head": revision(index),
        "hardware": {"cpu": "Test CPU", "kernel": "6.1"},
        "metrics": metrics,
    } | more


def write_results(project, results):
    names = [f"{each['id']}.json" for each in results]
    project.write({name: json.dumps(each) for name, each in zip(names, results)})
    return names


def store(project, *results):
    run = project.noisegate("import", *write_results(project, results))
    assert run.code == 0, run.err
    return run


def csv_text(values, name="m", unit="s"):
    rows = (f"{commit(i)},{START + i * 86400},{name},{v},{unit}\n" for i, v in enumerate(values))
    return HEADER + "\n" + "".join(rows)


def store_csv(project, text, *options):
    project.write({"history.csv": text if isinstance(text, bytes) else text.encode()})
    return project.noisegate("import", "--format", "history-csv", "history.csv", *options)


def ask(project, command, *options):
    """The first list that a command's JSON holds."""
    run = project.noisegate(command, "--json", "-", *options)
    assert run.code == 0, run.err
    return next(iter(json.loads(run.out).values()))


def values(series, view="value"):
    return [point[view] for point in series["points"]]


def sql(project, query, *parameters):
    with closing(sqlite3.connect(project.env["NOISEGATE_DB"])) as db, db:
        return db.execute(query, parameters).fetchall()
