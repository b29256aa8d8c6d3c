"""`noisegate check` tries a config on the work tree, and compares nothing."""

import pytest
from conftest import REPORTER, REPORTER_CONFIG


def test_it_builds_once_runs_once_and_shows_what_is_gated(project, tmp_path):
    log = tmp_path / "log"
    project.commit({})
    config = f"""\
        build: echo built >> {log} && cp cost app
        artifacts: [app]
        benchmarks:
          - {{name: bench, run: echo ran >> {log}; ./report.sh, format: json, output: stdout}}
          - name: log
            run: echo load 5 ms
            phases: {{load: 'load (?<value>\\d+) (?<unit>ms)'}}
        """
    project.write({"noisegate.yml": config, "report.sh": REPORTER, "cost": "250"})
    run = project.with_json("check")
    assert run.code == 0, run.text
    assert log.read_text().split() == ["built", "ran"]
    gated = {metric["id"] for metric in run.json["metrics"] if metric["gated"]}
    assert {"bench/work:value", "log:load"} <= gated and "bench:wall" not in gated
    assert "250" in run.out and "a gate should take about" in run.out
    assert "side by side" not in run.out
    assert not (tmp_path / "results.db").exists()


def test_it_reports_every_broken_benchmark(project):
    broken = "  - {name: flag, run: ls --wrong}\n  - {name: typo, run: 'true', gate: [wal]}\n"
    project.commit_reporter(config=REPORTER_CONFIG + broken)
    run = project.noisegate("check")
    assert run.code == 2 and "bench/work:value" in run.out and "should take" not in run.out
    assert "flag: on head" in run.out and "`gate` names no metric with wal" in run.out


@pytest.mark.parametrize(
    "script, idle",
    [
        ("from slow import (\n    time,\n)\nclass Suite:\n    def time_a(self): pass\n", True),
        ("import time\ntime.sleep(3)\n", False),
    ],
)
def test_it_warns_of_a_script_that_only_starts(project, script, idle):
    config = "benchmarks: [{name: suite, run: python3 benchmarks/suite.py}]"
    slow = "import time\ntime.sleep(2)\n"
    files = {"noisegate.yml": config, "benchmarks/suite.py": script, "benchmarks/slow.py": slow}
    project.commit(files)
    run = project.noisegate("check")
    assert run.code == 0 and ("suite: it does next to nothing" in run.out) == idle, run.text


def test_it_reports_a_missing_artifact(project):
    project.commit_reporter(config="build: 'true'\nartifacts: [app]\n" + REPORTER_CONFIG)
    run = project.noisegate("check")
    assert run.code == 2 and "app" in run.out


def test_what_pasting_left_in_a_config_is_named(project):
    project.commit({"noisegate.yml": "benchmarks:\n  - name: a\n    run:\u00a0./app\n"})
    assert "Line 3 has a no-break space" in project.noisegate("check").text
    project.write({"noisegate.yml": "```yaml\nbenchmarks: [{name: a, run: ./app}]\n```\n"})
    assert "remove Markdown's" in project.noisegate("check").text


def test_a_row_that_is_narrowed_to_a_case_leaves_the_globs_for_its_other_cases_alone(project):
    harness = "for c in one two; do echo test $c ... bench: 5 ns/iter; done"
    row = f"name: b, run: '{harness}', format: cargo, gate: [one, two], limits: {{two: 1s}}"
    project.commit({"noisegate.yml": f"benchmarks: [{{{row}}}]"})
    run = project.with_json("check", "--only", "b/one")
    assert run.code == 0 and "names no metric" not in run.out, run.text
