"""The database and the result file under faults, and across versions."""

import json
import os
import resource
import shutil
import signal
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from conftest import NOISEGATE, ROOT
from histories import (
    START, ask, csv_text, iso, metric, result, revision, sql, store, values, write_results
)

VERSIONS = sorted((ROOT / "tests" / "fixtures" / "versions").glob("[0-9]*"))


@pytest.fixture
def db(project):
    return Path(project.env["NOISEGATE_DB"])


def wide_run(index, metrics=50):
    return result(index, [metric(1, 1, f"b{n}:wall", pairs=10) for n in range(metrics)])


def run_limited(project, limits, *arguments):
    return subprocess.run(
        [NOISEGATE, *arguments], cwd=project.path, env=project.env, preexec_fn=limits,
        capture_output=True, text=True,
    )


def test_sixteen_writers_lose_nothing_when_one_is_killed_mid_write(project, db):
    doomed, *others = write_results(project, [wide_run(i) for i in range(1, 17)])
    os.mkfifo(project.path / "pipe.csv")
    victim = project.start("import", doomed, "pipe.csv")
    with open(project.path / "pipe.csv", "w"):  # returns once its run is written, uncommitted
        assert Path(f"{db}-journal").exists()
        writers = [project.start("import", name) for name in others]
        victim.kill()
        victim.communicate()
    assert [writer.communicate()[1] for writer in writers] == [""] * 15
    assert sql(project, "PRAGMA integrity_check") == [("ok",)]
    whole = "SELECT run || '.json', count(*) FROM comparisons JOIN samples USING (comparison)"
    assert sql(project, whole + " GROUP BY run") == [(name, 500) for name in others]


def test_sixteen_writers_may_all_find_the_database_new(project):
    names = write_results(project, [result(i, [metric(i, i + 1)]) for i in range(1, 17)])
    writers = [project.start("import", name) for name in names]
    assert [writer.communicate()[1] for writer in writers] == [""] * 16
    assert values(*ask(project, "history")) == list(range(1, 18))


def test_a_reader_rolls_back_what_a_killed_writer_left_in_the_file(project, db):
    store(project, wide_run(1))
    before = db.read_bytes()

    def die_on_growing():
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before), len(before)))

    killed = run_limited(project, die_on_growing, "import", *write_results(project, [wide_run(2)]))
    assert killed.returncode == -signal.SIGXFSZ and db.read_bytes() != before
    assert len(ask(project, "runs")) == 1
    assert db.read_bytes() == before


def test_a_full_disk_leaves_the_file_as_it_was(project, db):
    store(project, wide_run(1))
    before = db.read_bytes()

    def no_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(before), len(before)))

    run = run_limited(project, no_room, "import", *write_results(project, [wide_run(2)]))
    assert run.returncode == 2 and str(db) in run.stderr and "disk" in run.stderr
    assert db.read_bytes() == before


def test_a_file_system_that_fills_up_leaves_the_file_as_it_was(project, db, tmp_path):
    store(project, wide_run(1))
    (name,) = write_results(project, [wide_run(2, 500)])
    (tmp_path / "small").mkdir()

    def on_small_disk(spare, script):
        mount = f"mount -t tmpfs -o size={db.stat().st_size + spare} none ../small && "
        return subprocess.run(
            ["unshare", "-rm", "sh", "-c", mount + script, NOISEGATE], cwd=project.path,
            env=project.env, capture_output=True, text=True,
        )

    if on_small_disk(0, "true").returncode:
        pytest.skip("this user may not mount a file system")
    for spare in 0, 100_000:  # no room for the journal, or none for the file to grow
        for command in f"import {name}", "backup ../small/copy.db":
            run = on_small_disk(spare, f"""cp "$NOISEGATE_DB" ../small/db
                "$0" {command} --db ../small/db; echo $?; cmp "$NOISEGATE_DB" ../small/db
                ls -A ../small""")
            assert run.stdout == "2\ndb\n" and "disk is full" in run.stderr, run.stderr


def without_write_access(project, folder):
    """A function that runs noisegate as a user who may not write to the folder."""
    folder.chmod(0o555)
    # Root may write anywhere, unless it gives that up.
    plain = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    if subprocess.run([*plain, "touch", folder / "probe"], capture_output=True).returncode == 0:
        pytest.skip("permissions do not bind this user")
    return lambda *arguments: subprocess.run(
        [*plain, NOISEGATE, *arguments], cwd=project.path, env=project.env,
        capture_output=True, text=True,
    )


def test_a_read_only_folder_can_be_read_but_not_written(project, tmp_path):
    db = tmp_path / "kept" / "results.db"
    project.env["NOISEGATE_DB"] = str(db)
    store(project, wide_run(1))
    before = db.read_bytes()
    run = without_write_access(project, db.parent)
    refused = run("import", *write_results(project, [wide_run(2)]))
    assert refused.returncode == 2 and "folder must be writable" in refused.stderr
    assert run("history").returncode == 0
    assert db.read_bytes() == before


def overwrite_last_page(project, db):
    db.write_bytes(db.read_bytes()[:-4096] + b"\xa5" * 4096)


def truncate(project, db):
    db.write_bytes(db.read_bytes()[:20000])


def replace_by_text(project, db):
    db.write_text("Notes that somebody would miss.\n" * 10)


def replace_by_another_database(project, db):
    db.unlink()
    sql(project, "CREATE TABLE invoices (total)")


def raise_version(project, db):
    sql(project, "PRAGMA user_version = 1000")


@pytest.mark.parametrize(
    "spoil, complaint",
    [
        (overwrite_last_page, "damaged"),
        (truncate, "damaged"),
        (replace_by_text, "not a database"),
        (replace_by_another_database, "not a noisegate database"),
        (raise_version, "newer"),
    ],
)
def test_a_file_that_is_unfit_is_refused_and_left_as_it_was(project, db, spoil, complaint):
    store(project, wide_run(1))
    spoil(project, db)
    before = db.read_bytes()
    (name,) = write_results(project, [wide_run(2)])
    for arguments in ("import", name), ("prune", "--older-than", "0d"), ("backup", "copy.db"):
        run = project.noisegate(*arguments)
        assert run.code == 2 and complaint in run.err and str(db) in run.err
    assert db.read_bytes() == before and not list(project.path.glob("copy.db*"))


def test_a_run_that_cannot_be_stored_is_still_reported(project, db):
    replace_by_text(project, db)
    project.commit_reporter(100)
    project.commit({"cost": "110"})
    run = project.gate()
    assert run.code == 2 and "bench/work:value" in run.out and "not a database" in run.text
    assert run.metric("bench/work:value")["verdict"] == "regression"


@pytest.mark.parametrize("url", ["postgres://me:hunter2@db.invalid/perf", "file:a.db?mode=ro"])
def test_a_url_is_refused_before_any_work_and_not_repeated(project, url):
    project.commit_reporter(100)
    project.commit({"cost": "110"})
    for run in project.gate("--db", url), project.noisegate("runs", env={"NOISEGATE_DB": url}):
        assert run.code == 2 and "is a URL" in run.err and "hunter2" not in run.text
    assert project.git("status", "--porcelain") == "" and not project.result_file.exists()


@pytest.mark.parametrize("lock", ["BEGIN", "BEGIN EXCLUSIVE"])
def test_a_deadline_ends_the_wait_for_a_busy_database(project, db, lock):
    store(project, wide_run(1, 1))
    project.commit_reporter(100)
    project.commit({"cost": "110"})
    with closing(sqlite3.connect(db, isolation_level=None)) as holder:
        holder.execute(lock).execute("SELECT count(*) FROM runs").fetchall()
        run = project.gate("--deadline", "1s")
    assert run.code == 2 and "another process held it" in run.out and run.json["verdict"] == "error"
    assert len(ask(project, "runs")) == 1


def test_reading_makes_no_database(project, db):
    for command in "history", "changes", "runs":
        run = project.noisegate(command)
        assert run.code == 2 and "no database" in run.err and not db.exists()


def test_each_project_has_a_database_of_its_own(new_project, tmp_path):
    first, clone, other = map(new_project, ("first", "clone", "other"))
    for project in first, clone, other:
        del project.env["NOISEGATE_DB"]
        owner = "them" if project is other else "us"
        project.git("remote", "add", "origin", f"https://example.invalid/{owner}/app.git")
    store(first, wide_run(1, 1))
    assert len(ask(clone, "runs")) == 1 and other.noisegate("runs").code == 2
    assert len(list((tmp_path / "home/.local/share/noisegate").glob("app*.db"))) == 1


def test_the_folder_that_an_import_makes_for_the_database_is_private(project, tmp_path):
    del project.env["NOISEGATE_DB"]
    store(project, wide_run(1, 1))
    assert (tmp_path / "home/.local/share/noisegate").stat().st_mode & 0o777 == 0o700


def test_a_backup_taken_during_a_write_holds_what_was_committed(project):
    store(project, wide_run(1))
    os.mkfifo(project.path / "pipe.csv")
    writer = project.start("import", *write_results(project, [wide_run(2)]), "pipe.csv")
    with open(project.path / "pipe.csv", "w") as pipe:
        assert project.noisegate("backup", "copies/first.db").code == 0
        pipe.write(csv_text([1]))
    assert writer.communicate()[1] == ""
    assert [len(ask(project, "runs", *db)) for db in ([], ["--db", "copies/first.db"])] == [2, 1]
    assert "exists already" in project.noisegate("backup", "copies/first.db").err


def test_prune_drops_old_samples_and_keeps_the_summaries(project, db):
    old, new = wide_run(1, 300), wide_run(9)
    store(project, old, new)
    history, size = ask(project, "history"), db.stat().st_size
    arguments = "prune", "--older-than", iso(START + 5 * 86400)
    assert project.noisegate(*arguments, "--dry-run").out.startswith("Would drop 6000 raw")
    assert project.noisegate(*arguments).out.startswith("Dropped 6000 raw")
    assert sql(project, "SELECT count(*) FROM samples") == [(500,)]
    assert ask(project, "history") == history and db.stat().st_size < size
    shown = project.with_json("runs", old["id"]).metric("b0:wall")
    assert (shown["head"], shown["pairs"], shown["samples"]["head"]) == (1, 10, [])


def test_prune_logs_leaves_no_log_or_secret_anywhere_in_a_file_of_version_1(project, db):
    shutil.copy(VERSIONS[0] / "with-secrets.db", db)
    secrets = b"logged-line", b"freed-line", b"url-password", b"env-token-value", b"config-token"
    assert all(secret in db.read_bytes() for secret in secrets)
    project.env["HF_TOKEN"] = "env-token-value"
    history, samples = ask(project, "history"), sql(project, "SELECT base, head FROM samples")

    assert project.noisegate("prune", "--logs", "--dry-run").out.startswith("Would drop")
    assert db.read_bytes() == (VERSIONS[0] / "with-secrets.db").read_bytes()
    assert project.noisegate("prune", "--logs").out.startswith("Dropped the log text of 1 finding,")
    assert [secret for secret in secrets if secret in db.read_bytes()] == []
    assert list(db.parent.glob(f"{db.name}*")) == [db]
    assert [s["points"] for s in ask(project, "history")] == [s["points"] for s in history]
    assert sql(project, "SELECT base, head FROM samples") == samples
    assert sql(project, "SELECT message FROM findings") == [("`fetch ***` exited with status 1",)]


def spoilt(**more):
    return json.dumps(result(1, [metric(1, 2)]) | more)


@pytest.mark.parametrize(
    "text, complaint",
    [
        (spoilt(schema=1000), "newer"),
        (spoilt(schema=0), "not a result file"),
        (spoilt(schema=None), "not a result file"),
        (spoilt(id="../../escape"), "id: expected"),
        (spoilt(head=revision(1, commit="<script>")), "not a commit id"),
        (spoilt(metrics=[metric(1, 2, verdict="regression")]), "findings say `regression`"),
        (spoilt(metrics=[metric(1, 2, samples={"base": [1]})]), "differ in length"),
        (spoilt(metrics=[metric(1, 2)] * 2), "listed twice"),
        (spoilt()[:200], "line 1:"),
        ("[" * 100_000, "nested"),
        ("[" + "0," * 8_000_001 + "0]", "limit"),
        (spoilt(benchmarks=[{}] * 500_000), "500000 objects"),
        (spoilt(inputs=dict.fromkeys(range(1101), "")), "1100 members"),
        (spoilt(comparisons=[{"metrics": []}] * 10_001), "10000 comparisons"),
        (spoilt(head=revision(1, parents=["a"] * 1001)), "1000 parents"),
        (spoilt(note="@").replace("@", "\1" * (22 << 20)), "larger than the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_result_file_that_is_unfit_is_refused(project, text, complaint):
    project.write({"result.json": text.encode()})
    run = project.noisegate("import", "result.json")
    assert run.code == 2 and "result.json" in run.err and complaint in run.err


def test_an_endless_result_file_is_refused(project):
    run = project.noisegate("import", "/dev/zero")
    assert run.code == 2 and "larger than the limit" in run.err


def test_a_result_file_may_have_a_byte_order_mark_and_unknown_members(project):
    project.write({"result.json": "\ufeff" + spoilt(later={"a": 1}) + "\r\n"})
    assert project.noisegate("import", "result.json").code == 0


def holds(actual, expected):
    """Whether all that was written is still there. Later versions may add members."""
    if isinstance(expected, dict):
        return all(name in actual and holds(actual[name], expected[name]) for name in expected)
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(holds, actual, expected))
    return actual == expected


@pytest.mark.parametrize("version", VERSIONS, ids=lambda path: path.name)
@pytest.mark.parametrize("source", ["database", "result files"])
def test_every_released_format_opens_whole(project, db, version, source):
    files = sorted(version.glob("result-*.json"))
    if source == "database":
        shutil.copy(version / "results.db", db)
    else:
        assert project.noisegate("import", *files, version / "history.csv").code == 0
    assert len(ask(project, "runs")) == len(files) > 0
    for path in files:
        written = json.loads(path.read_text())
        del written["schema"]
        assert holds(project.with_json("runs", written["id"]).json, written)
    series = json.loads((version / "series.json").read_text())["series"]
    assert holds(ask(project, "history"), series)
    if source == "database":
        assert db.read_bytes() == (version / "results.db").read_bytes()

    # Writing upgrades the file, and the series go on.
    last = series[-2]
    store(project, result(
        9000, [metric(1, 2, last["id"], unit=last["unit"])], origin={"project": "team/app"},
        hardware={"cpu": last["machine"]},
    ))
    last["points"] += [{"value": 1}, {"value": 2}]
    assert holds(ask(project, "history"), series)
    assert sql(project, "PRAGMA foreign_key_check") == []


def old_series(project, db, version, name, unit):
    """Gives one series of a released database this name and unit, and returns it."""
    shutil.copy(version / "results.db", db)
    label = f"name = '{name}', metric = '{name}', unit = '{unit}'"
    sql(project, f"UPDATE series SET {label} WHERE name = 'generate:wall'")
    (series,) = ask(project, "history", "b/*")
    return series


def go_on(project, series, index, **changed):
    """The number of points by unit, after one more run."""
    store(project, result(
        index, [metric(1, 2, series["id"], **changed)], hardware={"cpu": series["machine"]},
        origin={"project": "https://example.invalid/team/app.git"},
    ))
    return {each["unit"]: len(each["points"]) for each in ask(project, "history", "b/*")}


@pytest.mark.parametrize("upgraded", [False, True], ids=["by 0.1.0", "opened by 0.2.0"])
@pytest.mark.parametrize(
    "stored, true", [("bytes/s", "bits/s"), ("bits/s", "bytes/s"), ("bytes", "bytes")]
)
def test_a_unit_of_0_1_0_is_put_right_once(project, db, upgraded, stored, true):
    series = old_series(project, db, VERSIONS[0], "b/link:value", stored)
    if upgraded:
        with closing(sqlite3.connect(db)) as connection:
            step = (ROOT / "store/schema/2.sql").read_text()
            connection.executescript(f"{step}; PRAGMA user_version = 2")
    points = len(series["points"]) + 2
    assert go_on(project, series, 9000, unit=true) == {true: points}
    other = "bits" if stored == true else stored
    assert go_on(project, series, 9005, unit=other) == {true: points, other: 2}


def test_a_unit_of_a_later_version_is_never_changed(project, db):
    series = old_series(project, db, VERSIONS[1], "b/link:value", "bytes/s")
    sql(project, "UPDATE run SET rest = json_set(rest, '$.version', '0.2.0')")
    assert go_on(project, series, 9000, unit="bits/s").keys() == {"bits/s", "bytes/s"}


def test_a_llama_bench_series_of_0_1_0_gets_todays_name(project, db):
    old = "b/ngl=-1,k=1/llama 7B 1MiB/pp512/ngl=-1,t=8,fa=-1:time"
    series = old_series(project, db, VERSIONS[0], old, "s")
    record = {"model_type": "llama 7B", "model_size": 1 << 20, "n_prompt": 512, "avg_ns": 5}
    record |= {"n_gpu_layers": -1, "n_threads": 8, "flash_attn": -1}
    project.write({"out.json": json.dumps([record])})
    today = project.with_json("parse", "--format", "llama-bench", "out.json").json["metrics"][0]
    assert series["id"] == f"b/ngl=-1,k=1/{today['id']}"
    assert go_on(project, series, 9000, unit="s") == {"s": len(series["points"]) + 2}


def test_an_older_database_is_read_and_backed_up_in_a_read_only_folder(project, db, tmp_path):
    old = tmp_path / "kept" / "results.db"
    old.parent.mkdir()
    shutil.copy(VERSIONS[0] / "results.db", old)
    run = without_write_access(project, old.parent)
    assert "generate:wall" in run("history", "--db", old).stdout
    assert run("backup", "--db", old, db).returncode == 0
    assert sql(project, "PRAGMA user_version") == [(1,)]


def test_projects_that_shared_a_series_in_version_1_are_told_apart(project, db):
    shutil.copy(VERSIONS[0] / "two-projects.db", db)
    expected = [
        ("us/app", "bench:wall", [1, 1, 2, 3]),
        ("them/lib", "bench:wall", [7, 8]),
        ("us/app", "old:wall", [1, 2]),
        ("them/lib", "renamed:wall", [7, 8]),
    ]
    for _ in "as it is", "upgraded":
        assert [(s["project"], s["id"], values(s)) for s in ask(project, "history")] == expected
        assert project.noisegate("prune", "--older-than", "99y").code == 0
