"""What `gate:` and `limits:` choose, and what a run says of how it measured."""

import json

import pytest


def gate(project, rules, slower="parse"):
    benchmark = {"name": "b", "run": "cat r.json", "format": "json"} | rules
    for factor in 1, 1.05:
        values = {name: 100.01 * (factor if name == slower else 1) for name in ("parse", "emit")}
        results = [{"name": name, "value": value, "unit": "ms"} for name, value in values.items()]
        config = {"benchmarks": [benchmark]}
        project.commit({"noisegate.yml": json.dumps(config), "r.json": json.dumps(results)})
    return project.gate()


@pytest.mark.parametrize("slower, code", [("parse", 1), ("emit", 0)])
def test_a_case_that_is_spelled_out_outranks_a_longer_glob(project, slower, code):
    assert gate(project, {"gate": {"*:value": "10%", "parse": "1%"}}, slower).code == code


@pytest.mark.parametrize("slower, code", [("parse", 0), ("emit", 1)])
def test_off_ungates_one_case(project, slower, code):
    run = gate(project, {"gate": {"*:value": "1%", "parse": "off"}}, slower)
    assert run.code == code and not run.metric("b/parse:value")["gated"]


def test_an_entry_without_effect_is_reported(project):
    run = gate(project, {"gate": {"*:value": "1%", "parse": "9%", "emit": "9%", "gone": "off"}})
    said = " ".join(run.out.split())
    assert run.code == 0 and "*:value of `gate` has no effect, since others outrank it" in said
    assert "gone of `gate` has no effect, since it names no metric" in said


def test_a_limit_on_what_is_timed_once_is_refused(project):
    run = gate(project, {"limits": {"first_run": "1ms"}})
    assert run.code == 2 and "`limits` names no metric with first_run" in run.out


def test_the_result_has_the_plan_and_the_highest_load(project):
    run = gate(project, {})
    row = run.json["benchmarks"][0]
    assert (row["driver"], row["copies"]) == ("alone", 1)
    assert run.json["hardware"]["highest_load"] >= 0
