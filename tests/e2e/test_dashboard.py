"""The dashboard and the HTML report, as files and in a real browser."""

import json
import re

import pytest
from browser import CHROMIUM, Browser
from histories import START, ask, commit, csv_text, iso, metric, result, revision, store, store_csv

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


def vertices(browser, selector=".line"):
    """For each line, its points as (M or L, x, y)."""
    return [
        [(move, float(x), float(y)) for move, x, y in re.findall(r"([ML])(\S+) (\S+?)h0", path)]
        for path in browser.each(selector, "getAttribute('d')")
    ]


def place_of(browser, index):
    """Where the first chart shows the point of that number."""
    box = browser.each(".chart", "getBoundingClientRect().toJSON()")[0]
    return box["x"] + vertices(browser)[0][index][1], box["y"] + box["height"] / 2


def described(browser):
    return browser.each(".readout code", "title")[0]


def levels(project, values, **more):
    """Runs that take the metric through these values, from commit 0."""
    store(project, *(
        result(i, [metric(values[i - 1], values[i])], **more) for i in range(1, len(values))
    ))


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
    kept = (first.keys() | theirs.keys()) - {stale}
    assert {p for p in rebuilt.keys() ^ kept if p.parent.name != "commits"} == set()
    assert len(rebuilt) == len(kept)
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


def test_the_overview_puts_what_is_worse_first_and_is_searched_by_keyboard(project, browser):
    import_series(project, STEPS)
    browser.open(build(project) / "index.html")
    names = ["new_step:wall", "old_step:wall", "gain:wall", "flat:wall"]
    assert browser.each(".name a") == names
    assert browser.each("tbody tr", "className") == ["worse", "worse", "better", "plain"]
    browser.press("/", *"WALL _step")
    assert browser.each(".name a") == ["new_step:wall", "old_step:wall"]
    assert browser.each("output") == ["2 of 4"]
    browser.press("ArrowDown", "ArrowDown")
    browser.follow()
    assert browser.each("h1") == ["old_step:wall"]
    assert len(browser.each(".chart")) == 1


def test_a_regression_is_listed_for_as_long_as_some_of_it_stands(project, browser):
    levels(project, [1] * 50 + [1.25] * 5 + [1.212] * 45)
    browser.open(build(project) / "index.html")
    assert browser.each(".badge") == ["still 21.2% worse"]
    assert browser.each(".balance code", "title") == [commit(50)]
    assert browser.each(".tiles p") == ["1 still worse"]
    assert "still 21.2% worse" in project.noisegate("changes").out
    browser.click_link(".name a")
    assert browser.each("[data-view=value] .mark text") == [
        "code step +25.0% worse", "code step -3.0% better"
    ]
    browser.click_link(".changes .worse a", "run")
    assert "Commit 50" in browser.each("dd")[1]


def test_the_newest_regression_comes_first_and_is_found_by_its_commit(project, browser):
    store_csv(project, csv_text([1] * 10 + [1.3] * 20 + [1.43] * 10, "twice"))
    store_csv(project, csv_text([1] * 20 + [1.5] * 20, "once"))
    browser.open(build(project) / "index.html")
    assert browser.each(".name a") == ["twice", "once"]
    assert browser.each(".balance code", "title") == [commit(30), commit(20)]
    for index in 30, 10:
        browser.go(f"{(project.path / 'site/index.html').as_uri()}#q={commit(index)[:12]}")
        assert browser.each(".badge") == ["still 43.0% worse"]


def test_the_overview_tells_accepted_jumped_and_retired_metrics_from_good_ones(project, browser):
    level = [1] * 10 + [1.25] * 5 + [1.2125] * 15
    store(project, *(
        result(i, [
            metric(level[i - 1], level[i], "meant", verdict="accepted" if i == 10 else "unchanged"),
            *[metric(level[i - 1], level[i], "gone")] * (i < 20),
        ])
        for i in range(1, 30)
    ))
    store_csv(project, csv_text([1] * 28 + [1.5] * 2, "sudden"))
    browser.open(build(project) / "index.html")
    assert browser.each("tbody tr", "className") == ["doubt", "doubt", "plain"]
    assert browser.each(".balance > :first-child") == [
        "jumped, not yet confirmed: +50.0%",
        "accepted, and still 21.2% slower",
        "no longer measured",
    ]


def test_a_link_shows_the_same_view_after_new_commits_or_says_that_it_cannot(project, browser):
    store_csv(project, csv_text([1] * 60))
    site = build(project)
    browser.open(page(site, "m"))
    browser.click(browser.find(".zoom button", "Last 50"))
    zoom = browser.evaluate("location.href")
    browser.open(site / "compare.html")
    comparison = browser.evaluate("location.href")

    store_csv(project, csv_text([1] * 70))
    build(project)
    browser.go(zoom)
    assert (len(vertices(browser)[0]), described(browser)) == (50, commit(59))
    assert browser.each("[role=status]") == []
    browser.go(comparison)
    assert browser.each(".choices input", "value") == [commit(58), commit(59)]
    for name, wanted in ("commit", commit(99)), ("from", commit(99)), ("commit", "1"):
        browser.go(f"{page(site, 'm').as_uri()}#{name}={wanted}")
        assert f"no value at {wanted[:12]}" in browser.each("[role=status]")[0]
    browser.press("ArrowLeft")
    assert browser.each("[role=status]") == [] and described(browser) == commit(68)


def test_a_pull_request_is_found_by_its_whole_number(project, browser):
    store(project, *(result(1, [], origin={"pull_request": number}) for number in (12, 120)))
    browser.open(build(project) / "runs.html")
    browser.press("/", *"#12")
    assert [text.split()[0] for text in browser.each("td:nth-child(2)")] == ["#12"]
    assert browser.each("tbody .badge") == ["nothing compared"]


LONG_KERNEL = "cutlass::Kernel<" + "cute::tuple<cute::C<128>, cute::C<64>>, " * 30 + ">"


def kernel_run(index):
    """At commit 3, a kernel gets 10% slower, a rarer one twice as slow, and another is new."""
    def time(name, before, after, launches, **more):
        base, head = (after if i >= 3 else before for i in (index - 1, index))
        facts = {"launches": str(launches)}
        return metric(base, head, f"net/{name}:kernel_time", source="kernel", gated=False,
                      base_facts=facts, head_facts=facts, **more)

    rose = {"verdict": "regression"} if index == 3 else {}
    return result(index, [
        metric(*(1.104 if i >= 3 else 1 for i in (index - 1, index)), "net:gpu_time", **rose),
        time("rare", 0.001, 0.002, 1),
        time(LONG_KERNEL, 0.001, 0.0011, 1000),
        *[time("fresh", None, 0.001, 3)] * (index >= 3),
        *(time(f"steady{n}", 0.0001, 0.0001, 1) for n in range(30)),
    ], **rose)


def test_a_total_that_rose_lists_the_parts_that_moved_by_time_added(project, browser):
    store(project, *map(kernel_run, range(1, 6)))
    site = build(project)

    def parts():
        assert max(browser.each("tbody tr:not(.samples)", "offsetHeight")) < 100
        return list(zip(browser.each(".parts .name"), browser.each(".parts b")))

    added = {LONG_KERNEL: "+100.0 ms", "fresh": "+3.000 ms", "rare": "+1.000 ms"}
    expected = [(f"net/{name}:kernel_time", time) for name, time in added.items()]
    browser.open(site / "index.html")
    assert parts() == []
    browser.click_link(".name a", "net:gpu_time")
    assert parts() == expected
    browser.click_link(".changes a", "run")
    (shortened, time), *others = parts()
    assert shortened.startswith("net/Kernel<tuple<") and time == "+100.0 ms"
    assert others == expected[1:]
    browser.click_link(".parts a", "rare")
    assert browser.each("h1") == ["net/rare:kernel_time"]
    browser.open(page(build(project, "--since", iso(START + 3 * 86400)), "net-gpu"))
    assert parts() == expected


def test_a_regression_that_was_undone_is_listed_as_fixed(project):
    levels(project, [1] * 5 + [1.25] * 5 + [1] * 5)
    index = (build(project) / "index.html").read_text()
    assert "code step +25.0% fixed" in index and f"fixed at {commit(10)[:12]}" in index


def test_a_word_tells_better_from_worse_and_can_be_searched_for(project, browser):
    for name, unit in ("time", "s"), ("rate", "tokens/s"):
        store_csv(project, csv_text([10] * 10 + [9] * 10, name, unit))
    browser.open(build(project) / "index.html")
    assert browser.each(".badge") == ["still 10.0% worse", "step -10.0% better"]
    browser.press("/", *"worse")
    assert browser.each(".name a") == ["rate"]


def test_a_step_that_no_run_links_is_not_laid_on_the_code(project, browser):
    store(project, *(run_at(i) for i in [*range(11, 19), *range(22, 30)]))
    site = build(project)
    caveat = f"or anything since {commit(18)[:12]}, the machine too: no run links them"
    assert caveat in project.noisegate("changes").out
    browser.open(site / "index.html")
    assert caveat in browser.each(".doubt .balance")[0] and browser.each("tr.worse") == []
    browser.open(page(site, "decode-gpu"))
    assert caveat in browser.each(".changes .doubt")[0]
    assert browser.each("[data-view=chained] .mark") == []
    assert [[move for move, *_ in line].count("M") for line in vertices(browser)] == [1, 2]
    assert {"step", "drift", "code", "machine"} <= set(browser.each("dt"))


def test_a_chart_shows_intervals_changes_and_events_and_leads_to_commits_and_runs(site, browser):
    browser.open(page(site, "decode-gpu"))
    assert browser.each("[data-view=value] .mark text") == [
        "machine +20.0% worse", "code step +10.0% worse", "driver"
    ]
    assert browser.each("[data-view=chained] .mark text") == ["code step +10.0% worse"]
    assert browser.each(".events .name") == ["driver 500 → 510"]
    assert browser.each(".band", "getAttribute('d').split('z').length - 1") == [30, 30]
    assert [line[30][2] < line[15][2] - 1 for line in vertices(browser)] == [True, False]

    browser.press("n", "ArrowRight", "ArrowLeft")
    assert "11 ms+10.0% [+9.8%, +10.2%]" in browser.each(".readout")[0]
    assert browser.each(".readout a", "href")[0] == f"{URL}/commit/{commit(10)}"
    browser.evaluate("document.querySelector('.chart').focus()")
    browser.press("Tab", "Tab", "Tab")
    browser.follow()
    assert browser.each("h1")[0].startswith("Regression")


def test_a_chosen_commit_stays_while_the_pointer_moves_on_to_its_run(project, browser):
    skipped = {"verdict": "identical", "skipped": True, "artifacts": {"status": "identical"}}
    store(project, *(result(i, [], **skipped) if i == 20 else run_at(i) for i in range(1, 31)))
    browser.open(page(build(project), "decode-gpu"))
    browser.move(*place_of(browser, 25))
    assert described(browser) == commit(25)
    browser.click(place_of(browser, 20))
    browser.move(*place_of(browser, 28))
    browser.click_link(".readout a", "Open the run")
    assert browser.each("h1")[0].startswith("Identical")
    browser.back()
    assert described(browser) == commit(20)
    browser.click(place_of(browser, 0))
    assert "had it as base" in browser.each(".readout")[0]
    browser.press("Escape")
    browser.move(*place_of(browser, 7))
    assert described(browser) == commit(7)


def test_a_zoom_shows_the_latest_commits_or_a_dragged_range_and_is_in_the_address(project, browser):
    store_csv(project, csv_text([1 + i / 1000 for i in range(300)]))
    browser.open(page(build(project), "m"))

    def shown():
        browser.move(*place_of(browser, 0))
        return described(browser), len(vertices(browser)[0])

    assert shown() == (commit(0), 300)
    browser.click(browser.find(".zoom button", "Last 50"))
    assert shown() == (commit(250), 50)
    browser.drag(place_of(browser, 30), place_of(browser, 10))
    assert shown() == (commit(260), 21)
    browser.click(place_of(browser, 5))
    browser.go(browser.evaluate("location.href"))
    assert shown() == (commit(265), 21)
    browser.press("End")
    assert browser.each(".readout b") == ["1.299 s"] and len(vertices(browser)[0]) == 21
    browser.click(browser.find(".zoom button", "All"))
    assert len(vertices(browser)[0]) == 300


@pytest.mark.parametrize("length", [12, 40])
def test_runs_are_found_by_commit_id_and_the_search_is_in_the_address(site, browser, length):
    browser.open(site / "runs.html")
    browser.press("/", *commit(10)[:length])
    browser.go(browser.evaluate("location.href"))
    assert browser.each("tbody .badge") == ["regression"]
    browser.click_link("tbody tr:not([hidden]) a")
    browser.back()
    assert browser.each("output") == ["1 of 30"]


def test_since_shows_the_changes_that_the_terminal_lists(project, browser):
    import_series(project, STEPS)
    since = "--since", iso(START + 20 * 86400)
    listed = {change["id"] for change in ask(project, "changes", *since)}
    browser.open(build(project, *since) / "index.html")
    assert set(browser.each("tr:not(.plain) .name a")) == listed == {"new_step:wall", "gain:wall"}
    browser.click_link(".name a", "gain")
    assert len(vertices(browser)[0]) == 21 and len(browser.each(".mark")) == 1


@pytest.mark.parametrize(
    "low, high, unit, shown",
    [
        (123456789012, 123456789019, "instructions", "123,456,789,019 instructions"),
        (12345678, 12345699, "bytes", "12,345,699 bytes"),
        (0.00001001, 0.00001003, "error", "0.00001003 error"),
        (1.5e-12, 2.5e-12, "error", "0.0000000000025 error"),
    ],
)
def test_figures_are_exact_and_axis_labels_are_whole(project, browser, low, high, unit, shown):
    store_csv(project, csv_text([low] * 5 + [high] * 5, unit=unit))
    browser.open(page(build(project), "m"), width=390)
    assert browser.each(".readout b") == [shown]
    labels = browser.each(".tick")
    assert len(set(labels)) == len(labels) > 2
    assert min(browser.each(".chart text", "getBBox().x")) >= 0


def test_one_chart_shows_a_metric_on_every_machine(project, browser):
    levels(project, [1] * 6, hardware={"cpu": "Fast"})
    store(project, *(result(i, [metric(2, 2)], hardware={"cpu": "Slow"}) for i in (4, 7)))
    browser.open(page(build(project), "bench"))
    browser.click_link(".byline a")
    assert [len(line) for line in vertices(browser)] == [6, 4]
    browser.click(place_of(browser, 3))
    assert browser.each(".readout .key") == ["1 s Fast", "2 s Slow"]
    browser.click_link(".readout a", "Slow")
    assert described(browser) == commit(3) and browser.each(".readout b") == ["2 s"]


def test_any_two_commits_are_compared_across_all_metrics(project, browser):
    import_series(project, STEPS)
    store_csv(project, csv_text([1, 1], "early"))
    browser.open(page(build(project), "flat"))
    browser.click(place_of(browser, 19))
    browser.click_link(".readout a", "Compare")

    def rows():
        browser.evaluate("new Promise(function wait(done) { document.querySelector("
                         "'td.figure:empty:nth-child(2)') ? setTimeout(wait, 9, done) : done() })")
        return browser.each("tbody tr:not(.absent)", "innerText.split(/\\s*\\n\\s*/).join('|')")

    assert rows() == [
        "gain:wall|unknown|100.3 s|80.24 s|-20.0%|step -20.0% better",
        "new_step:wall|unknown|100.3 s|110.33 s|+10.0%|step +10.0% worse",
        "flat:wall|unknown|100.3 s|100.3 s|0.00%",
        "old_step:wall|unknown|130.39 s|130.39 s|0.00%",
    ]
    browser.evaluate("document.querySelector('[name=from]').select()")
    browser.press(*commit(20)[:12])
    browser.press("Tab", "Tab", *"worse")
    browser.go(browser.evaluate("location.href"))
    assert rows() == ["new_step:wall|unknown|100 s|110.33 s|+10.3%|step +10.0% worse"]


def test_a_runs_page_has_what_failed_first_and_leads_to_each_history(project, browser):
    size = metric(100, 100, "app:size", pairs=0, source="artifact", low=0, high=0)
    failing = run_at(10)
    failing["metrics"][0]["verdict"] = "unchanged"
    failing["metrics"].insert(0, size)
    renamed = run_at(11, "fresh") | {"aliases": {"decode": "fresh"}}
    store(project, failing, renamed)
    project.noisegate("prune", "--older-than", "0d")
    browser.open(build(project) / "runs.html")
    browser.click_link("tbody tr:last-child a")
    assert browser.each("h2")[0] == "What failed" and "gemm" in browser.each(".name")[0]
    notes = " ".join(browser.each(".note"))
    assert "A change is paired" in notes and "samples of 2 metrics were pruned" in notes
    (exact,) = browser.each(".metrics tbody tr:not(:has(.interval))")
    assert "app:size" in exact and "exact" in exact and "[" not in exact
    browser.click_link(".name a", "history")
    assert browser.each("h1") == ["fresh/gemm<128>:gpu_time"] and described(browser) == commit(10)


def test_the_site_names_a_failed_command_and_holds_none_of_its_log(project):
    failure = {"severity": "error", "message": "`make` exited with status 2", "detail": "raw text"}
    origin = {"run_url": f"{URL}/actions/runs/7"}
    store(project, result(1, [], verdict="error", findings=[failure], origin=origin))
    site = b"".join(files(build(project)).values()).decode()
    assert "<code>make</code> exited with status 2" in site
    assert f"href='{URL}/actions/runs/7'>the job" in site
    assert "raw text" not in site


def test_projects_of_one_database_have_their_own_pages_and_links(project):
    def origin(name):
        return {"project": f"us/{name}", "project_url": f"{URL}-{name}"}

    levels(project, [1, 2], origin=origin("one"))
    (first,) = build(project).glob("metrics/*")
    levels(project, [5, 6], origin=origin("two"))
    (second,) = set(build(project).glob("metrics/*")) - {first}
    assert f"{URL}-one/commit" in first.read_text() and f"{URL}-two/commit" in second.read_text()


def test_an_accepted_step_is_not_shown_as_a_failure(project):
    runs = [run_at(i) for i in range(1, 15)]
    runs[9]["verdict"] = "pass"
    for each in runs[9]["metrics"]:
        each["verdict"] = "accepted"
    store(project, *runs)
    index = (build(project) / "index.html").read_text()
    assert "code step +10.0% accepted" in index and "worse" not in index


def test_the_report_is_one_file_with_samples_in_time_order_kernels_and_hardware(project, browser):
    project.write({"result.json": json.dumps(run_at(9))})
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
    store(project, hostile, hostile | {"id": "other", "hardware": {"cpu": HOSTILE * 2}})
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


def test_a_phone_shows_the_details_of_runs_the_readout_and_long_names(project, browser):
    store(project, *(run_at(i, "long_name" * 10) for i in range(5, 12)))
    site = build(project)
    browser.open(site / "runs.html", width=390, height=660)
    row = browser.each("tbody tr", "innerText")[0]
    assert all(text in row for text in ("main", "H100", iso(START + 11 * 86400)[:8]))
    for path in site / "index.html", site / "compare.html", min(site.glob("runs/*")):
        browser.open(path, width=390, height=660)
        assert min(browser.each("td.name", "clientWidth")) > 300, path
    browser.open(page(site, "long"), width=390, height=660)
    browser.click(place_of(browser, 5))
    (readout,) = browser.each(".readout", "getBoundingClientRect().toJSON()")
    assert described(browser) == commit(9) and browser.pointer[1] < readout["top"]
    assert readout["bottom"] <= 660
