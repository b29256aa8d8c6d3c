"""Gates on harness output: units, directions, identity, and results that must not be trusted."""

import json
import statistics

import pytest


@pytest.fixture
def gate(project):
    def run(base, head, format_name="json", top=None, **keys):
        benchmark = {"name": "b", "run": "cat output", "format": format_name} | keys
        config = json.dumps({"benchmarks": [benchmark]} | (top or {}))
        project.commit({"noisegate.yml": config, "output": base})
        project.commit({"output": head + "\n\n"})
        return project.gate()

    return run


def entries(**values):
    return json.dumps([{"name": n, "value": v, "unit": u} for n, (v, u) in values.items()])


def test_units_are_converted(gate):
    run = gate(entries(a=(995, "µs")), entries(a=(1, "ms")))
    assert run.code == 0 and run.metric("b/a:value")["change"] == pytest.approx(5 / 995)


def test_direction_is_per_metric(gate):
    run = gate(entries(a=(1, "ms"), b=(1, "GB/s")), entries(a=(2, "ms"), b=(2000, "MB/s")))
    assert [run.metric(f"b/{n}:value")["verdict"] for n in "ab"] == ["regression", "improvement"]


def test_a_changed_dimension_is_an_error(gate):
    run = gate(entries(a=(1, "ms")), entries(a=(1, "MB")))
    assert run.code == 2 and "keep its unit" in run.text


@pytest.mark.parametrize(
    "unit, keys, code",
    [
        ("points", {}, 2),
        ("points", {"lower_is_better": ["a"]}, 1),
        ("points", {"higher_is_better": ["a"]}, 0),
        ("Megabytes", {"higher_is_better": ["a"]}, 0),
    ],
)
def test_the_config_gives_a_direction_and_a_gated_measure_needs_one(gate, unit, keys, code):
    run = gate(entries(a=(1, unit)), entries(a=(2, unit)), **keys)
    assert run.code == code and ("lower_is_better" in run.text) == (code == 2)


def test_a_first_allocation_is_a_regression_shown_as_a_difference(gate):
    run = gate(*(f"BenchmarkA 10 5 ns/op {count} allocs/op" for count in (0, 3)), "go")
    metric = run.metric("b/BenchmarkA:allocations")
    assert (run.code, metric["change"], metric["difference"]) == (1, None, 3) and "+3" in run.out


def test_nan_is_an_error_exactly_where_it_is_gated(gate):
    output = "BenchmarkA 10 5 ns/op NaN ms/row"
    assert gate(output, output, "go").code == 0
    assert gate(output, output, "go", gate=["*"]).code == 2


def test_a_case_that_fails_on_head_is_no_speed_up(gate):
    rows = [{"name": n, "real_time": 5, "time_unit": "ns"} for n in "ab"]
    failed = rows[1] | {"real_time": 0, "error_occurred": True, "error_message": "no device"}
    outputs = (json.dumps({"benchmarks": each}) for each in (rows, [rows[0], failed]))
    run = gate(*outputs, "google-benchmark")
    assert run.code == 3 and run.metric("b/b:real_time")["verdict"] == "removed"
    assert "no device" in run.out


def test_an_alias_follows_a_rename(gate):
    run = gate(entries(old=(1, "s")), entries(new=(2, "s")), top={"aliases": {"old": "new"}})
    assert run.code == 1 and run.metric("b/new:value")["change"] == pytest.approx(1)


@pytest.mark.parametrize("command", ["true", "[ -f once ] || cp kept output; touch once"])
def test_a_results_file_from_an_earlier_run_is_never_read(project, gate, command):
    output = entries(a=(1, "s"))
    project.write({"kept": output})
    run = gate(output, output, run=command, results="output")
    assert run.code == 2 and "did not write output" in run.text


def test_an_entry_on_its_own_line_needs_no_unit(gate):
    lines = """
        {"name": "a", "value": 1, "unit": "s"}
        {"name": "seed", "value": 7, "level": "info"}
        {"name": "score", "value": %d}
    """
    run = gate(lines % 90, lines % 45, higher_is_better=["score"])
    assert run.code == 1
    gated = [m for m in run.json["metrics"] if m["gated"] and m["source"] == "harness"]
    assert [m["change"] for m in gated] == pytest.approx([0, -0.5])


def test_a_case_gated_by_its_new_name_may_not_vanish(project):
    settings = "benchmarks: [{name: b, run: cat output, format: json, gate: [new, other]}]\n"
    base = entries(old=(1, "s"), other=(1, "s"))
    project.commit({"noisegate.yml": settings + "aliases: {old: new}", "output": base})
    project.commit({"output": entries(other=(1, "s"))})
    run = project.gate()
    assert run.code == 3 and run.metric("b/new:value")["gated"]


def test_a_harness_that_yields_only_counters_must_say_which_to_gate(gate):
    outputs = "BenchmarkA 1 5 rows/op\n", "BenchmarkA 1 9 rows/op\n"
    run = gate(*outputs, format="go")
    assert run.code == 2 and "name some under `gate:`" in run.text
    assert gate(*outputs, format="go", gate=["rows/op"], lower_is_better=["rows/op"]).code == 1


def test_a_results_file_may_be_named_by_the_matrix(gate):
    keys = {"run": "cp output $n.json", "results": "$n.json", "matrix": {"n": [1]}}
    assert gate(entries(a=(1, "s")), entries(a=(2, "s")), **keys).code == 1


SPLIT = """mkdir -p out; awk 'NF { print >> "out/" NR ".json" }' output"""


def test_a_glob_reads_each_file_that_the_run_wrote_and_leaves_the_others(project, gate):
    project.write({"out/input.json": entries(old=(1, "s"))})
    outputs = (entries(a=(1, "s")) + "\n" + entries(b=(time, "s")) + "\n" for time in (1, 2))
    run = gate(*outputs, run=f"test -f out/input.json || exit; {SPLIT}", results="out/*.json")
    changes = {m["id"]: m["change"] for m in run.json["metrics"] if m["source"] == "harness"}
    assert changes == pytest.approx({"b/a:value": 0, "b/b:value": 1})


@pytest.mark.parametrize(
    "second, keys, code, said",
    [
        ("BenchmarkA 1 7 ns/op", {}, 2, "both called `BenchmarkA`"),
        ("BenchmarkA 1 7 ns/op", {"repeated": True}, 0, ""),
        ("crashed", {}, 2, "out/2.json: no results were found"),
    ],
)
def test_each_file_of_a_glob_needs_cases_of_its_own(gate, second, keys, code, said):
    output = f"BenchmarkA 1 5 ns/op\n{second}\n"
    run = gate(output, output, "go", run=SPLIT, results="out/*.json", **keys)
    assert run.code == code and said in run.out


def test_cases_are_matched_across_versions_with_different_columns(gate):
    base = "routine,median_time,backend,m,scale\nmm,1,x,8,2\nmm,2,x,16,2\n"
    head = "routine,backend,median_time,m,eps,case_tag,use_cupti\nmm,x,3,16,1,t,1\nmm,x,1,8,1,t,1\n"
    run = gate(base, head, "flashinfer")
    assert run.code == 1, run.text
    gated = [m for m in run.json["metrics"] if m["gated"] and m["source"] == "harness"]
    assert sorted(m["change"] for m in gated) == pytest.approx([0, 0.5])


@pytest.mark.parametrize("column", ["eps", "dstate"])
def test_a_case_whose_parameter_changed_is_another_case(gate, column):
    tables = (f"routine,median_time,{column}\nmm,{size},{size}" for size in (2, 1))
    assert gate(*tables, "flashinfer").code == 3


def series(project):
    found = project.with_json("history", "b/*").json["series"]
    return {(each["id"], each["unit"]): len(each["points"]) for each in found}


def import_as_stored(project, name, value, unit):
    commit = project.commit({})
    table = f"commit,time,name,value,unit\n{commit},2020-01-01,{name},{value},{unit}\n"
    project.write({"../old.csv": table})
    assert project.noisegate("import", "../old.csv").code == 0


def import_output(project, format_name, output):
    project.commit({"output": output})
    options = "--format", format_name, "--commit", "HEAD", "--benchmark", "b"
    assert project.noisegate("import", *options, "output").code == 0


def test_a_stored_series_goes_on_under_a_fuller_name(project):
    import_as_stored(project, "b/mm~e3b0c4:time", 1, "ms")
    for dstate in 64, 128:
        import_output(project, "flashinfer", f"routine,median_time,dstate\nmm,1,{dstate}")
    assert series(project) == {
        ("b/mm~e3b0c4/dstate=64:time", "s"): 2,
        ("b/mm~e3b0c4/dstate=128:time", "s"): 1,
    }


def test_a_series_of_bytes_is_not_taken_for_bits(project):
    import_as_stored(project, "b/link:value", 8, "GB/s")
    import_output(project, "json", entries(link=(8, "Gb/s")))
    assert {unit: n for (_, unit), n in series(project).items()} == {"bits/s": 1, "bytes/s": 1}


def test_a_series_follows_a_column_that_a_new_version_adds(project, gate):
    gate("routine,median_time\nmm,1", "routine,median_time\nmm,1", "flashinfer")
    project.commit({"output": "routine,median_time,novelty\nmm,1,7"})
    assert project.gate().code == 0
    assert series(project) == {("b/mm~e3b0c4/novelty=7:time", "s"): 3}


@pytest.mark.parametrize("base, head, code", [(3, 4, 0), (0, 1, 0), (3, 5, 1), (0, 8, 1)])
def test_the_rounding_of_gos_bytes_is_no_regression(gate, base, head, code):
    run = gate(*(f"BenchmarkA 10 5.001 ns/op {size} B/op" for size in (base, head)), "go")
    assert run.code == code and ("the threshold is 2 B" in run.out) == bool(code)


def test_a_fall_back_to_another_timer_is_an_error(gate):
    table = "routine,median_time,use_cupti\nmm,1,True\n"
    keys = {"run": "cp output out.csv; grep Falling output >&2 || true", "results": "out.csv"}
    run = gate(table, table + "Falling back to CUDA events", "flashinfer", **keys)
    assert run.code == 2 and "cuda-events" in run.text


def google_rows(times, aggregates):
    if aggregates:
        rows = [(f"c_{name}", "aggregate", time) for name, time in summary(times).items()]
    else:
        rows = [("c", "iteration", time) for time in times]
    common = {"run_name": "c", "time_unit": "ns"}
    return [common | {"name": n, "run_type": kind, "real_time": t} for n, kind, t in rows]


def summary(times):
    return {"mean": statistics.mean(times), "median": statistics.median(times)}


REPEATERS = {
    "go": lambda times: "".join(f"BenchmarkC 10 {time} ns/op\n" for time in times),
    "google-benchmark": lambda times: json.dumps({"benchmarks": google_rows(times, False)}),
    "google-benchmark aggregates": lambda t: json.dumps({"benchmarks": google_rows(t, True)}),
    "hyperfine": lambda times: json.dumps({"results": [{"command": "c"} | summary(times)]}),
    "pytest-benchmark": lambda times: json.dumps(
        {"benchmarks": [{"fullname": "c", "stats": summary(times)}]}
    ),
}


@pytest.mark.parametrize("harness", REPEATERS)
def test_a_few_slow_repetitions_fail_and_a_few_fast_ones_leave_the_median(project, harness):
    row = {"name": "b", "run": "cat out", "format": harness.split()[0]}
    row |= {"gate": ["time"]} if harness == "go" else {}
    project.write({"noisegate.yml": json.dumps({"benchmarks": [row]})})
    project.commit({"out": REPEATERS[harness]([1001] * 10)})
    for times, verdict, change in ([50050] * 4, "regression", 19.6), ([11] * 4, "unchanged", 0):
        project.commit({"out": REPEATERS[harness](times + [1001] * 6)})
        run = project.gate("--base", project.git("rev-list", "--max-parents=0", "HEAD"))
        (metric,) = [m for m in run.json["metrics"] if m["source"] == "harness"]
        assert metric["id"].endswith("time") and metric["verdict"] == verdict
        assert metric["change"] == pytest.approx(change)
