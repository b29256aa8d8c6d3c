"""The dashboard and the HTML report, as files and in a real browser."""

import json

import pytest
from browser import CHROMIUM, Browser
from histories import commit, csv_text, metric, result, revision, store, store_csv

URL = "https://example.invalid/owner/name"
HOSTILE = "<img src=x onerror=alert(1)>'\"&amp;</script><!--"
STEPS = {"old_step": (10, 1.3), "new_step": (30, 1.1), "gain": (20, 0.8), "flat": (0, 1)}


def import_series(project, steps):
    for name, (at, factor) in steps.items():
        values = [(100 + i * 7 % 5 / 10) * (factor if i >= at else 1) for i in range(40)]
        assert store_csv(project, csv_text(values, f"{name}:wall")).code == 0


def run_at(index, name="decode", text="Subject"):
    """The code gets 10% slower at commit 10, and a new driver 20% slower at 20."""
    machine = 1.2 if index >= 20 else 1
    base, head = (machine * (0.011 if i >= 10 else 0.010) for i in (index - 1, index))
    slower = {"verdict": "regression"} if index == 10 else {}
    metrics = [
        metric(base, head, f"{name}:gpu_time", **slower),
        metric(base, head, f"{name}/gemm<128>:gpu_time", source="kernel", **slower),
    ]
    return result(
        index,
        metrics,
        head=revision(index, subject=text),
        note=text,
        origin={"project": text, "project_url": URL, "branch": "main"},
        hardware={"cpu": text, "gpus": [{"model": "H100", "driver": f"5{index // 20}0"}]},
        findings=[{"severity": "warning", "message": text, "detail": text}],
        **slower,
    )


def build(project, *options):
    run = project.noisegate("dashboard", "--out", "site", *options)
    assert (run.code, run.out) == (0, "site/index.html\n"), run.err
    return project.path / "site"


def page(site, start):
    return min(site.glob(f"metrics/{start}*"))


def files(site):
    return {path: path.read_bytes() for path in site.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def chromium(tmp_path_factory):
    if not CHROMIUM:
        pytest.skip("no Chromium")
    browser = Browser(tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture
def browser(chromium):
    yield chromium
    assert_clean(chromium)


def assert_clean(browser):
    assert browser.seen("Runtime.exceptionThrown") == browser.seen("Network.loadingFailed") == []
    for request in browser.seen("Network.requestWillBeSent"):
        assert request["request"]["url"].startswith(("file:", "data:"))


@pytest.fixture
def site(project):
    store(project, *map(run_at, range(1, 31)))
    return build(project)


def test_a_rebuild_drops_stale_pages_and_nothing_else(project):
    import_series(project, STEPS)
    site = build(project)
    first = files(site)
    assert files(build(project)) == first

    stale = page(site, "flat")
    theirs = {
        site / "CNAME": b"perf.example.invalid",
        site / "metrics" / "kept-copy.html": stale.read_bytes(),
        site / "metrics" / "0123456789abcdef.html": b"theirs",
    }
    for path, content in theirs.items():
        path.write_bytes(content)
    rebuilt = files(build(project, "*_step", "gain"))
    assert rebuilt.keys() == (first.keys() | theirs.keys()) - {stale}
    assert theirs.items() <= rebuilt.items()


def test_another_site_is_refused_and_left_as_it_was(project):
    import_series(project, STEPS)
    project.write({"site/index.html": "theirs"})
    run = project.noisegate("dashboard", "--out", "site")
    assert run.code == 2 and "site/index.html is not a file that noisegate wrote" in run.err
    assert list(files(project.path / "site").values()) == [b"theirs"]


def test_imported_commits_link_to_the_clones_origin_or_to_the_url_given(project):
    import_series(project, STEPS)
    assert str(project.path) not in (build(project) / "index.html").read_text()
    project.git("remote", "add", "origin", "https://user:secret@example.invalid/owner/name.git")
    assert f"'{URL}/commit/{commit(30)}'" in (build(project) / "index.html").read_text()
    index = build(project, "--project-url", f"{URL}2/") / "index.html"
    assert f"'{URL}2/commit/{commit(30)}'" in index.read_text()


def test_runs_without_room_are_listed_and_not_linked(project, site):
    assert len(list(site.glob("runs/*"))) == 30
    build(project, "--run-room", 0)
    assert list(site.glob("runs/*")) == []
    assert "pages of the oldest 30" in (site / "runs.html").read_text()
    assert not any(b"runs/" in content for content in files(site).values())


def test_the_overview_puts_recent_changes_first_and_is_searched_by_keyboard(project, browser):
    import_series(project, STEPS)
    browser.open(build(project) / "index.html")
    names = ["new_step:wall", "gain:wall", "old_step:wall", "flat:wall"]
    assert browser.each(".name a") == names
    assert browser.each("tbody tr", "className") == ["worse", "better", "worse", "plain"]
    browser.press("/", *"WALL _step")
    assert browser.each(".name a") == ["new_step:wall", "old_step:wall"]
    assert browser.each("output") == ["2 of 4"]
    browser.press("ArrowDown", "ArrowDown")
    browser.follow()
    assert browser.each("h1") == ["old_step:wall"]
    assert len(browser.each(".chart")) == 1


def test_a_chart_shows_intervals_changes_and_events_and_leads_to_commits_and_runs(site, browser):
    browser.open(page(site, "decode-gpu"))
    assert browser.each("[data-view=value] .mark text") == ["machine +20.0%, driver", "step +10.0%"]
    assert browser.each(".events .name") == ["driver 500 → 510"]
    assert browser.each(".band", "getAttribute('d').split('z').length - 1") == [30, 30]
    measured, chained = browser.each(".line", "points[30].y < e.points[15].y - 1")
    assert measured and not chained

    browser.evaluate("document.querySelector('.chart').focus()")
    browser.press("Home", "n", "ArrowRight", "ArrowLeft")
    assert "11 ms+10.0% [+9.8%, +10.2%]" in browser.each(".readout")[0]
    assert browser.each(".readout a", "href")[0] == f"{URL}/commit/{commit(10)}"
    browser.press("Tab", "Tab", "Tab")
    browser.follow()
    assert browser.each("h1")[0].startswith("Regression")


def test_a_chart_zooms_in_around_the_commit_under_the_pointer(project, browser):
    store_csv(project, csv_text([1 + i / 1000 for i in range(300)]))
    browser.open(page(build(project), "m"))
    (box,) = browser.each(".chart", "getBoundingClientRect().toJSON()")
    browser.call("Input.dispatchMouseEvent", type="mouseMoved", x=box["x"] + 5, y=box["y"] + 50)
    browser.evaluate("document.querySelector('.zoom button').focus()")
    browser.press("Enter")
    assert browser.each(".line", "points.length") == [50]
    assert browser.each(".readout code", "title") == [commit(0)]
    browser.evaluate("document.querySelector('.chart').focus()")
    browser.press("End")
    assert browser.each(".readout b") == ["1.299 s"]


def test_an_accepted_step_is_not_shown_as_a_failure(project):
    runs = [run_at(i) for i in range(1, 15)]
    runs[9]["verdict"] = "pass"
    for each in runs[9]["metrics"]:
        each["verdict"] = "accepted"
    store(project, *runs)
    index = (build(project) / "index.html").read_text()
    assert "accepted +10.0%" in index and "worse" not in index


def test_the_report_is_one_file_with_samples_in_time_order_kernels_and_hardware(project, browser):
    project.write({"result.json": json.dumps(run_at(10))})
    report = project.path / "report.html"
    report.write_text(project.noisegate("report", "--as", "html", "result.json").out)
    browser.open(report)
    assert len(browser.seen("Network.requestWillBeSent")) == 1
    assert {"Metrics", "Kernels", "Hardware"} <= set(browser.each("h2"))
    assert "H100" in browser.each("dd")
    circles = browser.each(".samples circle", "cx.baseVal.value + ' ' + e.textContent")[:8]
    in_time = sorted(circles, key=lambda circle: float(circle.split()[0]))
    assert "".join(circle.split()[1][0] for circle in in_time) == "hbbhhbbh"
    browser.evaluate("document.querySelector('.name button').focus()")
    browser.press("Enter")
    assert len(browser.each(".samples")) == 1


def test_names_stay_text(project, browser):
    hostile = run_at(10, HOSTILE, HOSTILE)
    hostile["origin"] |= {"project_url": "javascript:alert(1)", "run_url": "javascript:alert(1)"}
    store(project, hostile)
    for path in build(project).rglob("*.html"):
        browser.open(path)
        assert HOSTILE in browser.each("main")[0]
        assert browser.each("img, [href^=javascript]") == []
        assert_clean(browser)


def test_every_page_fits_a_phone_in_light_and_dark(project, browser):
    store(project, *(run_at(i, "long_name" * 20) for i in (9, 10)))
    site = build(project)
    for path in [*site.glob("*.html"), page(site, "long"), min(site.glob("runs/*"))]:
        backgrounds = []
        for dark in (False, True):
            browser.open(path, width=360, dark=dark)
            assert not any(browser.each("html, .card", "scrollWidth > e.clientWidth")), path
            colour = browser.evaluate("getComputedStyle(document.body).backgroundColor")
            backgrounds.append(int(colour[4:].split(",")[0]))
        assert backgrounds[0] > 200 and backgrounds[1] < 50
