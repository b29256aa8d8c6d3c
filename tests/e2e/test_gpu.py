"""`gpu: true` without a GPU: benchmarks replay recorded traces, and NVML is a stand-in."""

import ctypes.util
import shutil
import subprocess

import conftest
import pytest
from conftest import BUILD, ROOT

TRACES = ROOT / "tests" / "fixtures" / "gpu"
TRACER = BUILD / "lib" / "noisegate" / "libnoisegate-tracer.so"

needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="no CUDA Toolkit")
needs_tracer = pytest.mark.skipif(not TRACER.exists(), reason="the tracer was not built")
needs_no_gpu = pytest.mark.skipif(ctypes.util.find_library("nvidia-ml"), reason="there is a GPU")


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has a tracer, which nothing will load, and the stand-in for NVML."""
    path = tmp_path_factory.mktemp("prefix")
    shutil.copytree(BUILD / "lib", path / "lib")
    (path / "bin").mkdir()
    shutil.copy(conftest.NOISEGATE, path / "bin")
    (path / "lib" / "noisegate" / TRACER.name).touch()
    nvml = path / "libnvidia-ml.so.1"
    subprocess.run(["cc", "-shared", "-fPIC", TRACES / "nvml.c", "-o", nvml], check=True)
    return path


@pytest.fixture
def gpu(project, prefix, tmp_path, monkeypatch):
    """The folder whose files say what state the GPU is in."""
    monkeypatch.setattr(conftest, "NOISEGATE", prefix / "bin" / "noisegate")
    project.env |= {"LD_LIBRARY_PATH": str(prefix), "FAKE_GPU": str(tmp_path)}
    return tmp_path


def replay(name):
    return f'cp "{TRACES / name}"/* "$NOISEGATE_TRACE"'


def gate(project, base, head, more=""):
    """Wall time is left out of the gate, since a replay's is noise."""
    config = f"""
        benchmarks:
          - name: b
            run: sh bench.sh
            gpu: true
            gate: [gpu_time, kernel_time]
            {more}
    """
    project.commit({"noisegate.yml": config, "bench.sh": base})
    project.commit({"bench.sh": head + "\n"})
    return project.gate("--base", "HEAD~1")


def test_the_report_names_the_kernel_and_says_what_changed(project, gpu):
    run = gate(project, replay("steps-base"), replay("steps-reshaped"))
    assert run.code == 1
    assert run.metric("b/scale:kernel_time")["timer"] == "cupti in turns"
    assert "b/scale:kernel_time" in run.out.splitlines()[0]
    assert "grid 256 → 512; block 256 → 128" in run.out


def test_the_gpu_that_did_the_work_is_recorded(project, gpu):
    run = gate(project, replay("steps-base"), replay("steps-base"))
    (card,) = run.json["hardware"]["gpus"]
    assert card["uuid"] in (TRACES / "steps-base" / "process-1").read_text()
    expected = {"model": "Test GPU", "driver": "580.1", "cuda": "13.1", "power_limit": 700}
    expected |= {"memory": 1 << 30, "ecc": "on", "mig": "off", "highest_clock": 1980}
    assert expected.items() <= card.items()
    assert (run.json["verdict"], run.json["benchmarks"][0]["retaken"]) == ("pass", 0)


def test_a_stranger_on_the_gpu_has_a_bounded_number_of_pairs_retaken(project, gpu):
    (gpu / "strangers").write_text("1")
    run = gate(project, replay("steps-base"), replay("steps-base"))
    assert run.json["benchmarks"][0]["retaken"] == 5
    assert "another process was using the GPU" in run.out


@pytest.mark.parametrize("held, displays, retaken", [(500, 0, 5), (4, 0, 0), (500, 1, 0)])
def test_a_stranger_in_another_container_shows_by_its_memory(project, gpu, held, displays, retaken):
    (gpu / "mebibytes_held").write_text(str(held))
    (gpu / "displays").write_text(str(displays))
    run = gate(project, replay("steps-base"), replay("steps-base"))
    assert run.json["benchmarks"][0]["retaken"] == retaken
    assert ("not visible from here" in project.noisegate("doctor").out) == bool(retaken)


def test_each_process_is_counted_under_a_driver_with_longer_entries(project, gpu):
    """Misread, the list has only two distinct ids, which the benchmark's two processes explain."""
    (gpu / "driver_535").write_text("54")
    crowd = 'echo 3 > "$FAKE_GPU/strangers"; sleep 0.3; echo 0 > "$FAKE_GPU/strangers"'
    twice = f'for f in "{TRACES}"/steps-base/*; do cp "$f" "$NOISEGATE_TRACE/2${{f##*/}}"; done'
    both = f"{replay('steps-base')}; {twice}"
    run = gate(project, both, f"{crowd}; {both}", "at_once: 1")
    assert run.json["benchmarks"][0]["retaken"] > 0


def test_throttling_that_follows_a_side_is_reported_and_kept(project, gpu):
    def throttled(reasons):
        return f'echo {reasons} > "$FAKE_GPU/new"; mv "$FAKE_GPU/new" "$FAKE_GPU/throttling"'

    hot = f"{throttled(0x40)}; sleep 0.25; {throttled(0)}; {replay('steps-slower')}"
    run = gate(project, replay("steps-base"), hot)
    assert (run.code, run.json["benchmarks"][0]["retaken"]) == (1, 0)
    assert "throttling (hardware thermal) follows one side: 0 of" in run.out
    assert run.json["hardware"]["gpus"][0]["throttling"] == ["hardware thermal"]


def test_the_tracer_is_told_of_cold_ranges(project, gpu):
    command = f'test "$NOISEGATE_COLD$NOISEGATE_RANGES" = "1tw*" && {replay("latency-cold-range")}'
    run = gate(project, command, command, "range: tw*\n            cold_cache: true")
    assert run.json["verdict"] == "pass"


@pytest.mark.parametrize(
    "command, cause",
    [("true", "no process started CUDA"), (replay("ending-kill"), "lost its last GPU records")],
    ids=["no records", "lost tail"],
)
def test_missing_records_are_an_error_and_never_wall_time(project, gpu, command, cause):
    run = gate(project, replay("steps-base"), command)
    assert (run.code, run.json["metrics"]) == (2, [])
    assert cause in run.out


@needs_no_gpu
def test_no_gpu_is_an_error_and_doctor_says_so(project):
    run = project.noisegate("compare", "--gpu", "true", "true")
    assert run.code == 2 and "no GPU" in run.out
    checks = {check["check"]: check for check in project.with_json("doctor").json["checks"]}
    assert "--gpus all" in checks["GPU"]["advice"]
    assert {"governor", "load", "tracer"} <= checks.keys()


def test_a_driver_that_does_not_start_is_named(project, gpu):
    (gpu / "broken").write_text("18")
    run = project.noisegate("compare", "--gpu", "true", "true")
    assert run.code == 2 and "version mismatch" in run.out


def test_no_tracer_is_an_error(project, gpu, prefix, monkeypatch):
    bare = gpu / "bare"
    shutil.copytree(prefix, bare, ignore=shutil.ignore_patterns(TRACER.name))
    monkeypatch.setattr(conftest, "NOISEGATE", bare / "bin" / "noisegate")
    run = project.noisegate("compare", "--gpu", "true", "true")
    assert run.code == 2 and "no GPU tracer" in run.out


def test_running_inside_another_profiler_is_an_error(project, gpu):
    env = {"CUDA_INJECTION64_PATH": "/opt/nsight/libToolsInjection64.so"}
    run = project.noisegate("compare", "--gpu", "true", "true", env=env)
    assert run.code == 2 and "libToolsInjection64.so" in run.out


def test_doctor_advises_on_a_hot_and_crowded_gpu(project, gpu):
    (gpu / "strangers").write_text("2")
    (gpu / "throttling").write_text("0x20")
    run = project.noisegate("doctor")
    assert run.code == 0
    assert "2 other processes" in run.out and "CUDA_VISIBLE_DEVICES" in run.out
    assert "software thermal" in run.out and "cooling" in run.out


RANGES = r"""
#include <nvtx3/nvToolsExt.h>
int main(void)
{
    nvtxDomainHandle_t domain = nvtxDomainCreateA("library");
    nvtxEventAttributes_t event = {NVTX_VERSION, NVTX_EVENT_ATTRIB_STRUCT_SIZE};
    event.messageType = NVTX_MESSAGE_TYPE_REGISTERED;
    event.message.registered = nvtxDomainRegisterStringA(domain, "registered");
    nvtxRangePushA("two\nlines");
    nvtxDomainRangePushEx(domain, &event);
    nvtxRangeEnd(nvtxRangeStartW(L"wide"));
    nvtxDomainRangePop(domain);
    nvtxRangePop();
    void *tracer = dlopen(getenv("NVTX_INJECTION64_PATH"), RTLD_NOW);
    return ((int (*)(void))dlsym(tracer, "InitializeInjection"))() != 1;
}
"""


@needs_nvcc
@needs_tracer
def test_the_tracer_records_ranges_and_why_it_cannot_start(project, tmp_path):
    project.write({"ranges.c": RANGES})
    subprocess.run(["nvcc", "-cudart", "none", "ranges.c"], cwd=project.path, check=True)
    (folder := tmp_path / "trace").mkdir()
    env = {"NVTX_INJECTION64_PATH": str(TRACER), "NOISEGATE_TRACE": str(folder)}
    subprocess.run([project.path / "a.out"], env=env, check=True)
    (trace,) = folder.iterdir()
    lines = trace.read_text().splitlines()
    assert "".join(line[0] for line in lines) == "((()))!"
    assert [line.split(" ", 3)[3] for line in lines[:3]] == ["two lines", "registered", "wide"]


@needs_nvcc
@pytest.mark.parametrize("language", ["c", "c++"])
def test_the_harness_compiles_cleanly_and_fails_without_printing(project, language):
    source = """
        #include <noisegate.h>
        int main(void)
        {
            NoisegateCase nothing = noisegate_case("nothing", NULL, NULL);
            return noisegate_run(&nothing, 1);
        }
    """
    project.write({"micro.c": source})
    flags = ["-x", language, "-Xcompiler", "-Wall,-Wextra,-Werror", f"-I{ROOT}/include"]
    subprocess.run(["nvcc", *flags, "micro.c"], cwd=project.path, check=True)
    done = subprocess.run([project.path / "a.out"], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert "noisegate.h: " in done.stderr
