"""Markdown, CSV and JUnit, read back by other people's parsers."""

import csv
import re
from xml.etree import ElementTree

import pytest
from github import THRESHOLD, Rendered, metric, write_result

AWKWARD = [
    "a|b", "a\\|b", "end\\", "`", "a`b``c", "<img src=x>", "</details><!--", "&amp;", "**b** _i_",
    "~~s~~ $x$", "[l](http://example.invalid)", "www.example.invalid", "a@example.invalid",
    "![i][r] [^1] [x]", "@someone #1 GH-2",
    "`<b>` x", "x\n# y", "\n::error::x", "##[error]x", "=1+1", " @SUM(1)",
    'q"uo,te', "```\n<b>\n```", "\x01\uffff",
]
OUR_TAGS = set("h3 h4 p strong table thead tbody tr th td code pre br sub hr ul li".split())


@pytest.fixture
def report(project, tmp_path):
    def render(form, metrics, **fields):
        file = write_result(tmp_path / "result.json", metrics, **fields)
        out = project.noisegate("report", "--as", form, file).out
        assert "##[" not in out and not re.search(r"^\s*::", out, re.M)
        return out

    return render


def test_markdown_leads_with_what_changed_and_folds_the_rest(report):
    rows = [
        metric("same:wall"),
        metric("faster:wall", "improvement", -0.2),
        metric("slower:wall", "regression", 0.1),
    ]
    fields = {"hardware": {"cpu": "Some CPU"}, "repeat": "noisegate run"}
    text = report("markdown", rows, **fields)
    order = ["Regression", "slower:", "faster:", "<details>", "same:", "Some CPU", "aaaaaaa", "run"]
    assert re.search(".*".join(order), text, re.S)
    name, *figures = Rendered(text).rows[1]
    assert name == "slower:wall" + THRESHOLD
    assert figures == ["1.000 s", "1.100 s", "+10.0%[+9.0%, +11.0%]", "regression"]


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_text_in_markdown(report, text):
    page = Rendered(
        report(
            "markdown",
            [metric(text, "regression", 0.1, note=text, unit=text)],
            gate=text,
            rule=text,
            repeat=text,
            head={"commit": "b" * 40, "subject": text, "branch": text},
            hardware={"cpu": text},
            findings=[{"severity": "note", "benchmark": text, "message": text, "detail": text}],
        )
    )
    assert page.tags <= OUR_TAGS and not page.open[1:]
    assert not re.search(r"@\w|#\d|GH-\d", page.prose)
    assert [len(row) for row in page.rows] == [5, 5] and page.rows[1][-1] == "regression"
    if text.isprintable() and "##" not in text:
        assert page.rows[1][0].replace("\u200b", "") == f"{text.strip() * 2}; {THRESHOLD}"


@pytest.mark.parametrize("text", [*AWKWARD, "`a|<b>`"])
def test_users_text_stays_text_in_sweeps_and_causes(report, text):
    rows = [metric(f"{text}/N={n}:t", "regression", 0.1, cause=text, note=text) for n in range(3)]
    page = Rendered(report("markdown", rows))
    assert page.tags <= OUR_TAGS and not re.search(r"@\w|#\d|GH-\d", page.prose)
    assert [row[-1] for row in page.rows] == ["Verdict"] + ["regression"] * 3


def test_no_report_shows_a_run_that_compared_nothing_as_good_news(report):
    rows = [metric("only:wall", "new", base=None)]
    assert "❔ Nothing compared" in report("markdown", rows)
    assert "class='verdict doubt'>Nothing compared" in report("html", rows)


def test_csv_has_raw_numbers_and_no_formulas(report):
    rows = [metric(text, "improvement", -0.25) for text in AWKWARD]
    read = list(csv.DictReader(report("csv", rows).splitlines()))
    assert [float(row["change"]) for row in read] == [-0.25] * len(AWKWARD)
    names = [row["id"] for row in read]
    assert {'q"uo,te', "'=1+1", "' @SUM(1)"} <= set(names)
    assert not any(name.lstrip().startswith(tuple("=+-@")) for name in names)


def test_junit_fails_what_fails_the_run(report):
    rows = [metric(text) for text in AWKWARD]
    rows += [metric("slow", "regression", 0.1), metric("unsure", "inconclusive")]
    rows += [metric("shown", "regression", 0.1, gated=False)]
    fault = {"severity": "error", "message": "it <broke>", "detail": "line 1\nline 2"}
    (suite,) = ElementTree.fromstring(report("junit", rows, verdict="error", findings=[fault]))
    counts = [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")]
    assert counts == [len(AWKWARD) + 3, 1, 1, 1]
    assert suite.find("testcase[failure]").get("name") == "slow"
    assert suite.find("testcase/error").text == "line 1\nline 2"
