"""Each config in examples/, on a stand-in for its kind of project."""

import os
import shutil
import socket

import pytest
from conftest import ROOT


@pytest.fixture
def example(project):
    def check_out(name, *edits):
        shutil.copytree(ROOT / "tests/fixtures/examples" / name, project.path, dirs_exist_ok=True)
        shutil.copy(ROOT / "examples" / name / "noisegate.yml", project.path)
        for old, new in edits:
            edit(project, "noisegate.yml", old, new)
        project.commit({".gitignore": "build\nmodels\n"})

    return check_out


def edit(project, name, old, new):
    path = project.path / name
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))
    project.commit({})


def changes(run):
    """The change of every gated metric but the process's own, which a stand-in does not set."""
    metrics = [m for m in run.json["metrics"] if m["gated"] and m["source"] != "process"]
    return {m["id"].split("~")[0]: pytest.approx(m["change"], abs=1e-3) for m in metrics}


WITHOUT_PIP = ("python3 -m pip install --no-build-isolation --no-deps -e .", "test -f costs")
WITHOUT_WALL = ("    phases:", "    iterations: adaptive\n    phases:")


def test_a_kernel_library_finds_a_slower_kernel_and_a_lost_case(project, example):
    example("kernel-library", WITHOUT_PIP)
    edit(project, "costs", "fa3 0.008", "fa3 0.0082")
    run = project.gate("--only", "kernels")
    assert run.code == 1, run.text
    assert changes(run) == {
        f"kernels/BatchDecode/{backend}/kv=1024": change
        for backend, change in {"fa2": 0, "cudnn": 0, "fa3": 0.025}.items()
    }
    edit(project, "costs", "fa3 0.0082\n", "")
    assert project.gate("--only", "kernels").code == 3


def test_a_kernel_library_compares_its_backends_at_each_size(project, example):
    example("kernel-library", WITHOUT_PIP)
    run = project.with_json("compare", "--only", "decode")
    assert changes(run) == {f"decode/s_kv={n}/BatchDecode/fa2/kv={n}": 1 for n in (1024, 8192)}


def test_a_compiler_finds_a_slower_phase_at_each_size(project, example):
    example("compiler", WITHOUT_WALL)
    project.write({"models/model.gguf": "weights"})
    edit(project, "model.c", "tokens * 20", "tokens * 21")
    run = project.gate("--only", "decode")
    assert run.code == 1 and run.json["artifacts"]["status"] == "differ", run.text
    assert changes(run) == {
        f"decode/tokens={tokens}:{phase}": change
        for tokens in (128, 1024)
        for phase, change in {"prefill": 0, "decode": 0.05}.items()
    }


def test_a_compiler_is_compared_with_its_rival(project, example):
    example("compiler")
    program = (project.path / "model-bench").read_text()
    project.write({"build/bin/model-bench": program, "rival/llama-bench": program})
    path = f"{project.path / 'rival'}:{os.environ['PATH']}"
    run = project.with_json("compare", "--only", "rival", env={"PATH": path})
    assert list(changes(run).values()) == [1], run.text


@pytest.fixture
def engine(example):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    example("inference-engine", ("8085", str(port)), WITHOUT_WALL)


def test_an_inference_engine_finds_a_slower_phase_in_its_logs(project, engine):
    edit(project, "engine.py", '"dit": 15.3', '"dit": 16.83')
    run = project.gate()
    assert run.code == 1, run.text
    row = "generate/seconds=30"
    assert run.metric(f"{row}:denoise")["base"] == pytest.approx(15.3)
    assert run.metric(f"{row}:vae")["base"] == pytest.approx(0.8)
    assert run.metric(f"{row}:unaccounted")["head"] == pytest.approx(1)
    assert run.metric(f"{row}/stages:LM Phase")["share"] == pytest.approx(29.4 / 48.23)
    assert changes(run)[f"{row}:denoise"] == 0.1 and changes(run)[f"{row}/stages:LM Phase"] == 0
    assert "disagree" not in run.text


def test_an_inference_engine_is_timed_whether_or_not_its_backend_names_itself(project, engine):
    project.write({"log": "[DiT-Generate] Total: 2,500.0 ms\n"})
    run = project.with_json("parse", "--benchmark", "generate", "log")
    assert run.metric("generate:denoise")["value"] == 2.5


def test_an_inference_engine_shows_which_backend_wins_which_phase(project, engine):
    program = (project.path / "engine.py").read_text()
    project.write({"build/engine": program})
    found = changes(project.with_json("compare"))
    assert found["generate/seconds=30:denoise"] == 15.3 / 20.5 - 1
    assert found["generate/seconds=30/stages:LM Phase"] == 29.4 / 18 - 1
