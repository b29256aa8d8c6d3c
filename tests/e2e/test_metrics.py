"""Numbers that `metrics:` names, by a pattern or as a field of a record."""

import json
import re

import pytest
from conftest import ROOT, SHARED, needs_shared

FIXTURES = ROOT / "tests" / "fixtures"
SPEED = "{value} (?<unit>MB/s)"
RECORDS = {
    "format": "records",
    "cases": ["name", "size"],
    "metrics": {"t": {"field": "time.median", "unit_field": "unit"}},
}
TIMES = {"b/name=copy,size=4096:t": 1.5e-3, "b/name=sum, fast,size=8:t": 250e-6}
TABLE = (FIXTURES / "formats/records.csv").read_text()
DOCUMENT = (FIXTURES / "formats/records.json").read_text()


def config(**keys):
    return json.dumps({"benchmarks": [{"name": "b", "run": "cat output"} | keys]})


def field(name, unit="ms", **keys):
    return {"format": "records", "metrics": {"t": {"field": name, "unit": unit}}} | keys


@pytest.fixture
def parse(project):
    def run(output, **keys):
        project.write({"noisegate.yml": config(**keys), "output": output.encode()})
        return project.with_json("parse", "--benchmark", "b", "output")

    return run


@pytest.fixture
def gate(project):
    def run(base, head, base_keys, head_keys=None):
        project.commit({"noisegate.yml": config(**base_keys), "output": base})
        project.commit({"noisegate.yml": config(**head_keys or base_keys), "output": head + "\n"})
        return project.gate()

    return run


def values(run, gated=None):
    assert run.code == 0, run.text
    found = {m["id"]: m["value"] for m in run.json["metrics"] if gated in (None, m["gated"])}
    return pytest.approx(found, rel=1e-9, abs=0)


def test_a_line_that_is_redrawn_counts_as_it_was_left(parse):
    redrawn = "a 1 MB/s\rb 5 MB/s\ra 1,200.5 MB/s\n"
    run = parse(redrawn, metrics={"speed": r"(?<name>\w) (?<value>[\d.,]+) (?<unit>MB/s)"})
    assert values(run) == {"b/a:speed": 1200.5e6, "b/b:speed": 5e6}


def test_whole_lines_that_repeat_a_name_are_refused_or_are_repetitions(parse):
    log = "4096 float 1 s\n4096 half 9 s\n4096 int 2 s\n"
    metrics = {"t": r"^(?<name>\d+) \w+ {value}"}
    run = parse(log, metrics=metrics)
    assert run.code == 2 and "both called `4096`; capture more" in run.err
    assert values(parse(log, metrics=metrics, repeated=True)) == {"b/4096:t": 2}


@pytest.mark.parametrize("end, warned", [("\n", True), ("\r", False)])
def test_without_a_name_the_last_line_counts_and_the_others_are_remarked_on(gate, end, warned):
    run = gate(f"5 MB/s{end}100 MB/s", f"5 MB/s{end}90 MB/s", {"metrics": {"speed": SPEED}})
    assert run.metric("b:speed")["change"] == pytest.approx(-0.1)
    assert ("only the last match of `speed`" in run.out) == warned


@pytest.mark.parametrize(
    "run, keys",
    [
        ("cat output", {}),
        ("cat output >&2", {}),
        ("cp output log", {"results": "log"}),
        ("tee log <output", {"results": "l*"}),
    ],
)
def test_a_pattern_is_gated_in_its_units_direction(gate, run, keys):
    done = gate("100 MB/s", "90 MB/s", {"run": run, "metrics": {"speed": SPEED}} | keys)
    assert done.code == 1 and done.metric("b:speed")["change"] == pytest.approx(-0.1)
    assert not done.metric("b:wall")["gated"] and "not measured" not in done.out


@pytest.mark.parametrize("better, code", [("higher", 1), ("lower", 0), ("auto", 2)])
def test_a_number_without_a_unit_needs_a_direction(gate, better, code):
    ratio = {"pattern": r"x(?<value>[\d.]+)", "better": better}
    assert gate("x3.0", "x2.5", {"metrics": {"ratio": ratio}}).code == code


def test_a_number_that_head_no_longer_prints_is_an_error(gate):
    run = gate("100 MB/s", "done", {"metrics": {"speed": SPEED}})
    assert run.code == 2 and "the pattern of `speed` matches nothing" in run.text


@pytest.mark.parametrize(
    "head, metrics",
    [
        ("90 MB/s", {"speed": {"pattern": SPEED, "better": "lower"}}),
        ("90 MB/s in 3 ms", {"new": r"(?<value>\d+) (?<unit>ms)"}),
        ("rate=90", {"speed": {"pattern": r"rate=(?<value>\d+)", "unit": "MB/s"}}),
        ("r=90", {"speed": {"pattern": r"r=(?<value>\d+)", "unit": "MB/s", "better": "lower"}}),
    ],
    ids=["turned round", "dropped", "reworded", "both"],
)
def test_a_change_cannot_hide_a_metric_by_editing_it(gate, head, metrics):
    run = gate("100 MB/s", head, {"metrics": {"speed": SPEED}}, {"metrics": metrics})
    assert run.code == 1 and run.metric("b:speed")["change"] == pytest.approx(-0.1)


@pytest.mark.parametrize("head_keys", [field("a", "GB/s"), field("A", "GB/s"), {}], ids=range(3))
def test_nor_a_field(gate, head_keys):
    run = gate('{"a": 1}', '{"a": 2}', field("a"), head_keys | {"warmup": 1})
    assert run.code == 1 and run.metric("b:t")["head"] == 2e-3


def test_a_renamed_field_is_read_on_each_side_by_its_own_name(gate):
    run = gate('{"old": 1}', '{"new": 2}', field("old"), field("new"))
    assert run.code == 1 and "edits the benchmark itself" in run.out


@pytest.mark.parametrize(
    "output",
    [
        TABLE,
        DOCUMENT,
        "\ufeffTimes;;;\r\n\r\nName;Size;Time.Median;Unit\r\n"
        "copy;4096,0;1,5;ms\r\nsum, fast;8;250;us\r\n;;;\r\nTotal;;1,75;ms",
        "size\tname\tunit\ttime.median\n8\tsum, fast\tns\t250,000.0\n4.096E+03\tcopy\ts\t1.5E-03",
        '{"level": "info"}\nloading, wait\n' + TABLE + "all done, bye\n",
        "\n".join(line.strip(" ,") for line in DOCUMENT.splitlines()[1:3]) + '\n{"level": "info"}',
    ],
    ids=["csv", "json", "spreadsheet", "tabs", "log lines", "json lines"],
)
def test_records_give_the_same_however_they_were_saved(parse, output):
    assert values(parse(output, **RECORDS), gated=True) == TIMES


def test_an_infinite_setting_names_its_case_and_a_null_one_is_left_out(parse):
    lines = '{"rate": Infinity, "cap": null, "t": 1}\n{"rate": 2.0, "cap": null, "t": 2}'
    run = parse(lines, **field("t", "s", cases=["rate", "cap"]))
    assert values(run) == {"b/rate=inf:t": 1, "b/rate=2:t": 2}


def test_records_of_one_case_are_repetitions_if_the_config_says_so(parse):
    run = parse("n,t\n1,1\n1,9\n1,2", **field("t", "s", cases="n", repeated=True))
    assert values(run) == {"b/n=1:t": 2}
    run = parse("run,t\n1,1\n2,9\n3,2\nTotal,12", **field("t", "s", repeated=True))
    assert values(run) == {"b:t": 2, "b/Total:t": 12}
    run = parse("op,t\nsum,1\nsum,9\nsum,2", **field("t", "s", repeated=True))
    assert values(run) == {"b:t": 2}


@pytest.mark.parametrize(
    "rows, totals",
    [
        ("a,,1 b,,4 Total,,5", ["op=Total"]),
        ("a,,1 b,,4 b,0,3 average,,2.67 geomean,,2.29", ["op=average", "op=geomean"]),
        (
            "a,,1 b,,2 subtotal,,3 c,,4 d,,5 subtotal,,9 Total,,12",
            ["op=subtotal", "op=subtotal 2", "op=Total"],
        ),
        ("a,,1 total,,3", []),
        ("add,,1.25 sum,0,1.75 sum,,2.25 mean,,1", []),
        ("a,,1 b,,4 c,,5", []),
    ],
)
def test_only_a_row_that_follows_from_those_above_is_taken_for_totals(parse, rows, totals):
    run = parse("\n".join(["op,axis,t", *rows.split()]), **field("t", cases=["op", "axis"]))
    assert len(run.json["metrics"]) == len(rows.split())
    assert [m["id"] for m in run.json["metrics"] if not m["gated"]] == [f"b/{t}:t" for t in totals]


@pytest.mark.parametrize(
    "base, head, code, said",
    [
        ("a,1 b,2 Total,3", "a,1 b,2 c,4 Total,7", 0, ""),
        ("a,1 b,1 mean,1", "a,1 b,1 mean,2", 1, ""),
        ("a,1 b,2", "a,1 b,-1", 3, "`b/op=b:t` is negative"),
        ("a,1 b,-1", "a,1 b,-1", 0, "`b/op=b:t` is negative"),
        ("a,1 b,", "a,1 b,", 0, "`op=b` has no value"),
        ("a,-1", "a,-1", 2, "no case has a result"),
    ],
    ids=["added case", "case called mean", "fails on head", "fails on both", "empty", "all fail"],
)
def test_a_row_is_gated_or_else_the_report_says_why(gate, base, head, code, said):
    tables = ("\n".join(["op,t", *rows.split()]) for rows in (base, head))
    run = gate(*tables, field("t", cases="op"))
    assert run.code == code and said in run.out


def test_a_score_may_be_negative_but_minus_one_is_a_failure(parse):
    run = parse("op,t\na,-2.5\nb,-1\n", **field("t", "points", cases="op"))
    assert values(run) == {"b/op=a:t": -2.5} and "counts as failed" in run.out


def test_a_row_with_a_cell_too_many_is_remarked_on(parse):
    run = parse("op,t\nadd,1\nbig add,1,5\n", **field("t", cases="op"))
    assert "could not be read (big add,1,5)" in run.out


@pytest.mark.parametrize(
    "output, keys, cause",
    [
        (TABLE, field("mean"), "`mean`\nthere are name, size, time.median, unit"),
        (DOCUMENT, field("time.medain"), "did you mean `time.median`"),
        (TABLE, RECORDS | {"cases": ["name", "bytes"]}, "no record has the field `bytes`"),
        (TABLE, field("time.median"), "list the fields that tell them apart"),
        (DOCUMENT, field("time.max", cases="name"), "NaN, infinite"),
        ("n;t\n1;1,234", field("t"), "not a number written like 1234.5\nit is: 1,234"),
        ("n,m,t\n1,a,1\n1,b,9", field("t", cases="n"), "both called `n=1`; add the field"),
        ("n,t,t\n1,2,3", field("t"), "2 columns are called `t`"),
        ("n,t\n1,", field("t"), "empty in every record"),
        ("n,t,u\n1,2,3\n4,5", field("t"), "line 3: the row has 2 values"),
        ('n,t\n"two\nlines",1', field("t"), "line 3: a quoted cell spans several lines"),
        ('n,m,o,t\n1,2,"two\nlines",1', field("t"), "line 2: a quoted cell spans several lines"),
        ("n,t\n", field("t"), "no rows below its header"),
        ("", field("t"), "it is empty"),
        ("", {"format": "records"}, "needs `metrics`"),
        ("", {"metrics": {"t": {"field": "t"}}}, "need `format: records`"),
        ("", {"metrics": {"t": "p99_ms"}}, "captures no number"),
        ("", {"metrics": {"memory": SPEED}}, "has a metric `memory` already"),
    ],
    ids=range(18),
)
def test_a_refusal_names_its_cause(parse, output, keys, cause):
    run = parse(output, **keys)
    assert run.code == 2 and cause in run.err


def test_import_takes_the_benchmarks_settings(project):
    project.commit({"noisegate.yml": config(**RECORDS), "output": TABLE})
    assert project.noisegate("import", "--benchmark", "b", "--commit", "HEAD", "output").code == 0
    stored = project.with_json("history").json["series"]
    assert {each["id"]: each["points"][0]["value"] for each in stored} == TIMES


SERVING = {":ttft": 0.08025, ":tokens": 2500.5}
RECIPES = {
    "vllm": SERVING,
    "sglang": SERVING,
    "llama": SERVING,
    "triton": {"/M=256,N=256,K=256:speed": 3.5e12, "/M=512,N=512,K=512:speed": 24.25e12},
    "tritonbench": {
        "/(M, N, K)=(256, 256, 256):time": 12.5e-6,
        "/(M, N, K)=(512, 512, 512):time": 25e-6,
    },
    "ggml": {"/MUL_MAT(type_a=f16,m=4096,n=1,bs=[1,1]):time": 120.5e-6},
    "trtexec": {":time": 1.5e-3, ":speed": 640.25},
    "nccl": {"/1048576:time": 40.5e-6, "/1073741824:time": 10.25e-3},
    "cutlass": {
        "/Operation=gemm_a,m=4096,n=4096,k=1024:time": 0.25e-3,
        "/Operation=gemm_a,m=4096,n=4096,k=4096:time": 0.75e-3,
    },
    "jmh": {
        "/benchmark=a.Maps.get,mode=thrpt,size=10:score": 1500.5e3,
        "/benchmark=a.Maps.put,mode=avgt:score": 12.5e-9,
    },
    "zstd": {"/1:ratio": 2.65, "/1:compress": 212.27e6, "/1:decompress": 502.7e6},
}
MANUAL = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.S)[1]


@pytest.mark.parametrize("name", re.findall(r"- name: (\w+)", MANUAL))
def test_a_recipe_reads_its_tools_output(project, name):
    project.write({"noisegate.yml": MANUAL})
    run = project.with_json("parse", "--benchmark", name, FIXTURES / "recipes" / name)
    assert values(run, gated=True) == {name + key: value for key, value in RECIPES[name].items()}
    assert all(m["better"] != "unknown" for m in run.json["metrics"]) and not run.json["remarks"]


@pytest.mark.parametrize(
    "columns",
    [
        "float sum 40.50 25.89 45.31 2e-07 41.00 25.58 44.76 2e-07",
        "float 40.50 25.89 45.31 N/A",
        "float none 0 40.50 25.89 45.31 0 41.00 25.58 44.76 N/A",
    ],
)
def test_the_nccl_recipe_finds_the_time_whichever_columns_precede_it(project, columns):
    project.write({"noisegate.yml": MANUAL, "log": f"  4096  1024  {columns}".encode()})
    run = project.with_json("parse", "--benchmark", "nccl", "log")
    assert values(run) == {"nccl/4096:time": 40.5e-6}


@needs_shared
@pytest.mark.parametrize(
    "name, cases, metric, count, first",
    [
        ("triton-perf-report.csv", ["M", "N", "K"], {"field": "cuBLAS"}, 1, 16.8),
        ("nanobench.csv", ["name"], {"field": "elapsed", "unit": "s"}, 2, 2.54441805225653e-08),
        (
            "liger.excerpt.csv",
            ["kernel_name", "kernel_provider", "kernel_operation_mode", "metric_name", "x_value"],
            {"field": "y_value_50", "unit_field": "metric_unit"},
            60,
            0.27345599234104156e-3,
        ),
        ("jmh.json", ["benchmark", "params"], {"field": "primaryMetric.rawData.0.0"}, 6, None),
    ],
)
def test_published_records_are_read(parse, name, cases, metric, count, first):
    text = (SHARED / "formats/records" / name).read_text()
    keys = {"format": "records", "cases": cases, "repeated": name.startswith("triton")}
    found = parse(text, metrics={"t": metric}, **keys).json["metrics"]
    first = first or json.loads(text)[0]["primaryMetric"]["rawData"][0][0]
    assert (len(found), found[0]["value"]) == (count, pytest.approx(first, rel=1e-9, abs=0))


def test_a_pattern_that_captures_no_number_gives_no_reading(parse):
    run = parse("took never\n", metrics={"t": {"pattern": r"took (?<value>\w+)", "unit": "ms"}})
    assert run.code == 2 and "`t` is gated, but its value is NaN" in run.text


def test_parse_says_of_both_the_format_and_a_pattern_that_they_found_nothing(parse):
    run = parse(
        "load 2\n",
        format="json",
        metrics={"t": {"pattern": r"took (?<value>\d+)", "unit": "ms"}},
        phases={"load": {"pattern": r"load (?<value>\d+)", "unit": "s"}},
    )
    assert run.code == 0
    assert "no results were found" in run.text and "`t` matches nothing" in run.text
