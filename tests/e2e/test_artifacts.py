"""What counts as a change in what real compilers make."""

import shutil

import pytest
from conftest import REPORTER, REPORTER_CONFIG

needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="no nvcc")

SOURCE = """\
#include <assert.h>
int table[] = {1, 2, 3};
int work(int x) { assert(x); return table[x % 3] * 1000; }
int main(int count, char **words) { return work(count) == 0; }
"""

KERNEL = """\
namespace { __global__ void step(float *x) { x[threadIdx.x] += 1; } }
__global__ void scale(float *x) { x[threadIdx.x] *= 2.5f; }
void launch(float *x) { scale<<<1, 1>>>(x); step<<<1, 1>>>(x); }
"""


def commit_build(project, build, artifacts, files, more=""):
    config = f"build: ./build.sh\nartifacts: {artifacts}\n{more}{REPORTER_CONFIG}"
    script = f"#!/bin/sh -e\nmkdir -p out\n{build}\n"
    base = {"noisegate.yml": config, "build.sh": script, "report.sh": REPORTER, "cost": "100"}
    project.commit(base | files)


def gate_change(project, files, *arguments):
    project.commit(files)
    return project.gate(*arguments)


def differences(run):
    assert run.code == 0, run.text
    return {file["path"]: file["differs"] for file in run.json["artifacts"]["files"]}


def functions(run):
    listed = run.json["artifacts"]["functions"]
    return [(f["name"], f["base_size"], f["head_size"]) for f in listed]


def test_a_comment_changes_no_kind_of_artifact_and_a_constant_changes_all(project):
    build = """
    gcc -g3 -O1 -fPIC -c a.c -o out/a.o
    gcc -Wl,--build-id=uuid out/a.o -o out/app
    gcc -shared out/a.o -o out/liba.so.1 && ln -s "$PWD/out/liba.so.1" out/liba.so
    touch -d @$$ out/a.o && ar rcsU out/liba.a out/a.o && ar rcsT out/thin.a out/a.o
    """
    commit_build(project, build, "[out]", {"a.c": SOURCE})
    paths = [f"out/{name}" for name in "a.o app liba.a liba.so liba.so.1 thin.a".split()]

    commented = SOURCE.replace("1000; }", "1000; } // why")
    run = gate_change(project, {"a.c": commented})
    assert differences(run) == {path: [] for path in paths}
    assert run.json["artifacts"]["status"] == "identical"

    run = gate_change(project, {"a.c": SOURCE.replace("1000", "1001")})
    assert differences(run) == {path: ["host code"] for path in paths}
    assert run.json["artifacts"]["status"] == "differ"

    run = gate_change(project, {"a.c": SOURCE.replace("1000", "1001").replace("3}", "4}")})
    assert differences(run) == {path: ["data"] for path in paths}


def test_debug_info_stripping_and_the_order_of_symbols_and_members_do_not_count(project):
    build = """
    gcc $(cat flags) -c a.c -o out/a.o && as b.s -o out/b.o
    gcc $(cat flags) out/a.o -o out/app
    cd out && ar rcs lib.a $(cat ../order)
    """
    code = "f: call g\nh: call i\n"
    files = {"a.c": SOURCE, "b.s": ".globl f, g, h, i\n" + code, "flags": "-g", "order": "a.o b.o"}
    commit_build(project, build, "[out]", files)
    change = {"b.s": ".globl i, h, g, f\n" + code, "flags": "-s", "order": "b.o a.o"}
    assert not any(differences(gate_change(project, change)).values())


@pytest.mark.parametrize("flags", ["-c", "-c -flto -frandom-seed=1", "-shared -fPIC"])
def test_calling_another_function_counts_though_the_instructions_are_equal(project, flags):
    source = "int fast(void), slow(void);\nint work(void) { return fast(); }\n"
    commit_build(project, f"gcc {flags} a.c -o out/a", "[out/a]", {"a.c": source})
    run = gate_change(project, {"a.c": source.replace("return fast", "return slow")})
    assert differences(run) == {"out/a": ["host code"]}


def test_the_commit_id_and_build_time_do_not_count(project):
    build = """
    sleep 1
    gcc -DID=\\"$(git rev-parse HEAD)\\" -DSHORT=\\"$(git rev-parse --short HEAD)\\" a.c -o out/app
    echo "$(git rev-parse HEAD) $(date -u +%FT%T.%N)" > out/version
    """
    source = SOURCE + 'const char *stamps[] = {ID, "at " SHORT, __DATE__, __TIME__};\n'
    commit_build(project, build, "[out]", {"a.c": source})
    assert differences(gate_change(project, {"notes.txt": ""})) == {
        "out/app": [],
        "out/version": [],
    }


def test_changed_functions_are_listed_demangled_and_largest_first(project):
    def source(**sizes):
        body = 'void {}(int) {{ asm(".skip {}"); __builtin_unreachable(); }}\n'
        return "namespace n {\n" + "".join(body.format(*f) for f in sizes.items()) + "}\n"

    build = "g++ -O2 -fcf-protection=none -shared -fPIC a.cc -o out/a.so"
    commit_build(project, build, "[out/a.so]", {"a.cc": source(same=8, grown=16, gone=100)})
    run = gate_change(project, {"a.cc": source(same=8, grown=48, added=400)})
    expected = [("n::added(int)", 0, 400), ("n::gone(int)", 100, 0), ("n::grown(int)", 16, 48)]
    assert functions(run) == expected
    assert "n::added(int)" in project.noisegate("report", "--all", project.result_file).out


@pytest.mark.parametrize("setting, code", [("", 0), ("size_threshold: 5%\n", 1)])
def test_size_is_stored_and_gated_on_request(project, setting, code):
    files = {"a": "x" * 600, "b": "x" * 400}
    commit_build(project, "cp a b out", "[out/]", files, setting)
    run = gate_change(project, {"b": "x" * 500})
    size = run.metric("artifacts/out:size")
    assert (run.code, size["base"], size["head"], size["unit"]) == (code, 1000, 1100, "bytes")


def test_a_file_that_one_side_lacks_is_a_difference(project):
    commit_build(project, "cp *.dat out", '["out/*"]', {"a.dat": "", "b.dat": ""})
    run = gate_change(project, {"b.dat": None, "c.dat": ""})
    assert differences(run) == {"out/a.dat": [], "out/b.dat": ["data"], "out/c.dat": ["data"]}


@pytest.mark.parametrize(
    "build, message",
    [
        ("true", "the artifact `out/app` matches no file"),
        ("head -c 3000 /bin/true > out/app", "artifact out/app: truncated or damaged ELF file"),
    ],
)
def test_a_missing_or_truncated_artifact_is_an_error(project, build, message):
    commit_build(project, build, "[out/app]", {})
    run = gate_change(project, {"a.c": ""})
    assert run.code == 2 and message in run.text


def test_calibration_warns_of_a_build_that_is_not_reproducible(project):
    commit_build(project, "echo $$ > out/app", "[out/app]", {})
    run = project.noisegate("calibrate")
    assert run.code == 0 and "not reproducible" in run.text


@needs_nvcc
def test_device_code_is_compared_inside_fatbins(project):
    build = """
    flags="-arch=sm_90 -g -lineinfo"
    nvcc $flags -Xcompiler -fPIC -Xfatbin -compress-all -c k.cu -o out/k.o
    g++ -shared out/k.o -o out/k.so
    nvcc $flags -cubin k.cu -o out/k.cubin
    nvcc $flags -fatbin k.cu -o out/k.fatbin
    """
    commit_build(project, build, "[out]", {"k.cu": KERNEL})
    paths = ["out/k.cubin", "out/k.fatbin", "out/k.o", "out/k.so"]

    commented = KERNEL.replace("2.5f; }", "2.5f; } // " + "long " * 4000)
    assert differences(gate_change(project, {"k.cu": commented})) == {path: [] for path in paths}

    run = gate_change(project, {"k.cu": KERNEL.replace("2.5f", "2.7f")})
    assert differences(run) == {path: ["device code"] for path in paths}


@needs_nvcc
def test_a_kernel_that_grows_is_listed_with_its_architecture(project):
    build = "nvcc -arch=sm_90 -fatbin --compress-mode=speed -Xfatbin -compress-all k.cu -o out/k"
    commit_build(project, build, "[out]", {"k.cu": KERNEL})
    run = gate_change(project, {"k.cu": KERNEL.replace("*= 2.5f", "/= 2.7f")})
    assert "scale(float*) [sm_90]" in [name for name, base, head in functions(run) if base < head]
