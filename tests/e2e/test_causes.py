"""Saying why a kernel got slower, with recordings in place of the GPU, ncu and nvdisasm."""

import gzip
import json
import os
import shutil
import signal
import subprocess

import pytest
from conftest import REPORTER_CONFIG, ROOT
from test_gpu import gpu, needs_nvcc, prefix  # noqa: F401

RECORDINGS = ROOT / "tests" / "fixtures" / "causes"
CONFIG = """\
artifacts: [kernels.cubin]
{more}
benchmarks:
  - name: b
    run: sh bench.sh
    gpu: true
    at_once: 1
    gate: [gpu_time, kernel_time, kernel_total]
"""


def unpacked(name):
    return gzip.decompress((RECORDINGS / f"{name}.cubin.gz").read_bytes())


@pytest.fixture
def tools(project, tmp_path):
    """A folder of the stand-ins, which is all the CUDA Toolkit that noisegate can find."""
    folder = tmp_path / "toolkit" / "bin"
    folder.mkdir(parents=True)
    for name in ("launch", "ncu", "nvdisasm"):
        (folder / name).symlink_to(RECORDINGS / "tools.py")
    for name in ("sh", "bash", "cat", "cp", "mkdir", "git"):
        (folder / name).symlink_to(shutil.which(name))
    project.env |= {"PATH": str(folder), "CUDA_HOME": str(folder.parent)}
    return folder


@pytest.fixture
def plant(project, tools, gpu):  # noqa: F811
    """Commits both sides. `sides` are the recordings that they play."""

    def commit(base, head=None, more="", sides=("base", "head"), script="", config=CONFIG):
        for side, kernels in zip(sides, (base, head or base)):
            files = {"side": side, "kernels.cubin": unpacked(side), "bench.sh": script}
            files["bench.sh"] += 'cp trace "$NOISEGATE_TRACE/process-1"'
            project.write(files | {"noisegate.yml": config.format(more=more)})
            trace = subprocess.check_output([tools / "launch", *kernels.split()], cwd=project.path)
            project.commit({"trace": trace, "triton.cubin": unpacked(f"{side}-triton")})

    return commit


def gate(project, *arguments, **variables):
    return project.gate("--base", "HEAD~1", *arguments, env=variables)


def report(project, style):
    return project.noisegate("report", "--as", style, project.result_file).out


def cause(run, kernel):
    return run.metric(f"b/{kernel}:kernel_time")["cause"]


def notes(run):
    said = [f["message"] for f in run.json["findings"] if f["severity"] == "note"]
    usual = ("changed, but read by no", "no source line: the kernel has no line information")
    return [message for message in said if not message.startswith(usual)]


def test_each_slower_kernel_gets_a_cause_in_every_report(project, plant):
    plant("strided_loads 6spills occupancy sleeps unfused")
    run = gate(project)
    sentence = "Loads are no longer coalesced: 4 → 32 sectors a load request"
    assert (run.code, notes(run)) == (1, [])
    assert cause(run, "strided_loads").startswith(sentence)
    assert cause(run, "occupancy").startswith("Occupancy is lower, though its code is identical")
    assert cause(run, "sleeps").startswith("No known cause fits. What moved most: ")
    assert cause(run, "unfused") is None
    assert sentence in run.out and sentence in report(project, "junit")
    (row,) = [line for line in report(project, "markdown").splitlines() if sentence in line]
    assert "strided_loads" in row and "**regression**" in row

    page = report(project, "html")
    assert sentence in page and "<ins>+STL" in page and "55 → 32 registers" in page
    brief = report(project, "brief")
    moved = {row["id"]: row for row in json.loads(brief)["moved"]}
    assert moved["b/strided_loads:kernel_time"]["cause"].startswith(sentence)
    assert json.loads(brief)["next"].endswith(" --dirty") and len(brief.splitlines()) < 15
    assert sentence in project.noisegate("runs", run.json["id"]).out


def test_without_counters_the_code_gives_a_probable_cause(project, plant, tools):
    (tools / "ncu").unlink()
    wanted = {
        "spills": "Probably, registers spill",
        "tensor_cores": "Probably, tensor cores no longer",
        "fp64": "Probably, it now computes in FP64",
        "scalar_loads": "Probably, vector loads are lost: 128 → 32 bits",
        "registers": "Probably, occupancy is lower",
        "stray_fp64": "Its code shows no known cause",
        "strided_loads": "Its code shows no known cause",
        "occupancy": "Its code is identical, so its inputs, its launch shape or its neighbours",
    }
    plant("6spills tensor_cores 4fp64 scalar_loads registers stray_fp64 strided_loads occupancy")
    run = gate(project)
    assert {name: cause(run, name)[: len(start)] for name, start in wanted.items()} == wanted
    (note,) = notes(run)
    assert note.startswith("no counters: `ncu` is not installed")


def test_a_kernel_in_a_jit_cache_is_compared_too(project, plant):
    cache = '"$TRITON_CACHE_DIR/$(cat side)"'
    plant("triton_strided", script=f"mkdir -p {cache}; cp triton.cubin {cache}/k.cubin; ")
    run = gate(project)
    assert "DRAM traffic is 6.5 times larger" in cause(run, "triton_strided")
    kernel = run.json["artifacts"]["kernels"][0]
    counts = {trait["name"]: (trait["base"], trait["head"]) for trait in kernel["traits"]}
    assert kernel["name"] == "triton_strided [sm_90]"
    assert counts["global loads of 128 bits"] == (2, 0)
    assert counts["global loads of 32 bits"] == (0, 8)


@pytest.mark.parametrize(
    "base, head, row, start",
    [
        ("unfused", "unfused extra_kernel", "b:gpu_time", "Mostly in extra_kernel, which only"),
        ("unfused", "unfused*10", "b/unfused:kernel_total", "There is an extra pass over memory"),
        ("xmma_gemm", "simt_sgemm", "b:gpu_time", "Mostly in Kernel2<cutlass_80_simt"),
    ],
    ids=["new", "more often", "replaced"],
)
def test_a_change_in_what_is_launched_is_explained(project, plant, base, head, row, start):
    plant(base, head)
    metric = gate(project).metric(row)
    assert metric["verdict"] == "regression" and metric["cause"].startswith(start)
    assert ("Tensor cores no longer" in metric["cause"]) == (base == "xmma_gemm")
    assert ("which replaces sm90_xmma" in metric["cause"]) == (base == "xmma_gemm")
    assert ("There is an extra pass" in metric["cause"]) == (base == "unfused")


@pytest.mark.parametrize(
    "fault, timeout, note",
    [
        ("forbidden", "1h", "NVreg_RestrictProfilingToAdminUsers=0"),
        ("hangs", "5s", "no counters: `profile_timeout` ran out before b had launched its kernels"),
        ("spins", "20s", "no counters: `ncu` did not finish replaying a kernel"),
    ],
)
def test_an_ncu_that_fails_costs_one_line_and_no_verdict(project, plant, fault, timeout, note):
    plant("occupancy", more=f"profile: counters\nprofile_timeout: {timeout}")
    run = gate(project, NCU_FAULT=fault)
    (said,) = notes(run)
    assert run.code == 1 and note in said and not run.json["artifacts"]["kernels"]


def test_profile_timeout_does_not_count_what_a_run_of_the_program_takes(project, plant):
    """One second alone leaves no time to start ncu."""
    slow_at_first = "test -e warm || /bin/sleep 8; : > warm; "
    plant("occupancy", more="profile: counters\nprofile_timeout: 1s", script=slow_at_first)
    assert cause(gate(project), "occupancy").startswith("Occupancy is lower")


def test_a_signal_while_explaining_leaves_the_verdict(project, plant):
    plant("occupancy")
    process = project.start("run", "--base", "HEAD~1", env={"NCU_FAULT": "hangs"})
    assert any("reading the counters" in line for line in process.stderr)
    process.send_signal(signal.SIGTERM)
    out, _ = process.communicate()
    assert out.startswith("Regression") and process.returncode == 1


def test_profile_false_explains_nothing(project, plant):
    plant("6spills", more="profile: false")
    run = gate(project, NCU_FAULT="forbidden")
    assert (run.code, cause(run, "spills"), notes(run)) == (1, None, [])


def test_an_improvement_is_explained_on_request(project, plant):
    plant("scalar_loads", sides=("head", "base"))
    assert cause(gate(project), "scalar_loads") is None
    assert cause(gate(project, "--explain"), "scalar_loads").startswith("Loads are now vectorised")


def test_a_gain_in_which_the_work_vanished_is_unverified(project, plant):
    plant("6spills bank_conflicts", sides=("head", "base"))
    run = gate(project)
    assert "instructions executed" in run.metric("b/spills:kernel_time")["unverified"]
    assert run.metric("b/bank_conflicts:kernel_time")["unverified"] is None
    assert run.code == 0 and "3 improved (2 unverified)" in run.out
    assert "`output:`" in json.loads(report(project, "brief"))["advice"]


def test_skipped_launches_are_unverified(project, plant):
    plant("unfused*20", "unfused*1", more="profile: false")
    assert gate(project).metric("b:gpu_time")["unverified"] == "20 → 1 launches"


@pytest.mark.parametrize(
    "cost, check, unverified", [(1, "", True), (50, "", False), (1, "    output: stderr\n", False)]
)
def test_any_implausible_gain_needs_an_output_check(project, cost, check, unverified):
    project.commit_reporter(100, REPORTER_CONFIG + check)
    project.commit({"cost": str(cost), "report.sh": (project.path / "report.sh").read_text()})
    run = gate(project)
    assert (run.code, "improvement, unverified" in run.out) == (0, unverified)


@pytest.mark.parametrize("installed", [True, False])
def test_code_that_differs_is_described_without_a_gpu(project, tools, installed):
    if not installed:
        (tools / "nvdisasm").unlink()
    project.commit_reporter(100, "artifacts: [k.cubin]\n" + REPORTER_CONFIG)
    project.commit({"k.cubin": unpacked("base")})
    project.commit({"k.cubin": unpacked("head")})
    run = gate(project)
    kernels = {kernel["name"]: kernel for kernel in run.json["artifacts"]["kernels"]}
    assert run.code == 0 and "unfused [sm_90]" not in kernels
    assert "10 → 128 registers" in run.out and "from 100% to 25%" in run.out
    assert "more differ, which the HTML report describes" in run.out
    assert ("spill loads" in run.out) == installed
    assert any("cuda-nvdisasm" in note for note in notes(run)) != installed


@needs_nvcc
def test_a_change_in_one_architecture_or_in_a_callee_is_found(project):
    source = """\
        __device__ __noinline__ float callee(float x) { return x + %d; }
        __global__ void caller(float *x) { *x = callee(*x); }
        __global__ void same(float *x) { *x = 1; }
        __global__ void older(float *x) { *x = %d * (__CUDA_ARCH__ == 800); }
        """
    targets = "-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90"
    build = f"build: nvcc {targets} -rdc=true -fatbin k.cu -o k\nartifacts: [k]\n"
    project.write({"k.cu": source % (1, 1)})
    project.commit_reporter(100, build + REPORTER_CONFIG)
    project.commit({"k.cu": source % (2, 2)})
    names = {kernel["name"] for kernel in gate(project).json["artifacts"]["kernels"]}
    assert names == {"caller [sm_90]", "older [sm_80]"}


def test_an_unknown_explainer_is_refused(project):
    project.commit_reporter(100, REPORTER_CONFIG + "    profile: [sas]\n")
    run = project.noisegate("check")
    assert run.code == 2 and "did you mean `sass`" in run.text


def test_the_program_is_ended_once_its_kernels_are_profiled(project, plant):
    plant("occupancy", more="profile: counters\nprofile_timeout: 1h")
    run = gate(project)
    assert cause(run, "occupancy").startswith("Occupancy is lower") and not notes(run)


def test_a_chip_without_some_counters_gives_the_others(project, plant):
    plant("7atomics")
    run = gate(project, NCU_FAULT="integrated")
    assert cause(run, "atomics").startswith("Atomics are contended") and not notes(run)


@pytest.mark.skipif(not shutil.which("ncu"), reason="no Nsight Compute")
def test_the_real_ncu_takes_the_section(project, plant, tools, tmp_path):
    (tools / "ncu").unlink()
    listed = tmp_path / "listed"
    script = f'PATH={os.environ["PATH"]} ncu --list-metrics "$@"'
    script += f'\nwhile [ "$1" != --log-file ]; do shift; done; cp "$2" {listed}'
    project.write({tools / "ncu": f"#!/bin/sh\n{script}\n"})
    plant("occupancy")
    gate(project)
    assert {"gpu__time_duration.sum", "dram__bytes.sum"} <= set(listed.read_text().split())


def test_a_line_is_named_and_annotated(project, plant, tmp_path):
    cache = '"$TRITON_CACHE_DIR/$(cat side)"'
    project.write({"planted.py": "\n" * 40})
    plant("triton_strided", script=f"mkdir -p {cache}; cp triton.cubin {cache}/k.cubin; ")
    run = gate(project)
    assert cause(run, "triton_strided").endswith(" The likeliest line is planted.py:31.")
    (place,) = run.json["benchmarks"][0]["places"]
    assert (place["file"], place["line"]) == ("planted.py", 31) and "coalesced" in place["text"]

    (tmp_path / "event").write_text("{}")
    job = {"GITHUB_ACTIONS": "true", "GITHUB_EVENT_PATH": str(tmp_path / "event")}
    job |= {"GITHUB_EVENT_NAME": "workflow_dispatch", "GITHUB_REPOSITORY": "o/r"}
    (line,) = [line for line in gate(project, **job).out.splitlines() if " file=" in line]
    assert line.startswith("::warning file=planted.py,line=31,title=noisegate%3A the likeliest")


def test_a_slower_kernel_in_a_server_gets_its_cause(project, plant, tools):
    """Each request has the server record its trace as if that had run just now."""
    for name in "sleep", "date", "rm":
        (tools / name).symlink_to(shutil.which(name))
    server = """
        trap 'rm up$port; exit' TERM; : > up$port
        while sleep 0.01; do
            [ -e ask$port ] || continue
            shift=; [ -n "$NOISEGATE_TRACE" ] || echo $(cat side) >> $NCU_RUNS
            [ -z "$NOISEGATE_TRACE" ] || while read -r tag start end rest; do
                [ $tag = W ] || { echo $tag $start $end $rest; continue; }
                : ${shift:=$(($(date +%s%N) - start))}
                echo W $((start + shift)) $((end + shift)) $rest
            done < trace > "$NOISEGATE_TRACE/process-1"
            sleep 0.05; rm ask$port
        done
    """
    client = "'> ask$port; while [ -e ask$port ]; do sleep 0.01; done'"
    config = CONFIG.replace("sh bench.sh", client)
    config += "    service: {{start: bash server.sh, ready: test -e up$port}}\n"
    project.write({"server.sh": server})
    plant("strided_loads", config=config)
    run = gate(project, NCU_RUNS=str(tools / "requests"))
    assert (tools / "requests").read_text().split() == ["base", "head"]
    assert (run.code, notes(run)) == (1, []), run.text
    assert cause(run, "strided_loads").startswith("Loads are no longer coalesced")
