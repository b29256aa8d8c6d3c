"""A threshold for each metric, and limits on head. A change can loosen neither."""

import json

import pytest

METRICS = {
    "ttft": r"ttft (?<value>[\d.]+) (?<unit>ms)",
    "tokens": r"(?<value>[\d.]+) (?<unit>tok/s)",
}


def files(ttft, tokens, keys, **top):
    benchmark = {"name": "b", "run": "cat output", "metrics": METRICS} | keys
    config = json.dumps({"benchmarks": [benchmark]} | top)
    return {"noisegate.yml": config, "output": f"ttft {ttft} ms, {tokens} tok/s"}


@pytest.fixture
def gate(project):
    """Base reads 100 ms and 1000 tok/s."""

    def run(ttft, tokens, keys, head_keys=None, *options, message="change", **top):
        project.commit(files(100, 1000, keys))
        head = files(ttft, tokens, keys if head_keys is None else head_keys, **top)
        project.commit(head | {"other": "x"}, message)
        return project.gate(*options)

    return run


@pytest.mark.parametrize(
    "thresholds, ttft, tokens, broken",
    [
        ({"ttft": "10%", "tokens": "2%"}, 109, 990, None),
        ({"ttft": "10%", "tokens": "2%"}, 109, 970, "2%"),
        ({"ttft": "10%", "t*": "0.5%"}, 109, 994, "0.5%"),
        ({"t*": "0.5%", "ttft": "10%"}, 109, 1000, None),
        ({"ttft": "8ms"}, 107, 1, None),
        ({"ttft": "0.008 s"}, 109, 1000, "8.000 ms"),
        ({"tokens": "50 tok/s"}, 100, 940, "50 tokens/s"),
    ],
)
def test_each_metric_has_its_own_threshold(gate, thresholds, ttft, tokens, broken):
    run = gate(ttft, tokens, {"gate": thresholds})
    assert run.code == bool(broken), run.text
    assert (f"the threshold is {broken}" in run.out) == bool(broken)


def test_the_option_overrides_them(gate):
    assert gate(105, 1000, {"gate": {"ttft": "10%"}}, None, "--threshold", "2%").code == 1


@pytest.mark.parametrize(
    "keys, ttft, tokens, broken",
    [
        ({"limits": {"ttft": "100ms", "tokens": "1000 tok/s"}}, 100, 1000, None),
        ({"limits": {"ttft": "100.5ms"}}, 101, 1000, "100.5 ms"),
        ({"limits": {"tokens": "995 tok/s"}, "gate": []}, 200, 990, "995 tokens/s"),
        ({"limits": {"ttft": "1s"}, "gate": ["tokens"]}, 200, 1000, None),
    ],
)
def test_head_fails_beyond_a_limit_whatever_its_change(project, gate, keys, ttft, tokens, broken):
    run = gate(ttft, tokens, keys)
    assert run.code == bool(broken), run.text
    comment = project.noisegate("report", "--as", "markdown", project.result_file).out
    for text in run.out, comment:
        assert (f"the limit is {broken}" in text) == ("broke a limit" in text) == bool(broken)


def test_check_shows_them(project):
    project.commit(files(100, 1000, {"gate": {"ttft": "8ms"}, "limits": {"tokens": "900 tok/s"}}))
    shown = project.noisegate("check").out
    assert "yes, at 8.000 ms" in shown and "no; limit 900 tokens/s" in shown


def test_a_trailer_lets_a_limit_be_raised(gate):
    limits = [{"limits": {"ttft": limit}} for limit in ("100ms", "200ms")]
    assert gate(101, 1000, *limits, message="Raise\n\nNoisegate-Accept: ttft 2% a guard").code == 0


def test_a_report_without_a_verdict_has_no_limits(gate):
    run = gate(100, 1000, {"limits": {"ttft": "1ms"}}, None, "--measure-only")
    assert run.code == 0 and run.metric("b:ttft")["verdict"] == "unchanged"


@pytest.mark.parametrize(
    "base, head, code",
    [
        ({}, {"gate": {"ttft": "50%"}}, 1),
        ({"gate": ["ttft"]}, {"gate": {"ttft": "1s"}}, 1),
        ({"gate": {"*": "3%"}}, {"gate": {"*": "3%", "ttft": "50%"}}, 1),
        ({"gate": {"ttft": "3ms"}}, {"threshold": "50%"}, 1),
        ({"gate": {"ttft": "10%"}}, {"gate": {"ttft": "1ms"}}, 1),
        ({"gate": {"ttft": "10%"}}, {"gate": ["tokens"]}, 0),
        ({"gate": ["tokens"]}, {"gate": {"tokens": "2%", "ttft": "10%"}}, 0),
        ({"gate": [], "limits": {"ttft": "104ms"}}, {"gate": ["tokens"]}, 1),
        ({"gate": [], "limits": {"ttft": "104ms"}}, {"gate": [], "limits": {"ttft": "1s"}}, 1),
    ],
)
def test_the_stricter_config_counts(gate, base, head, code):
    assert gate(105, 1000, base, head).code == code


@pytest.mark.parametrize(
    "rules", [{"gate": ["n=1:t"]}, {"gate": {"n=1": "3%"}}, {"gate": [], "limits": {"n=1": "104s"}}]
)
@pytest.mark.parametrize("times, code", [((105, 100), 1), ((100, 105), 0)])
def test_bases_globs_follow_a_case_that_new_fields_rename(project, rules, times, code):
    reader = {"format": "records", "metrics": {"t": {"field": "t", "unit": "s"}}}
    head = {"cases": ["m", "n"], "gate": {"t": "50%"}}
    for keys, pair in (rules | {"cases": ["n"]}, (100, 100)), (head, times):
        project.commit(files(0, 0, reader | keys) | {"output": "m,n,t\na,1,%d\na,2,%d" % pair})
    run = project.gate()
    assert run.code == code, run.text


def test_a_renamed_metric_keeps_its_limit(gate):
    base = {"gate": ["tokens"], "limits": {"ttft": "104ms"}}
    head = {"gate": ["tokens"], "metrics": {"first": METRICS["ttft"], "tokens": METRICS["tokens"]}}
    run = gate(105, 1000, base, head, aliases={"ttft": "first"})
    assert run.code == 1 and run.metric("b:first")["beyond_limit"]


@pytest.mark.parametrize(
    "keys, cause",
    [
        ({"gate": {"ttft": "10"}}, "`ttft: 10` does not fit b:ttft, whose unit is `s`"),
        ({"limits": {"ttft": "5MB"}}, "does not fit b:ttft"),
        ({"limits": {"tfft": "5ms"}}, "`limits` names no metric with tfft"),
        ({"gate": {"ttft": "1,5%"}}, "`1,5%` is not a threshold"),
        ({"limits": {"ttft": "fast"}}, "`fast` is not a limit"),
        ({"limits": ["ttft"]}, "takes a map"),
    ],
)
def test_an_amount_that_could_never_apply_is_an_error(gate, keys, cause):
    run = gate(100, 1000, keys)
    assert run.code == 2 and cause in run.text


def test_a_change_can_mend_a_limit_that_applies_to_nothing(gate):
    assert gate(100, 1000, {"limits": {"tfft": "1s"}}, {"limits": {"ttft": "1s"}}).code == 0


def test_calibration_applies_no_limit(project):
    project.commit(files(100, 1000, {"limits": {"ttft": "50ms"}}))
    assert project.noisegate("calibrate").code == 0
