"""What the terminal and the comment show of a large result, and what they only count."""

import random
import re

import pytest
from github import Rendered, metric, write_result

ADD = "at::native::vectorized_elementwise_kernel<{}, at::native::CUDAFunctor_add<float> >"


@pytest.fixture
def report(project, tmp_path):
    def render(metrics, *options):
        file = write_result(tmp_path / "result.json", metrics)
        return project.noisegate("report", *options, file).out

    return render


def unfolded(report, metrics):
    return Rendered(report(metrics, "--as", "markdown").partition("<details>")[0])


def names(text):
    """The first column of the terminal's table, with its indent."""
    return re.findall(r"^( *\S.*?)  +[\d.]+ \S*s ", text, re.M)


def kernel(name, base, head, launches=1, **fields):
    verdict = "regression" if head > base else "unchanged"
    facts = {"launches": str(launches)}
    fields |= {"source": "kernel", "share": 0.1, "base_facts": facts, "head_facts": facts}
    return metric(f"{name}:kernel_time", verdict, head / base - 1, base=base, head=head, **fields)


def case(name, change):
    verdict = "regression" if change else "unchanged"
    return metric(f"{name}:time", verdict, change, source="harness", timer="cupti by case")


def test_failures_are_all_shown_and_other_rows_are_counted(report):
    rows = [metric(f"b/slow{n}:t", "regression", 0.3) for n in range(3)]
    rows += [metric(f"b/fast{n}:t", "improvement", -0.1) for n in range(120)]
    rows += [metric(f"b/same{n}:t") for n in range(177)]
    rows += [metric("b/unsure:t", "inconclusive"), metric("b/added:t", "new")]
    text = report(rows)
    kinds = [re.match("b/([a-z]+)", name)[1] for name in names(text)]
    assert kinds == ["slow"] * 3 + ["unsure"] + ["fast"] * 5 + ["added"]
    assert "and 115 improved, 177 unchanged;" in text
    assert len(names(report(rows, "--all"))) == len(rows)
    comment = unfolded(report, rows)
    assert len(comment.rows) == 11 and comment.text.count("Noisegate-Accept") == 3


def test_a_pass_takes_a_few_lines(report):
    rows = [kernel(f"b/k{n}", 1.0, 1.0) for n in range(200)]
    rows += [metric("b:gpu_time", source="device")]
    text = report(rows)
    assert len(text.splitlines()) < 20 and names(text) == ["b:gpu_time"]
    assert not unfolded(report, rows).rows and len(report(rows, "--as", "markdown")) < 8000


@pytest.mark.parametrize("seen, shown", [([1.0, None], False), ([1.0, 1.0], True)])
def test_a_new_kernel_is_shown_only_if_every_process_launched_it(report, seen, shown):
    samples = {"base": [None, None], "head": seen, "first": ["base", "head"]}
    new = metric("b/pick:kernel_time", "new", source="kernel", gated=False, samples=samples)
    assert ("b/pick" in report([metric("b:gpu_time", source="device"), new])) == shown


def test_kernels_stand_beneath_their_total_by_the_time_that_they_added(report):
    rows = [
        kernel("b/small", 18e-6, 29e-6),
        kernel("b/once", 4e-3, 4.4e-3),
        kernel("b/" + ADD.format(4), 60e-6, 66e-6, launches=100),
        kernel("b/" + ADD.format(2), 10e-6, 13e-6),
        metric("b:gpu_time", "regression", 0.1, source="device", base=10e-3, head=11e-3),
    ]
    text = report(rows)
    assert "(b/add<float>:kernel_time +10.0%)" in text.splitlines()[0]
    kernels = [f"  {name}:kernel_time" for name in ("add<float>", "once", "small", "add<float> #2")]
    assert names(text) == ["b:gpu_time", *kernels] and "adds 600.0 µs" in text
    assert re.findall("Accept: (.*) REASON", text) == ["b:gpu_time 12%"]
    assert ADD.format(4) in report(rows, "--as", "csv")


def test_a_failing_part_is_shown_though_its_case_improved(report):
    rows = [case(f"b/c{n}", -0.5 + n / 100) | {"verdict": "improvement"} for n in range(9)]
    rows += [metric("b/c8:host_time", "regression", 0.2)]
    assert names(report(rows))[:2] == ["b/c8:host_time", "b/c0:time"]


def test_a_kernel_that_a_timed_loop_launches_less_often_still_adds_time(report):
    row = kernel("b/k", 1e-3, 2e-3, launches=100) | {"head_facts": {"launches": "49"}}
    assert "adds 49.00 ms" in report([row])


def test_a_sweep_is_one_table_in_order_of_size(report):
    rows = []
    for size, change in (4096, 0.5), (512, 0), (1024, 0.2), (16384, 0.1), (2048, 0.1):
        rows += [case(f"b/N={size},M=8,op=norm", change), case(f"b/N={size},M=8,op=rope", 0)]
        rows += [kernel(f"b/N={size},M=8,op=norm/k", 1.0, 1 + change, gated=False)]
    sizes = [f"N={size}" for size in (512, 1024, 2048, 4096, 16384)]
    text = report(rows)
    assert "\nb/N=*,M=8,op=norm:time\n" in text and text.count("the threshold is") == 1
    assert names(text) == [f"  {name}" for name in (*sizes, "N=4096/k:kernel_time")]
    assert re.findall("Accept: (.*) REASON", text) == ["b/N=*M=8,op=norm:time 52%"]
    comment = unfolded(report, rows)
    assert [row[0] for row in comment.rows] == ["Size", *sizes]
    assert "N=4096/k:kernel_time: 1.000 s → 1.500 s" in comment.text


def test_long_names_are_cut_only_where_they_stay_distinct(report):
    twins = [f"b/{'x' * 60}{word}{'y' * 60}:t" for word in ("Encoding", "Decoding")]
    rows = [metric(name, "new") for name in (*twins, f"b/{'z' * 300}:t")]
    *whole, cut = [row[0] for row in unfolded(report, rows).rows[1:]]
    assert whole == twins and len(cut) == 72


def test_instances_of_a_template_keep_the_argument_that_differs(report):
    template = (
        "b/flashinfer::BatchDecodeWithPagedKVCacheKernel<(flashinfer::PosEncodingMode)0, {}, 1u, "
        "8u, 16u, 4u, 2u, flashinfer::DefaultAttention<false, false, false, false>, Params>"
    )
    rows = [kernel(template.format(stages), 1.0, 2.0) for stages in ("2u", "1u")]
    rows += [metric("b:gpu_time", "regression", 1.0, source="device", base=2.0, head=4.0)]
    for shown in names(report(rows))[1:], [row[0] for row in unfolded(report, rows).rows[2:]]:
        assert [re.search(r"Mode\)0, (\w+)", name)[1] for name in shown] == ["2u", "1u"]


def test_parts_are_cut_only_where_they_stay_distinct(report):
    shapes = [f"{'k' * 50}/grid={n},block=128x1x1" for n in ("1024x1x1", "2048x1x1")]
    rows = [kernel(f"b/{shape}", 1.0, 2.0) for shape in shapes]
    rows += [metric("b:gpu_time", "regression", 1.0, source="device", base=2.0, head=4.0)]
    shown = [row[0].partition(":")[0].strip() for row in unfolded(report, rows).rows[2:]]
    assert shown == shapes


def test_functions_are_cut_only_where_they_stay_distinct(project, tmp_path):
    twins = [f"{'x' * 100}<{stages}u>{'y' * 100}" for stages in (1, 2)]
    functions = [{"name": name, "artifact": "app"} for name in (*twins, "z" * 300)]
    file = write_result(tmp_path / "r.json", [metric("b:t")], artifacts={"functions": functions})
    text = project.noisegate("report", "--all", file).out
    assert all(name in text for name in twins) and "z…z" in text


def suite(change, shared_noise):
    """Thirty cases whose own intervals all hold zero."""
    noise = random.Random(1)
    pairs = [1 + change + shared_noise * (-1) ** pair for pair in range(12)]
    rows = []
    for n in range(30):
        head = [ratio + noise.gauss(0, 0.01) for ratio in pairs]
        samples = {"base": [1] * 12, "head": head, "first": ["base", "head"] * 6}
        rows += [metric(f"b/c{n}:t", change=change, low=-0.02, source="harness", samples=samples)]
    return rows


def test_a_suite_shows_what_no_case_can(report):
    text = report(suite(0.015, 0))
    assert re.match(r"Pass: .*; 30 cases are 1\.[456]% slower overall\n", text)
    assert re.search(r"Overall: `b/\*:t`: .* slower \[\+1\.\d%, \+1\.\d%\]", text)


def test_noise_that_the_cases_share_is_not_averaged_away(report):
    text = report(suite(0.015, 0.04))
    assert "slower" not in text and re.search(r"Overall: .* \[-\d", text)
