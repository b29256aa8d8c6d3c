"""What `noisegate parse` reads from each harness's output, and what it refuses."""

import csv
import json
import re
import statistics

import pytest
from conftest import ROOT, SHARED, needs_shared

FIXTURES = ROOT / "tests" / "fixtures" / "formats"
SAMPLES = SHARED / "formats"


@pytest.fixture
def parse(project):
    def run(format_name, content):
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content)
        data = content if isinstance(content, bytes) else content.encode()
        (project.path / "output").write_bytes(data)
        return project.with_json("parse", "--format", format_name, "output")

    return run


def values(run, gated=None):
    assert run.code == 0, run.text
    return {m["id"]: m["value"] for m in run.json["metrics"] if gated in (None, m["gated"])}


def refusal(run):
    assert run.code == 2, run.text
    return run.err


def fixture(name):
    return (FIXTURES / name).read_text()


GO = "example.invalid/sums/Benchmark"
LLAMA = "llama 1B Q4_0 700MiB"
LLAMA_GATED = {f"{LLAMA}/pp512/t=8,fa=1:time": 0.1, f"{LLAMA}/tg128@d4096/t=8,fa=1:time": 0.5}
GATED = {
    "json.json": {"decode:value": 1.5e-3, "accuracy:value": 71.5, "heap:value": 3 << 20},
    "bencher.json": {"parse:latency": 1.5e-6, "parse:file-size": 2048},
    "pytest-benchmark.json": {
        "tests/test_a.py::test_sort:time": 0.002,
        "tests/test_b.py::test_sort:time": 0.005,
    },
    "nvbench.json": {"copy/Load=0.1/T=U8/H100:gpu_time": 0.002},
    "google-benchmark.json": {"sum/1000/repeats:3:real_time": 372.239010975e-9},
    "hyperfine.txt": {"true:time": 0.001170866},
    "catch2.xml": {"sums/small/a < b:time": 139.916e-9, "sums/large/a < b:time": 11322.7e-9},
    "cargo.libtest.txt": {"copy:time": 3589.87e-9, "noisy:time": 0.56e-9},
    "cargo.criterion.txt": {
        "short:time": 1.001e-6,
        "lexer/a name over 23 characters: with a colon:time": 2e-3,
    },
    "cargo.divan.txt": {
        "lexer::words::10:time": 164.5e-9,
        "lexer::words::a b:time": 1.02e-6,
        "lexer::lines:time": 2,
    },
    "go.txt": {
        f"{GO}Copy-2:time": 297.065e-9,
        f"{GO}Copy-2:allocated": 64,
        f"{GO}Copy-2:allocations": 1,
        f"{GO}Noisy-2:time": 643.65e-9,
        f"{GO}Noisy-2:allocated": 4,
        f"{GO}Noisy-2:allocations": 0,
    },
    "llama-bench.csv": LLAMA_GATED,
    "llama-bench.jsonl": LLAMA_GATED,
    "flashinfer.csv": {
        "BatchDecode/fa2/small/b=16,kv=1024~ab3818:time": 12e-6,
        "BatchDecode/fa3/small/b=16,kv=1024~ab3818:time": 10e-6,
        "BatchDecode/fa2/small/b=16,kv=1024~4be985:time": 20e-6,
        "top_k/cuda/b=32~e7fef2:time": 500e-6,
    },
}
NOISE = """[INFO] loading, 1, 2, 3, 4, 5, 6, 7, 8, 9
[1/3] it's "odd
[{'loss': nan}]
{"level": "info"}
a < b
"""
SAVINGS = {
    "clean": lambda text: text,
    "bom-crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "colours": lambda text: re.sub(r"(?m)^(.+)$", "\033[32m\\1\033[0m", text),
    "blank-lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "no-last-newline": str.rstrip,
    "log-lines": lambda text: NOISE + text + NOISE,
    "ascii-micro": lambda text: text.replace("µs", "us"),
}


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", GATED)
def test_each_format_gates_its_main_values_however_it_was_saved(parse, name, saving):
    run = parse(name.split(".")[0], SAVINGS[saving](fixture(name)))
    assert values(run, gated=True) == pytest.approx(GATED[name], rel=1e-9, abs=0)


def test_the_config_knows_exactly_the_formats_that_have_a_reader(project):
    listed = re.search(r"is not one of (.*)", project.noisegate("parse", "--format=?", "-").err)
    names = listed[1].split(", ")
    assert set(names) == {name.split(".")[0] for name in GATED} | {"records"}
    assert json.dumps(names) in json.dumps(json.loads(project.noisegate("schema").out))


@pytest.mark.parametrize(
    "name, remark",
    [
        ("google-benchmark.json", "`broken` failed (no device)"),
        ("nvbench.json", "`copy/T=F64/H100` was skipped (too wide)"),
        ("catch2.xml", "`throws/boom` failed (no device)"),
        ("hyperfine.txt", "`false` failed"),
        ("go.txt", "BenchmarkBroken` failed"),
    ],
)
def test_a_case_that_failed_is_named(parse, name, remark):
    assert remark in parse(name.split(".")[0], fixture(name)).out


@pytest.mark.parametrize(
    "format_name, line",
    [
        ("go", ".BenchmarkA \t.... 200\t 5 ns/op"),
        ("go", "BenchmarkA \t1 2 3 loading1000000000\t 5 ns/op"),
        ("go", "BenchmarkA \t50%\ndone     200\t 5 ns/op"),
        ("cargo", "..test BenchmarkA ... ....bench: 5 ns/iter (+/- 1)"),
        ("cargo", "test BenchmarkA ... loading\n50%bench: 5 ns/iter (+/- 1)"),
        ("json", '...{"name": "BenchmarkA", "measure": "time", "value": 5, "unit": "ns"}'),
    ],
)
def test_a_result_is_read_through_a_benchmarks_own_progress(parse, format_name, line):
    assert values(parse(format_name, line)) == {"BenchmarkA:time": 5e-9}


@pytest.mark.parametrize(
    "name, line",
    [
        ("go.txt", "200\t 5 ns/op"),
        ("cargo.libtest.txt", "Instructions: 1734|N/A"),
        ("cargo.divan.txt", "╰─ noisy  loading"),
        ("json.json", 'done{"name": "a", "value": 5, "unit": "ns"}'),
        ("json.json", '{"name": "a", "value": 5, "rounds": 3}'),
    ],
)
def test_what_looks_like_a_result_is_not_dropped_without_a_word(parse, name, line):
    format_name = name.split(".")[0]
    assert "could not be read" not in parse(format_name, NOISE + fixture(name)).out
    assert "could not be read" in parse(format_name, fixture(name) + line).out


def test_cargo_reads_all_its_harnesses_from_one_log(parse):
    names = [name for name in GATED if name.startswith("cargo")]
    run = parse("cargo", "".join(map(fixture, names)))
    assert set(values(run, gated=True)) == {case for name in names for case in GATED[name]}


def test_derived_figures_are_shown_beside_their_time(parse):
    run = parse("flashinfer", fixture("flashinfer.csv"))
    assert re.search(r"fa3.*:time +10(\.0+)? µs +lower +yes +17\.40? TFLOP/s, ", run.out)
    assert not [name for name in values(run) if "top_k" in name and "tflops" in name]


def test_counters_are_shown_and_nan_in_one_is_harmless(parse):
    shown = values(parse("google-benchmark", fixture("google-benchmark.json")), gated=False)
    assert {name.split(":")[-1] for name in shown} == {"cpu_time", "items_per_second", "spills"}


def gbench(*rows):
    return {"benchmarks": [{"cpu_time": 1, "time_unit": "ns"} | row for row in rows]}


def test_aggregates_of_2018_are_not_benchmarks_but_a_name_may_end_like_one(parse):
    names = {"a": 1, "a_mean": 9, "a_stddev": 9, "b_mean": 2, "b_stddev": 9, "moving_mean": 3}
    run = parse(
        "google-benchmark", gbench(*({"name": n, "real_time": t} for n, t in names.items()))
    )
    expected = {"a:real_time": 1e-9, "b:real_time": 2e-9, "moving_mean:real_time": 3e-9}
    assert values(run, gated=True) == pytest.approx(expected, rel=1e-9, abs=0)


def test_one_failed_repetition_voids_its_case(parse):
    rows = [{"name": "a", "real_time": 5}, {"name": "a", "real_time": 0, "error_occurred": True}]
    assert "no case has a result: `a` failed" in refusal(parse("google-benchmark", gbench(*rows)))


@pytest.mark.parametrize(
    "format_name, content",
    [
        ("json", '[{"name": "a", "value": NaN, "unit": "ms"}]'),
        ("json", '[{"name": "a", "value": 1e999, "unit": "ms"}]'),
        ("json", '[{"name": "a", "value": "1,5", "unit": "ms"}]'),
        ("bencher", '{"a": {"latency": {"value": -Infinity}}}'),
        ("google-benchmark", '{"benchmarks": [{"name": "a", "real_time": inf, "time_unit": "s"}]}'),
        ("go", "BenchmarkA 10 5 ns/op\nBenchmarkA 10 NaN ns/op\nBenchmarkA 10 5 ns/op\n"),
        ("flashinfer", "routine,median_time,backend\na,nan,fa2\n"),
        ("catch2", '<BenchmarkResults name="a"><mean value="inf"/></BenchmarkResults>'),
    ],
)
def test_a_gated_value_must_be_finite(parse, format_name, content):
    assert "is gated, but its value is NaN" in refusal(parse(format_name, content))


@pytest.mark.parametrize(
    "format_name, content",
    [
        ("json", [{"name": "a", "value": v, "unit": "s"} for v in (1, 2)]),
        (
            "google-benchmark",
            gbench(*({"name": "a", "real_time": 1, "family_index": i} for i in (0, 1))),
        ),
        ("hyperfine", {"results": [{"command": "a", "median": v} for v in (1, 2)]}),
        ("cargo", "test a ... bench: 1 ns/iter (+/- 0)\n" * 2),
        ("catch2", '<BenchmarkResults name="a"><mean value="1"/></BenchmarkResults>' * 2),
        ("flashinfer", "routine,median_time,repro_command\na,1,x --new 1\na,2,x --new 2\n"),
    ],
)
def test_cases_that_only_their_order_tells_apart_are_refused(parse, format_name, content):
    assert "two different cases are both called `a" in refusal(parse(format_name, content))


def test_cargo_targets_tell_namesakes_apart(parse):
    text = "".join(
        f"  Running benches/{name}.rs (target/release/deps/{name}-0123abcd)\n"
        f"test a ... bench: {time} ns/iter (+/- 0)\n"
        for name, time in (("lex", 1), ("run", 2))
    )
    assert list(values(parse("cargo", text))) == ["a/target=lex:time", "a/target=run:time"]


def test_hyperfine_names_drop_folders_unless_two_commands_need_them(parse):
    def names(*commands):
        results = [{"command": command, "median": 1} for command in commands]
        return list(values(parse("hyperfine", {"results": results})))

    assert names("/ci/1/app --in=/ci/1/a.txt") == names("/home/app --in=/a.txt")
    assert len(set(names("/old/app", "/new/app"))) == 2


def test_go_takes_directions_from_unit_lines(parse):
    run = parse("go", "BenchmarkA 1 5 ns/op 3 rows/op 4 hits/op\nUnit rows/op better=higher\n")
    assert [m["better"] for m in run.json["metrics"]] == ["lower", "higher", "unknown"]


def test_flashinfer_names_survive_unused_columns_and_another_order(parse):
    header, *rows = [line.split(",") for line in fixture("flashinfer.csv").splitlines()]
    table = [header + ["novelty", "random_seed", "p99_time"]]
    table += [row + ["False", "42", f"0.{i}"] for i, row in enumerate(reversed(rows))]
    text = "".join(",".join(reversed(row)) + "\n" for row in table)
    assert values(parse("flashinfer", text), gated=True) == pytest.approx(GATED["flashinfer.csv"])


def test_a_go_row_without_iterations_has_no_value(parse):
    run = parse("go", "BenchmarkA 0 0 ns/op\nBenchmarkB 0 NaN ns/op\nBenchmarkC 1 5 ns/op\n")
    assert values(run) == {"BenchmarkC:time": 5e-9} and "`BenchmarkA` ran no iterations" in run.out


@pytest.mark.parametrize(
    "settings, name",
    [
        ({"n_gpu_layers": 99, "flash_attn": False, "use_mmap": True}, ""),
        ({"n_gpu_layers": -1, "flash_attn": -1, "load_mode": "auto", "repack": True}, ""),
        ({"flash_attn": 0, "load_mode": "auto"}, "/fa=off"),
        ({"load_mode": "none", "split_mode": "none"}, "/sm=none/load_mode=none"),
        ({"novelty": 3, "fit_target": 0, "tensor_buft_overrides": "none"}, "/novelty=3"),
    ],
)
def test_llama_bench_names_every_setting_that_is_not_usual(parse, settings, name):
    row = {"model_type": "m", "model_size": 1 << 20, "n_gen": 8, "avg_ns": 1e9, "avg_ts": 8}
    run = parse("llama-bench", [row | settings])
    assert values(run, gated=True) == {f"m 1MiB/tg8{name}:time": 1}


def test_a_table_may_come_from_a_spreadsheet(parse):
    text = fixture("flashinfer.csv").replace("True", "TRUE").replace("routine", "Routine")
    text = text.replace(",16,", ",16.0,").replace(",", ";") + ";;;\n"
    assert values(parse("flashinfer", text), gated=True) == pytest.approx(GATED["flashinfer.csv"])


def test_spaces_and_escaped_colours_are_no_part_of_a_name(parse):
    entry = {"name": " \033[32ma\033[0m ", "value": 1, "unit": "s"}
    assert values(parse("json", [entry])) == {"a:value": 1}


def test_an_unknown_column_keeps_two_cases_apart(parse):
    run = parse("flashinfer", "routine,median_time,novelty\na,1,x\na,2,y\na,4,y\n")
    found = {name.split("/")[-1]: value for name, value in values(run).items()}
    assert found == pytest.approx({"novelty=x:time": 1e-3, "novelty=y:time": 3e-3})


@pytest.mark.parametrize(
    "format_name, content, cause",
    [
        ("json", "", "it is empty"),
        ("json", "[]", "no results were found"),
        ("json", fixture("json.json").encode("utf-16"), "UTF-8"),
        ("json", 'log\n\n[{"name": "a",\n "value": 1,,}]', "line 4: not valid JSON"),
        ("json", '[{"value": 1, "unit": "s"}]', 'no "name"'),
        ("json", '[{"name": "a", "value": 1, "better": "less"}]', '"lower" or "higher"'),
        ("google-benchmark", fixture("google-benchmark.json")[:-200], "JSON"),
        ("google-benchmark", "BM_a   12 ns   12 ns   1000\n", "--benchmark_format=json"),
        ("nvbench", '{"benchmarks": [{"name": "a", "states": {}}]}', "only layout 1.x"),
        ("flashinfer", fixture("flashinfer.csv")[:-30], "line 5: the row has"),
        ("catch2", fixture("catch2.xml")[:-400], "cut short"),
        ("catch2", "sum   100   1   1.2 ms\n", "--reporter xml"),
        ("google-bencmark", "", "did you mean `google-benchmark`"),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_a_refusal_names_its_cause(parse, format_name, content, cause):
    assert cause in refusal(parse(format_name, content))


def test_input_beyond_the_limit_is_refused(project):
    assert "limit of 64" in refusal(project.noisegate("parse", "--format", "go", "/dev/zero"))


def test_an_unknown_direction_is_remarked_on_and_the_config_settles_it(project, parse):
    assert "`lower_is_better:`" in parse("bencher", {"a": {"blocks": {"value": 1}}}).out
    config = "benchmarks: [{name: b, run: x, format: bencher, lower_is_better: blocks}]"
    project.write({"noisegate.yml": config})
    run = project.with_json("parse", "--benchmark", "b", "output")
    assert run.metric("b/a:blocks")["better"] == "lower" and not run.json["remarks"]


# For the published samples, each function gives the gated values by a route of its own.


def google_benchmark_times(text):
    times, medians = {}, {}
    for row in json.loads(text)["benchmarks"]:
        if "real_time" in row and not row.get("error_occurred"):
            seconds = row["real_time"] * {"ns": 1e-9, "us": 1e-6}[row["time_unit"]]
            if row.get("run_type") != "aggregate":
                times.setdefault(row["name"], []).append(seconds)
            elif row["aggregate_name"] == "median":
                medians[row["run_name"]] = [seconds]
    return [statistics.median(each) for each in (medians | times).values()]


def nvbench_times(text):
    return [
        float(summary["data"][0]["value"])
        for benchmark in json.loads(text)["benchmarks"]
        for state in benchmark["states"]
        for summary in state["summaries"] or []
        if summary["tag"] == "nv/cold/time/gpu/mean"
    ]


def go_values(text):
    found, package = {}, None
    for words in map(str.split, text.splitlines()):
        package = words[1] if words[:1] == ["pkg:"] else package
        for value, unit in zip(words[2::2], words[3::2]):
            if scale := {"ns/op": 1e-9, "B/op": 1, "allocs/op": 1}.get(unit):
                found.setdefault((package, words[0], unit), []).append(float(value) * scale)
    return [statistics.median(each) for each in found.values()]


def cargo_times(text):
    scales = {"ps": 1e-12, "ns": 1e-9, "µs": 1e-6, "ms": 1e-3}
    found = re.findall(r"(?:bench: +|time: +\[\S+ \w+ )([\d,.]+) (\w+)", text)
    return [float(value.replace(",", "")) * scales[unit] for value, unit in found]


def llama_bench_times(text):
    lines = text.splitlines()
    rows = map(json.loads, lines) if text[0] == "{" else csv.DictReader(lines)
    return [int(row["avg_ns"]) * 1e-9 for row in rows]


def flashinfer_times(text):
    return [float(row["median_time"]) * 1e-3 for row in csv.DictReader(text.splitlines())]


def bencher_values(text):
    entries = [entry for measures in json.loads(text).values() for entry in measures.items()]
    return [entry["value"] * (1e-9 if name == "latency" else 1) for name, entry in entries]


def custom_values(text):
    return [e["value"] * {"ns": 1e-9, "Megabytes": 1e6}.get(e["unit"], 1) for e in json.loads(text)]


ORACLES = {
    "google-benchmark": ("google-benchmark", google_benchmark_times),
    "nvbench": ("nvbench", nvbench_times),
    "flashinfer-csv": ("flashinfer", flashinfer_times),
    "llama-bench": ("llama-bench", llama_bench_times),
    "go-bench": ("go", go_values),
    "cargo-criterion": ("cargo", cargo_times),
    "bencher-bmf": ("bencher", bencher_values),
    "gha-custom-json": ("json", custom_values),
    "hyperfine": ("hyperfine", lambda text: [r["median"] for r in json.loads(text)["results"]]),
    "pytest-benchmark": (
        "pytest-benchmark",
        lambda text: [b["stats"]["median"] for b in json.loads(text)["benchmarks"]],
    ),
    "catch2": (
        "catch2",
        lambda text: [float(v) * 1e-9 for v in re.findall(r'<mean value="(.*?)"', text)],
    ),
}


@needs_shared
@pytest.mark.parametrize("folder", ORACLES)
def test_published_samples_give_the_right_values(parse, folder):
    format_name, oracle = ORACLES[folder]
    paths = sorted((SAMPLES / folder).iterdir())
    assert paths
    for path in paths:
        run = parse(format_name, path.read_bytes())
        if "ragged" in path.name:
            assert "line 2: the row has 64 values but the header names 63" in refusal(run)
        else:
            expected = pytest.approx(sorted(oracle(path.read_text())), rel=1e-9, abs=0)
            assert sorted(values(run, gated=True).values()) == expected, path.name
