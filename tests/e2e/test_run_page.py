"""A run's page, in a browser."""

import pytest
from browser import CHROMIUM, Browser
from github import metric, write_result

SAMPLES = {"base": [1, 1], "head": [1.1, 1.2], "first": ["base", "head"]}
ROWS = [metric(f"b/same{n}:t", samples=SAMPLES) for n in range(20)]


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("no Chromium")
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def show(project, browser, tmp_path):
    def open_page(metrics, **fields):
        file = write_result(tmp_path / "result.json", metrics, **fields)
        page = tmp_path / "run.html"
        page.write_text(project.noisegate("report", "--as", "html", file).out)
        browser.open(page, width=390)
        return page

    return open_page


def test_what_to_do_comes_before_the_rows_that_passed(show, browser):
    rows = [*ROWS, metric("b/<i>:t", "regression", 0.1)]
    show(rows, origin={"pull_request": 7}, repeat="noisegate run")
    assert browser.each("h2")[:3] == ["What failed", "Evidence", "Metrics"]
    code = browser.each("code")
    assert "Noisegate-Accept: b/<i>:t 12% REASON" in code
    assert f"git fetch origin {'b' * 40}\nnoisegate run" in code


def test_an_inconclusive_run_leads_with_what_is_undecided(show, browser):
    build = metric("artifacts:build_time", "inconclusive", gated=False, pairs=1, source="artifact")
    show([*ROWS, build, metric("b/unsure:t", "inconclusive")], verdict="inconclusive")
    assert browser.each("h2")[0] == "What could not be decided"
    assert browser.each("td.name span")[0] == "b/unsure:t"
    assert "timed once" in browser.each("td small")


def test_a_link_to_a_search_shows_no_other_rows_charts(show, browser):
    page = show([*ROWS, *(metric(f"b/{n}:t", "regression", 0.1, samples=SAMPLES) for n in "xyz")])
    browser.go(f"{page.as_uri()}#q=b/y")
    assert browser.evaluate("document.querySelectorAll('tr.samples:not([hidden])').length") == 1


def test_a_tap_names_a_frame_however_deep(show, browser):
    name = "engine::" + "very_" * 20 + "slow"
    stack = {"frames": [*(f"f{n}" for n in range(70)), name], "base": 1, "head": 2}
    show(ROWS[:1], benchmarks=[{"name": "b", "stacks": [stack]}])
    browser.click(browser.find(".flames svg:last-child rect"))
    assert browser.each(".readout") == [f"{name}: 1.000 s → 2.000 s"]
