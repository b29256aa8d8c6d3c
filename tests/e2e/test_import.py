import json
from pathlib import Path

import pytest
from conftest import SHARED, needs_shared
from histories import (
    HEADER, START, ask, commit, csv_text, iso, metric, result, sql, store, store_csv, values,
    write_results,
)
from pytest import approx

CLEAN = f"{HEADER}\n00012e5,1700000000,a b,1.5,ms\n00012e6,1700003600,a b,2500,us\n"


def dump(project):
    return [sql(project, f"SELECT * FROM {view}") for view in ("runs", "samples", "readings")]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.rstrip(),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "Nightly \"figures\n\n" + CLEAN.replace(",", " , ").replace("\n", "\n\n,,,,\n"),
        CLEAN.replace(HEADER, HEADER.title()).replace("a b", '"a b"').replace("e5", "E5"),
        CLEAN.replace("1700000000", "2023-11-14T23:13:20+01:00").replace("us", "µs"),
        CLEAN.replace("1700000000", "2023-11-14 22:13:20 UTC").replace("3600", "3600000"),
        CLEAN + CLEAN,
        "unit,value,name,time,commit,x\nus,2500,a b,1700003600,00012e6,\"two\nlines\"\n"
        "ms,1.5,a b,1700000000,00012e5,\n",
    ],
)
def test_a_csv_reads_the_same_however_it_was_saved(project, text):
    assert store_csv(project, text).code == 0
    (series,) = ask(project, "history")
    assert (series["id"], series["unit"], series["better"]) == ("a b", "s", "lower")
    assert [(p["commit"], p["time"], p["value"]) for p in series["points"]] == [
        ("00012e5", iso(START), approx(0.0015)),
        ("00012e6", iso(START + 3600), approx(0.0025)),
    ]


def test_an_accent_saved_in_two_ways_is_one_series(project):
    text = CLEAN.replace("a b", "caf\u00e9", 1).replace("a b", "cafe\u0301")
    assert store_csv(project, text).code == 0
    assert [(s["id"], len(s["points"])) for s in ask(project, "history")] == [("caf\u00e9", 2)]


@pytest.mark.parametrize(
    "row, complaint",
    [
        ("abc1,1700007200,a,fast,ms", "the value `fast` is not a number"),
        ('abc1,1700007200,a,"1,5",ms', "the value `1,5` is not a number"),
        ("abc1,1700007200,a,,ms", "the value `` is not a number"),
        ("abc1,1700007200,a,nan,ms", "the value of `a` is not a finite number"),
        ("abc1,01/02/2024,a,1,ms", "`01/02/2024` is not a time"),
        ("1.2E+39,1700007200,a,1,ms", "`1.2E+39` is not a commit id"),
        ("abc1,1700007200,,1,ms", "the name is empty"),
        ("abc1,1700007200,a,1", "the row has 4 cells"),
        ('abc1,1700007200,"a,1,ms\nabc2,1700007200,a,1,ms', "a quote is never closed"),
        pytest.param("abc1,1," + "a" * 100_000, "the row is over the limit", id="long"),
    ],
)
def test_a_bad_row_is_named_and_nothing_is_imported(project, row, complaint):
    run = store_csv(project, f"{CLEAN}{row}\n")
    assert run.code == 2 and f"history.csv: line 4: {complaint}" in run.err
    assert ask(project, "history") == []


@pytest.mark.parametrize("text", ["", HEADER + "\n", "commit,time,value\nabc,1,2\n"])
def test_a_csv_without_rows_or_columns_is_refused(project, text):
    assert store_csv(project, text).code == 2


def test_a_csv_larger_than_a_block_keeps_its_line_numbers(project):
    text = csv_text([1] * 20_000).replace("\n", "\r\n") + "oops\r\n"
    assert "line 20002:" in store_csv(project, text).err


def test_a_suffix_names_the_format_in_either_case(project):
    project.write({"EXPORT.CSV": csv_text([1, 2])})
    assert project.noisegate("import", "EXPORT.CSV").out == "Imported 2 values\n"


def test_endless_input_is_refused(project):
    run = project.noisegate("import", "--format", "history-csv", "/dev/zero")
    assert run.code == 2 and "limit" in run.err


def test_importing_twice_changes_nothing(project):
    run = result(1, [metric(1, 2)])
    store(project, run)
    store_csv(project, CLEAN)
    before = dump(project)
    assert store(project, run, run).out == "Imported 0 runs (2 already there)\n"
    assert store_csv(project, CLEAN).out == "Imported 0 values (2 already there)\n"
    assert dump(project) == before


def test_repetitions_of_a_commit_are_one_point_at_their_median(project):
    rows = [("a1", 1), ("a1", 90), ("a1", 2), ("a2", 3), ("a2", 4)]
    store_csv(project, HEADER + "\n" + "".join(f"{c},{START},m,{v},s\n" for c, v in rows))
    assert values(*ask(project, "history")) == [2, 3.5]
    assert sql(project, "SELECT value FROM points ORDER BY position") == [(2,), (3.5,)]


@pytest.mark.parametrize("branch", [[], ["--branch", "main"]])
def test_a_later_import_replaces_the_values_of_the_commits_that_it_has(project, branch):
    store_csv(project, csv_text([1000, 7]) + csv_text([900]) + csv_text([5], "other"))
    run = store_csv(project, csv_text([10]) + csv_text([12]), *branch)
    assert run.out == "Imported 2 values\nReplaced 2 values of earlier imports\n"
    assert [values(series) for series in ask(project, "history")] == [[11, 7], [5]]
    assert store_csv(project, csv_text([10])).code == 0
    assert values(*ask(project, "history", "m")) == [10, 7]


def test_a_correction_that_is_refused_replaces_nothing(project):
    store_csv(project, csv_text([1000]))
    assert store_csv(project, csv_text([10, "fast"])).code == 2
    assert values(*ask(project, "history")) == [1000]


def test_exported_runs_rebuild_the_history_and_hold_no_log(project):
    log = {"findings": [{"severity": "warning", "message": "slow", "detail": "a log's line"}]}
    failed = [metric(2, 3, verdict="regression"), metric(1, 1, "quiet:wall", gated=False)]
    store(project, result(1, [metric(1, 2)], **log), result(2, failed, verdict="regression"))
    store(project, result(3, [metric(3, 9)], origin={"pull_request": 7}))
    assert project.noisegate("export", "--out", "kept").out == "Exported 2 runs (0 already there)\n"
    first, second = sorted((project.path / "kept").rglob("*.json"))
    assert "a log's line" not in first.read_text()
    assert ["samples" in row for row in json.loads(second.read_text())["metrics"]] == [True, False]

    written = first.stat().st_ino
    assert project.noisegate("export", "--out", "kept").out == "Exported 0 runs (2 already there)\n"
    assert first.stat().st_ino == written
    project.write({"kept/README.md": "words", "kept/.git/other.json": "{"})
    assert project.noisegate("import", "--db", "new.db", "kept").out == "Imported 2 runs\n"
    assert ask(project, "history", "--db", "new.db") == ask(project, "history")


def test_an_imported_history_runs_on_into_the_gates_own(project):
    store_csv(project, csv_text([7, 8], "bench:wall"), "--machine", "Test CPU", "--branch", "main")
    store(project, result(2, [metric(8.5, 9)]))
    assert values(*ask(project, "history")) == [7, 8, 9]


def test_one_bad_file_keeps_the_others_out(project):
    project.write({"broken.json": '{"schema": 1,\n"id": }'})
    good = write_results(project, [result(1, [metric(1, 2)])])
    run = project.noisegate("import", *good, "broken.json")
    assert run.code == 2 and "broken.json: line 2:" in run.err
    assert ask(project, "runs") == []


def test_shards_become_one_run_and_none_may_be_missing(project):
    shards = [result(1, [metric(1, 1, f"b{i}:wall")], shard=i, shards=2) for i in (1, 2)]
    assert project.noisegate("import", *write_results(project, shards[:1])).code == 2
    store(project, *shards)
    store(project, *reversed(shards))
    assert [run["metrics"] for run in ask(project, "runs")] == [2]


def test_harness_output_is_filed_under_the_commit_given(project):
    commits = [project.commit({"n": str(n)}) for n in range(2)]
    for revision, value in ("HEAD", 3), ("HEAD~", 2):
        project.write({"out.json": json.dumps([{"name": "work", "value": value, "unit": "ms"}])})
        arguments = "import", "--format", "json", "out.json"
        assert project.noisegate(*arguments, "--commit", revision, "--benchmark", "b").code == 0
    (series,) = ask(project, "history", "b/work:value")
    assert [point["commit"] for point in series["points"]] == commits
    assert values(series) == approx([0.002, 0.003])
    assert "give --commit" in project.noisegate(*arguments).err
    assert project.noisegate(*arguments, "--commit", "no-such-branch").code == 2


def data_js(tool, benches):
    entries = [
        {"commit": {"id": commit(i), "timestamp": iso(START + i), "message": "Subject\n\nBody"},
         "tool": tool, "benches": [{"name": "fib", "value": value, "unit": unit}]}
        for i, (value, unit) in enumerate(benches)
    ]
    return f"window.BENCHMARK_DATA = {json.dumps({'entries': {'Suite': entries}}, indent=2)};\n"


@pytest.mark.parametrize(
    "tool, benches, better, expected",
    [
        ("cargo", [(995, "us"), (1, "ms")], "lower", [0.000995, 0.001]),
        ("go", [(5, "ns/op\t 0 B/op"), (6, "ns/op\t 8 B/op")], "lower", [5e-9, 6e-9]),
        ("customBiggerIsBetter", [(1, "s"), (2, "s")], "higher", [1, 2]),
        ("customSmallerIsBetter", [(1, "faults/s"), (2, "faults/s")], "lower", [1, 2]),
        ("jmh", [(1, "ops/ms"), (2, "ops/s")], "higher", [1000, 2]),
        ("jmh", [(1, "s/op"), (2, "s/op")], "lower", [1, 2]),
        ("go", [(1, "MB/s"), (2, "MB/s")], "higher", [1e6, 2e6]),
        (None, [(1, "iter/sec"), (2, "iter/sec")], "higher", [1, 2]),
        (None, [(1, "points"), (2, "points")], "unknown", [1, 2]),
    ],
)
def test_data_js_takes_direction_from_a_custom_tool_else_from_the_unit(
    project, tool, benches, better, expected
):
    project.write({"data.js": data_js(tool, benches)})
    assert project.noisegate("import", "data.js").code == 0
    (series,) = ask(project, "history")
    assert (series["id"], series["better"]) == ("Suite/fib:value", better)
    assert values(series) == approx(expected)
    assert sql(project, "SELECT DISTINCT subject FROM commits") == [("Subject",)]


@pytest.mark.parametrize(
    "tool, rows, kept",
    [
        ("go", [("a", 8, "1 procs"), ("a", 5, "4 procs")], {"a/procs=1": 8, "a/procs=4": 5}),
        ("jmh", [("a", 8, "threads: 1"), ("a", 5, "threads: 2")],
         {"a/threads=1": 8, "a/threads=2": 5}),
        ("go", [("a", 4, ""), ("a - B/op", 1, ""), ("a", 6, "")], {"a": 5, "a - B/op": 1}),
        ("go", [("a", 4, ""), ("b", 1, ""), ("a", 6, "")], {"b": 1}),
        ("googlecpp", [("a", 4, ""), ("a", 90, ""), ("b", 1, "")], {"b": 1}),
        ("cargo", [("a", 4, ""), ("a", 5, ""), ("b", 1, "")], {"b": 1}),
    ],
)
def test_data_js_never_merges_different_cases_of_one_name(project, tool, rows, kept):
    benches = [{"name": n, "value": v, "unit": "s", "extra": f"9 times\n{x}"} for n, v, x in rows]
    entry = {"commit": {"id": commit(0), "timestamp": iso(START)}, "tool": tool, "benches": benches}
    project.write({"data.js": json.dumps({"entries": {"S": [entry, entry]}})})
    run = project.noisegate("import", "data.js")
    assert run.err.count("`S/a:value` is left out") == (kept == {"b": 1})
    assert {s["id"]: values(s) for s in ask(project, "history")} == {
        f"S/{name}:value": [value] for name, value in kept.items()
    }


def test_a_name_that_a_harness_gave_twice_is_left_out_and_the_others_kept(project):
    rows = [{"name": name, "value": 1, "unit": "s"} for name in ("twin", "other", "twin")]
    project.write({"out.json": json.dumps(rows)})
    run = project.noisegate("import", "--format", "json", "--commit", commit(0), "out.json")
    assert run.code == 0 and "out.json: `twin` is left out" in run.err
    assert [series["id"] for series in ask(project, "history")] == ["other:value"]


def test_another_database_is_merged_once_and_left_as_it_was(project):
    ours, theirs = Path(project.env["NOISEGATE_DB"]), project.path / "theirs"
    shared = result(1, [metric(1, 2)])
    store(project, shared, result(2, [metric(2, 3, "new:wall")], aliases={"bench": "new"}))
    store_csv(project, f"{HEADER}\nbb,{START},m,1,tokens/s\naa,{START},m,2,tokens/s\n")
    expected = ask(project, "history")
    before = ours.rename(theirs).read_bytes()
    store(project, shared)
    run = project.noisegate("import", theirs)
    assert run.out == "Imported 1 run (1 already there)\nImported 2 values\n"
    assert ask(project, "history") == expected and theirs.read_bytes() == before
    assert sql(project, "SELECT count(*) FROM samples") == [(8,)]
    merged = dump(project)
    assert project.noisegate("import", theirs).code == 0 and dump(project) == merged
    assert "would be imported into" in project.noisegate("import", ours).err


def test_a_renamed_project_is_joined_by_importing_it_under_one_name(project):
    store(project, *(result(i, [metric(i, i + 1)], origin={"project": f"us/v{i}"}) for i in (1, 2)))
    arguments = "--db", "joined.db"
    project.noisegate("import", *arguments, "--project", "us/v2", project.env["NOISEGATE_DB"])
    assert values(*ask(project, "history", *arguments)) == [1, 2, 3]


def test_a_suite_name_that_every_id_would_repeat_is_refused(project):
    project.write({"data.js": data_js("go", [(1, "s")]).replace("Suite", "s" * 257)})
    assert "over the limit of 256 bytes" in project.noisegate("import", "data.js").err


def test_a_bad_entry_of_data_js_is_named(project):
    project.write({"data.js": data_js("go", [(1, "s"), (None, "s")]), "empty.js": ""})
    text = (project.path / "data.js").read_text().replace("Body", r'{\"{\\')
    project.write({"data.js": text.encode()})
    line = text[:text.rindex("{")].count("\n") + 1
    assert f"line {line}: suite `Suite`, entry 2" in project.noisegate("import", "data.js").err
    assert project.noisegate("import", "empty.js").code == 2
    assert ask(project, "history") == []


@needs_shared
def test_a_published_data_js_comes_over_whole(project):
    path = SHARED / "formats" / "gha-data-js" / "novatel-googlecpp.data.js"
    entries = json.loads(path.read_text().partition("=")[2])["entries"]["Benchmark"]
    assert project.noisegate("import", path).code == 0
    history = ask(project, "history")
    assert {(s["id"], p["commit"]): p["value"] for s in history for p in s["points"]} == {
        (f"Benchmark/{bench['name']}:value", entry["commit"]["id"]): approx(bench["value"] * 1e-9)
        for entry in entries
        for bench in entry["benches"]
    }
