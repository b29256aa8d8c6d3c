"""What a benchmark runs or loads is its own side's, wherever the build puts it."""

import json
from pathlib import Path

import pytest

SAY = 'echo "[{\\"name\\": \\"work\\", \\"value\\": COST, \\"unit\\": \\"ms\\"}]"'
SOURCES = {
    "app.sh": "#!/bin/sh\n" + SAY,
    "app.c": "#include <stdlib.h>\nint work(void) { return system(%s); }\n" % json.dumps(SAY),
    "source.txt": "import os; os.system(%r)\n" % SAY,
}
HIDDEN = 'env -i sh -c "$OUT/app.sh; true"'
MAIN = "int work(void); int main(void) { return work(); }\n"


@pytest.fixture
def gate(project, tmp_path):
    """Gates a cost that triples. $OUT is a folder that both sides can reach."""
    project.env["OUT"] = str(tmp_path / "out")
    (tmp_path / "out").mkdir()

    def run(command, row=None, **keys):
        benchmark = {"name": "bench", "run": command, "format": "json"} | (row or {})
        project.write({"noisegate.yml": json.dumps(keys | {"benchmarks": [benchmark]})})
        for cost in "100", "300":
            files = {name: text.replace("COST", cost) for name, text in SOURCES.items()}
            project.commit(files | {"main.c": MAIN})
        return project.gate()

    return run


@pytest.mark.parametrize(
    "build, command, name",
    [
        ("gcc main.c app.c -o $OUT/app", "$OUT/app", "app"),
        ("gcc -static main.c app.c -o $OUT/app", "true && $OUT/app", "app"),
        ("ln -s $OUT bin; gcc main.c app.c -o bin/app", "bin/app", "app"),
        ("gcc -shared app.c -o $OUT/w.so; gcc main.c $OUT/w.so -o app", "./app", "w.so"),
        ("cp -p app.sh $OUT", "cd $OUT && sh app.sh", "app.sh"),
        ("cp source.txt $OUT/made.py", "PYTHONPATH=$OUT python3 -c 'import made'", "made.py"),
        ("cp app.sh $OUT/k.cubin", 'echo | sed "r $OUT/k.cubin" | sh', "k.cubin"),
        ("cp app.sh $OUT/table; cp /bin/sed .", 'echo | ./sed "r $OUT/table" | sh', "table"),
        ("cp app.sh $OUT/table", "sh < $OUT/table", "table"),
        ("cp app.sh ${OUT:-}", "env -i sh -c '. '$OUT/app.sh", "app.sh"),
        ("cp app.sh t; cp t u; sh -c 'mv u ${OUT:-}/t'", "sh < $OUT/t", "t"),
        ("env -i cp app.sh $OUT", HIDDEN, "app.sh"),
        ("env -i cp app.sh ${OUT:-}", HIDDEN, "app.sh"),
        ("cp app.sh $OUT; touch -d 2020-01-01 $OUT/app.sh", "$OUT/app.sh", "app.sh"),
    ],
)
def test_what_heads_build_replaced_is_not_bases(project, gate, build, command, name):
    run = gate(command, build=build)
    assert run.code == 3 and f"{project.env['OUT']}/{name}, which head's build wrote" in run.out


def test_a_declared_artifact_counts_however_it_is_read(gate):
    keys = {"artifacts": ["out/app"], "sources": []}
    run = gate("sh < out/app", build="ln -s $OUT out; cp app.sh out/app", **keys)
    assert run.code == 3 and "app, which head's build wrote" in run.out


@pytest.mark.parametrize(
    "command, keys, author",
    [
        ("$OUT/app.sh", {"build": "[ -e $OUT/app.sh ] || cp app.sh $OUT"}, "base's build"),
        ("sh $OUT/app.sh", {"build": "[ -e $OUT/app.sh ] || cp app.sh $OUT"}, "base's build"),
        (HIDDEN, {"build": "cp -n app.sh $OUT || true"}, "base's build"),
        (HIDDEN, {"build": "env -i cp app.sh ${TO:-}", "env": {"TO": "$OUT"}}, "head's build"),
        ("$OUT/app.sh", {"prepare": "cp app.sh $OUT"}, "head"),
        ("sh $OUT/app.sh", {"prepare": "cp app.sh $OUT"}, "head"),
        ("$OUT/app.sh", {"row": {"prepare": "cp app.sh $OUT"}}, "head"),
        ("[ -e $OUT/app.sh ] || cp app.sh $OUT; $OUT/app.sh", {}, "base"),
    ],
)
def test_any_step_may_be_what_wrote_it(gate, command, keys, author):
    run = gate(command, **keys)
    assert run.code == 3 and f"app.sh, which {author} wrote" in run.out


@pytest.mark.parametrize(
    "build, command",
    [
        ("cp app.sh $NOISEGATE_CACHE", "$NOISEGATE_CACHE/app.sh"),
        ("k=$OUT/$(cksum < app.sh | tr -d ' '); cp app.sh $k; ln -s $k app", "./app"),
        ("true", "cp app.sh $OUT && $OUT/app.sh"),
        ("[ -e $OUT/model ] || echo data > $OUT/model", "./app.sh $OUT/model"),
        ("echo same > $OUT/settings", "./app.sh < $OUT/settings"),
        ("echo $$ >> $OUT/log", "./app.sh 2>> $OUT/log"),
        ("cp -n main.c $OUT/tool.h", "./app.sh $OUT/tool.h"),
        ("[ -e $OUT/sh ] || cp -p /bin/sh $OUT", "$OUT/sh app.sh"),
        ("[ -e $OUT/toolchains ] || install -D /bin/sh $OUT/toolchains/sh", "$OUT/tool*/sh app.sh"),
    ],
)
def test_own_copies_and_downloads_are_measured(gate, build, command):
    run = gate(command, build=build)
    assert run.code == 1, run.text


@pytest.mark.parametrize(
    "step, keys, author",
    [
        ("cp -n app.sh $OUT/memo", {}, "base"),
        ("true", {"test": "cat app.sh > $OUT/memo"}, "the test"),
        ("cp app.sh $OUT/memo", {}, None),
    ],
)
def test_data_that_was_left_for_head_is_named(gate, step, keys, author):
    out = gate(f"{step} || true; sh < $OUT/memo", **keys).out
    assert f"memo, which {author} wrote; if" in out if author else "memo, which" not in out


def test_no_side_runs_a_program_that_the_test_replaced(gate):
    own = "$OUT/$(cksum < app.sh | tr -d ' ')"
    run = gate("./app", build=f"cp app.sh {own}; ln -s {own} app", test="echo >> app")
    assert run.code == 3 and "which the test's build wrote" in run.out


DOCKER = """\
#!/bin/sh
case $1 in
build) cp "$4" "$OUT/$3" ;;
image) cksum < "$OUT/$5" ;;
run) env -i sh "${3:-$OUT/$2}" ;;
compose) case $2 in build) cp app.sh "$OUT/app" ;; config) echo app ;; run) sh app.sh ;; esac ;;
esac
"""


@pytest.mark.parametrize("options, code", [("", 3), ("--build", 1)])
def test_an_image_that_compose_builds_is_replaced_too(project, gate, tmp_path, options, code):
    project.write({"../bin/docker": DOCKER})
    project.env["PATH"] = f"{tmp_path}/bin:{project.env['PATH']}"
    run = gate(f"docker compose run {options} app", build="docker compose build")
    assert run.code == code, run.text


@pytest.mark.parametrize(
    "content, command, code", [("app.sh", "app", 3), ("main.c", "app ./app.sh", 1)]
)
def test_an_image_is_shared_only_if_both_builds_make_the_same(
    project, gate, tmp_path, content, command, code
):
    project.write({"../bin/docker": DOCKER})
    project.env["PATH"] = f"{tmp_path}/bin:{project.env['PATH']}"
    run = gate(f"docker run {command}", build=f"docker build -t app {content}")
    assert run.code == code and ("the image `app`" in run.out) == (code == 3)
    assert "reused" not in project.gate().text


@pytest.mark.parametrize("crashing, code", [("300", 2), ("[13]00", 1)])
def test_a_crash_that_a_script_ignores_counts_if_base_has_none(project, gate, crashing, code):
    script = f"if grep -q '{crashing}' app.sh; then sh -c 'kill -SEGV $$'; fi; ./app.sh"
    project.write({"drive.sh": script})
    run = gate("sh drive.sh")
    assert run.code == code and ("crashed in the warm-up" in run.out) == (code == 2)


@pytest.mark.parametrize("call", ["system(crash)", "pclose(popen(crash, b'r'))"])
def test_so_does_a_crash_that_only_libc_waits_for(project, gate, call):
    driver = f"""if True:
        import ctypes, os
        libc = ctypes.CDLL(None)
        system, popen, pclose = libc.system, libc.popen, libc.pclose
        popen.restype, pclose.argtypes = ctypes.c_void_p, [ctypes.c_void_p]
        crash = b"grep -q 300 app.sh && kill -SEGV $$"
        {call}
        os.system("./app.sh")
    """
    project.write({"drive.py": driver})
    run = gate("python3 drive.py")
    assert run.code == 2 and "crashed in the warm-up" in run.out


def test_a_file_that_cannot_be_watched_is_owned_up_to(gate):
    loop = {"prepare": "rm $OUT/left && ln -s left $OUT/left"}
    run = gate("sh app.sh", loop, build="rm -f $OUT/left; cp app.sh $OUT/left")
    assert run.code == 1 and "could be watched" in run.out
    assert "could be watched" not in gate("sh app.sh", build="cp app.sh $OUT/other").out


def test_a_folder_that_cannot_be_read_hides_nothing_beside_it(project, gate):
    project.drop_privileges()
    Path(project.env["OUT"], "a-closed").mkdir(mode=0)
    run = gate('env -i sh -c "cd $OUT; . ./app.sh"', build="env -i cp app.sh $OUT")
    assert run.code == 3 and "app.sh, which head's build wrote" in run.out
