"""Rows that are dear, cancelled or out of time, and regressions that only tuning luck made."""

import json
import signal
import time

import pytest
from conftest import REPORTER, REPORTER_CONFIG


def work(run):
    (metric,) = [m for m in run.json["metrics"] if m["source"] == "harness"]
    return metric


def wait_for(path):
    for _ in range(6000):
        if path.exists():
            return
        time.sleep(0.01)
    pytest.fail(f"{path} never came")


@pytest.mark.parametrize("cost, code, processes", [(100, 0, 10), (110, 1, 16)])
def test_few_processes_decide_many_metrics(project, tmp_path, cost, code, processes):
    script = f"""\
        echo >> {tmp_path}/runs; cost=$(cat cost); n=$(wc -l < {tmp_path}/runs)
        for i in $(seq 200); do
            echo "BenchmarkCase$i 1000 $((cost * 1000 + n * i * 7919 % 200)) ns/op"; cost=100
        done
    """
    config = "benchmarks: [{name: b, run: sh b.sh, format: go, budget: 1ms}]"
    project.commit({"noisegate.yml": config, "b.sh": script, "cost": "100"})
    project.commit({"cost": f"{cost}\n"})
    run = project.gate()
    assert (run.code, run.json["verdict"]) == (code, ["pass", "regression"][code])
    assert len((tmp_path / "runs").read_text()) == processes


def test_a_cancelled_run_keeps_its_pairs(project, tmp_path):
    hang = f"echo >> {tmp_path}/runs; [ $(wc -l < {tmp_path}/runs) -lt 9 ] && exit\n"
    project.commit_reporter(100)
    project.commit({"report.sh": REPORTER + hang + f"touch {tmp_path}/hung; sleep 600\n"})
    project.commit({"cost": "150"})
    process = project.start("run", "--json", tmp_path / "result.json")
    wait_for(tmp_path / "hung")
    process.send_signal(signal.SIGTERM)
    out, _ = process.communicate()

    result = json.loads((tmp_path / "result.json").read_text())
    assert (process.returncode, result["benchmarks"][0]["pairs"]) == (2, 3)
    assert "150" in out and "+50.0%" in out
    assert project.with_json("runs").json["runs"][0]["metrics"] > 0


def test_a_deadline_ends_the_run_and_is_no_pass(project):
    config = "benchmarks: [{name: a, run: sleep 600}, {name: b, run: 'true'}]"
    project.commit({"noisegate.yml": config})
    project.commit({"file": "x"})
    run = project.gate("--deadline", "1s")
    assert run.code == 2 and "stopped by --deadline" in run.out
    assert "--deadline: " in project.gate("--deadline", "soon").err


def test_rows_that_a_cancellation_leaves_out_are_named(project, tmp_path):
    hang = f"touch {tmp_path}/hung; sleep 600"
    project.commit_reporter(100, REPORTER_CONFIG + f"  - {{name: late, run: '{hang}'}}\n")
    project.commit({"file": "x"})
    process = project.start("run")
    wait_for(tmp_path / "hung")
    process.send_signal(signal.SIGINT)
    assert "not measured: late" in process.communicate()[0]


def tuned(project, tmp_path, picks, base, head):
    """A tuner whose n-th decision is the n-th pick, filed under the name in the file `kernel`."""
    (tmp_path / "picks").write_text("\n".join(map(str, picks)) + "\n")
    tuner = f"""\
        #!/bin/sh
        pick=$TORCHINDUCTOR_CACHE_DIR/ab/$(cat kernel).best_config
        if [ ! -f $pick ]; then
            mkdir -p ${{pick%/*}}; head -1 {tmp_path}/picks > $pick; sed -i 1d {tmp_path}/picks
        fi
        echo '[{{"name": "work", "unit": "ms", "value":' $(($(cat $pick) + $(cat cost))) '}}]'
    """
    project.commit({"noisegate.yml": REPORTER_CONFIG, "report.sh": tuner, **base})
    project.commit({"comment": "x", **head})
    run = project.gate()
    return run, len(picks) - len((tmp_path / "picks").read_text().split())


def test_an_unchanged_kernel_is_tuned_once_for_both_sides(project, tmp_path):
    run, tunings = tuned(project, tmp_path, [100, 150], {"kernel": "a", "cost": "0"}, {})
    assert (run.code, work(run)["change"], tunings) == (0, 0, 1)


def test_a_shared_decision_hides_no_regression(project, tmp_path):
    base = {"kernel": "a", "cost": "0"}
    run, tunings = tuned(project, tmp_path, [100, 50], base, {"cost": "10"})
    assert (run.code, tunings) == (1, 1)


def test_a_changed_kernel_that_was_unlucky_is_tuned_again(project, tmp_path):
    base = {"kernel": "a", "cost": "0"}
    run, tunings = tuned(project, tmp_path, [100, 150, 150, 100, 150], base, {"kernel": "b"})
    assert (run.code, work(run)["change"], tunings) == (0, 0, 4)
    assert "after fresh autotuning" in run.out


def test_a_regression_that_survives_fresh_tuning_fails(project, tmp_path):
    base = {"kernel": "a", "cost": "0"}
    run, tunings = tuned(project, tmp_path, [100] * 9, base, {"kernel": "b", "cost": "10"})
    assert (run.code, tunings) == (1, 6)
