"""The report as a terminal and a pipe get it."""

import json
import os
import pty
import subprocess
import termios

import pytest
from conftest import NOISEGATE
from github import metric, write_result

NAMES = [f"Benchmark{'X' * 60}/{kind}/{'y' * 40}" for kind in ("Encoding", "Decoding")]


def on_terminal(project, path, columns):
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    env = project.env | {"NO_COLOR": "1"}
    subprocess.run([NOISEGATE, "report", path], stdout=theirs, env=env, check=True)
    os.close(theirs)
    with os.fdopen(ours, "rb") as screen:
        text = b""
        while b"Head:" not in text:
            text += screen.read1()
    return text.decode().splitlines()


@pytest.fixture
def result(project):
    script = "".join(f"echo {name} 1 100.1 ns/op\n" for name in NAMES)
    config = "benchmarks: [{name: b, run: sh b.sh, format: go}]"
    project.commit({"noisegate.yml": config, "b.sh": script})
    project.commit({"other": "x"})
    run = project.gate()
    return run, [m["id"] for m in run.json["metrics"] if m["source"] == "harness"]


def test_a_pipe_gets_each_name_whole_on_its_row(result):
    run, names = result
    for name in names:
        assert any(line.startswith(name) and "unchanged" in line for line in run.out.splitlines())
    assert "Variables set" not in run.out


@pytest.mark.parametrize("columns, apart", [(110, True), (250, False)])
def test_a_name_that_does_not_fit_a_terminal_gets_its_own_line(project, result, columns, apart):
    lines = on_terminal(project, project.result_file, columns)
    assert [name in lines for name in result[1]] == [apart] * 2
    assert all(len(line) <= columns for line in lines if "unchanged" in line)


def test_rows_fit_80_columns(project, tmp_path):
    rows = [metric(name, "regression", 0.1) for name in ("resnet:gpu_time", *NAMES)]
    rows += [metric("resnet:wall", under_threshold=True, note="slower, under threshold")]
    lines = on_terminal(project, write_result(tmp_path / "result.json", rows), 80)
    assert [len(line) <= 80 for line in lines if line.endswith(" regression")] == [True] * 3


@pytest.mark.parametrize("flag, verdict", [(True, "slower, under threshold"), (False, "unchanged")])
def test_the_words_of_a_note_do_not_choose_the_verdict(project, tmp_path, flag, verdict):
    row = metric("b:wall", under_threshold=flag, note="slower, under threshold")
    out = project.noisegate("report", write_result(tmp_path / "result.json", [row])).out
    assert next(line for line in out.splitlines() if line.startswith("b:wall")).endswith(verdict)
    assert out.count("slower, under threshold") == 1


def test_a_likely_gain_is_not_called_unchanged(project, result):
    run, names = result
    run.metric(names[0]).update(change=-0.115, low=-0.216, high=-0.026)
    project.result_file.write_text(json.dumps(run.json))
    lines = project.noisegate("report", project.result_file).out.splitlines()
    assert [line.split()[0] for line in lines if line.endswith("no slower")] == names[:1]
