"""Many runners, one verdict."""

import pytest
from github import THRESHOLD, Rendered, metric, write_result
from histories import ask

pytest_plugins = ["github"]

CONFIG = """\
benchmarks:
  - {name: a, run: ./report.sh, format: json}
  - {name: b, run: ./report.sh, format: json, matrix: {size: [1, 2]}}
"""


@pytest.fixture
def main(runner):
    runner.upstream.commit_reporter(config=CONFIG)
    return runner.upstream


def run_shards(job, count):
    files = [job.path.parent / f"shard-{n}.json" for n in range(1, count + 1)]
    for n, file in enumerate(files, 1):
        job.noisegate("run", "--shard", f"{n}/{count}", "--json", file)
    return files


def test_shards_make_one_comment_in_which_a_missing_one_is_an_error(runner, hub, main):
    runner.branch(({"cost": "110"}, "slower"))
    job = runner.pull_request()
    files = run_shards(job, 4)
    assert not hub.comments

    assert job.noisegate("report", "--exit-code", *files).code == 1
    assert job.noisegate("comment", *files).code == 0
    names = sorted(row[0] for row in Rendered(hub.comment).rows if "regression" in row)
    assert names == [f"{row}/work:value{THRESHOLD}" for row in ("a", "b/size=1", "b/size=2")]
    assert "####" not in hub.comment and "--shard" not in hub.comment

    for command in "report", "import", "comment":
        run = job.noisegate(command, files[0], files[0], *files[2:])
        assert run.code == 2 and "shard" in run.text
    assert "Error" in hub.comment.splitlines()[0] and "shard 2/4" in hub.comment


def test_shards_are_imported_as_one_run_however_often(runner, main, tmp_path):
    before = main.git("rev-parse", "main")
    main.commit({"cost": "90"})
    job = runner.push(before)
    files, db = run_shards(job, 2), tmp_path / "lasting.db"
    for order in files, files[::-1]:
        assert job.noisegate("import", "--db", db, *order).code == 0
    assert len(job.with_json("runs", "--db", db).json["runs"]) == 1
    assert len(job.with_json("history", "--db", db, "*:value").json["series"]) == 3


def test_stored_shards_are_listed_and_shown_as_one_run(project, tmp_path):
    project.commit_reporter(config=CONFIG.replace("./report.sh", "cat steady", 1))
    project.commit({"steady": '[{"name": "work", "value": 1, "unit": "ms"}]'})
    project.commit({"cost": "110"})

    def labels_after(shard):
        project.noisegate("run", "--shard", f"{shard}/3", "--json", tmp_path / f"{shard}.json")
        return [run["label"] for run in ask(project, "runs")]

    assert labels_after(1) == ["pass, shard 1 of 3"]
    assert labels_after(3) == ["regression, some of 3 shards"]
    assert labels_after(2) == ["regression"]
    project.noisegate("import", *tmp_path.glob("?.json"))
    (run,) = ask(project, "runs")
    assert run["regressions"] == 2 and ask(project, "runs", "--verdict", "pass") == []
    assert labels_after(1) == ["pass, shard 1 of 3", "regression"]
    assert project.noisegate("runs", run["id"][:13]).out.startswith("Regression: 2 of")
    assert [series["retired"] for series in ask(project, "history", "*:value")] == [False] * 3

    project.noisegate("dashboard", "--out", "site")
    pages = {path.name for path in project.path.glob("site/runs/*")}
    (chart,) = project.path.glob("site/metrics/b-size-1-work*")
    assert len(pages) == 2 and any(name in chart.read_text() for name in pages)


def test_scheduled_shards_that_caught_up_from_different_bases_are_shown_apart(project, tmp_path):
    files = [
        write_result(
            tmp_path / f"{shard}.json", [metric(f"k{shard}:wall")], shard=shard, shards=2,
            base={"commit": str(shard) * 40}, origin={"event": "schedule", "workflow_run": 5},
        )
        for shard in (1, 2)
    ]
    run = project.noisegate("report", "--exit-code", *files)
    assert run.code == 0 and "1" * 12 in run.out and "2" * 12 in run.out


def test_gpu_models_are_sections_and_each_needs_every_shard(project, tmp_path):
    files = [
        write_result(
            tmp_path / f"{model}-{shard}.json",
            [metric(f"k{shard}:gpu", "regression" if model == "L40S" else "unchanged", 0.05)],
            shard=shard,
            shards=2,
            hardware={"cpu": "CPU", "gpus": [{"model": model}]},
        )
        for model in ("H100", "L40S")
        for shard in (1, 2)
    ]
    run = project.noisegate("report", "--as", "markdown", *files)
    titles = [line for line in run.out.splitlines() if line.startswith("#### ")]
    assert len(titles) == 2 and "L40S" in titles[0] and "H100" in titles[1]
    assert project.noisegate("report", *files[:3]).code == 2


def test_files_of_other_commits_are_not_merged(project, tmp_path):
    one = write_result(tmp_path / "one.json", [metric("a:wall")])
    two = write_result(tmp_path / "two.json", [metric("b:wall")], head={"commit": "c" * 40})
    run = project.noisegate("report", one, two)
    assert run.code == 2 and "not of the same gate and commits" in run.err


def test_a_gate_without_a_name_is_not_completed_by_another_gates_shard(project, tmp_path):
    one = write_result(tmp_path / "one.json", [], shard=1, shards=2, config="x")
    two = write_result(tmp_path / "two.json", [], shard=2, shards=2, config="y", gate="gpu")
    run = project.noisegate("report", one, two)
    assert run.code == 2 and "not of the same gate and commits" in run.err


def test_a_shard_spends_only_its_rows_share_of_the_false_alarm_budget(project):
    project.commit_reporter(config=CONFIG)
    project.commit({"cost": "110"})

    def pairs_to_fail(*options):
        return project.gate(*options).metric("a/work:value")["pairs"]

    assert pairs_to_fail("--shard", "1/3") == pairs_to_fail() > pairs_to_fail("--only", "a")
