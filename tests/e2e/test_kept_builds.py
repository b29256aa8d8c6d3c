"""Kept and incremental builds. `app` is the cost that the benchmark reports, and `cc` makes it."""

import fcntl
import json
import os
import signal
import socket
import subprocess
import time

import archives
import pytest
from conftest import NOISEGATE, REPORTER

BENCHMARK = "benchmarks:\n  - {name: bench, run: ./report.sh, format: json}\n"
MAKEFILE = """\
app: one.o two.o
\texpr $$(cat one.o) + $$(cat two.o) > app
%.o: %.c
\tcc $< $@
"""

# Node lists a folder in this way. It gives 0 for one file, beside "." and "..", and -50 for two.
SCANDIR = """from ctypes import *
print(150 - 50 * CDLL(None).scandir64(b"DEP", (c_void_p * 1)(), None, None))"""


class Builder:
    def __init__(self, project, folder):
        self.project, self.folder = project, folder
        self.log = folder / "compiled"
        self.store = folder / "home/.cache/noisegate/builds"
        for name in "first", "tools":
            (folder / name).mkdir()
        project.env["PATH"] = f"{folder}/first:{folder}/tools:{project.env['PATH']}"
        self.install("0")

    def install(self, bias, path="tools/cc"):
        """A compiler that adds `bias`, which is shell text, to a source's number."""
        compiler = self.folder / path
        setting = bias if "=" in bias else f"b={bias}"
        compiler.write_text(
            f'#!/bin/sh\necho "$1=$(cat $1)" >> {self.log}\n{setting}\nexpr "$(cat $1)" + $b > $2\n'
        )
        compiler.chmod(0o755)

    def start(self, head=101, settings="", build="make -s"):
        config = f"build: {build}\nartifacts: [app]\n{settings}{BENCHMARK}"
        files = {"noisegate.yml": config, "Makefile": MAKEFILE, "one.c": "100", "two.c": "900"}
        self.project.commit(files | {"report.sh": REPORTER.replace("cost", "app")})
        self.project.git("checkout", "-q", "-b", "topic")
        self.project.commit({"one.c": str(head)})

    def compiled(self):
        """The versions of one.c that were compiled since the last call."""
        self.all = self.log.read_text().split() if self.log.exists() else []
        self.log.unlink(missing_ok=True)
        return [int(line[6:]) for line in self.all if line[6:].isdigit() and "one.c" in line]

    def gate(self, *arguments, code=0, env=None):
        run = self.project.gate(*arguments, env=env)
        assert run.code == code, run.text
        return run


@pytest.fixture
def builder(project, tmp_path):
    return Builder(project, tmp_path)


def test_a_second_gate_builds_only_head(builder):
    builder.start()
    builder.gate(env={"GITHUB_RUN_ID": "1"})
    assert builder.compiled() == [100, 101]
    builder.project.commit({"one.c": "102"})
    run = builder.gate(env={"GITHUB_RUN_ID": "2"})
    assert builder.compiled() == [102] and "reused base's build" in run.out
    assert "reused" not in builder.gate("--fresh").out and builder.compiled() == [100, 102]
    for name in "CFLAGS", "INPUT_LEN", "WINDOW_SIZE":
        builder.gate(env={name: "1"})
        assert builder.compiled() == [100, 102]


def test_correcting_a_benchmark_builds_nothing(builder):
    builder.start()
    config = builder.project.path / "noisegate.yml"
    right = config.read_text()
    config.write_text(right.replace("report.sh", "wrong.sh"))
    assert builder.project.noisegate("check").code == 2
    config.write_text(right + "# corrected\n")
    assert builder.project.noisegate("check").code == 0
    builder.gate()
    assert builder.compiled() == [101, 100]


def test_a_side_is_reused_as_its_build_left_it(builder):
    build = "make -s && mkdir -p a/b && ln app a/b/hard && ln -s app soft && chmod 555 a/b && rm x"
    check = (
        "make -q && test app -ef a/b/hard && test -L soft && test $(stat -c %a a/b) = 555 && "
        "test ! -e x && test ! -e litter && touch litter && git cat-file -e HEAD:one.c"
    )
    builder.project.write({"x": "deleted by the build"})
    builder.start(build=build, settings=f"prepare: {check} || exit 1\n")
    builder.gate()
    builder.compiled()
    assert "afresh" not in builder.gate().text and builder.compiled() == []


def test_git_works_in_a_kept_submodule(builder, new_project):
    library = new_project("library")
    library.commit({"file": "text"})
    builder.project.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path))
    builder.start(settings="prepare: git -C library cat-file -e HEAD:file\n")
    builder.gate()
    builder.compiled()
    with open(builder.store.parent / "git-0.lock") as lock:  # as if another gate were waiting
        fcntl.flock(lock, fcntl.LOCK_EX)
        builder.gate()
    assert builder.compiled() == []


@pytest.mark.parametrize("where", ["tools/cc", "first/cc", "cc1"])
def test_a_new_compiler_neither_hides_a_regression_nor_is_blamed(builder, where):
    if where == "cc1":
        builder.install("0", "cc1")
        (builder.folder / "tools/cc").write_text(f'#!/bin/sh\nexec {builder.folder}/cc1 "$@"\n')
    builder.start()
    builder.gate()
    builder.install("-50", where)
    builder.project.commit({"one.c": "200"})
    assert builder.gate(code=1).metric("bench/work:value")["base"] == pytest.approx(0.9)
    builder.install("500", where)
    builder.project.commit({"one.c": "102"})
    assert "afresh" not in builder.gate().text


@pytest.mark.parametrize(
    "reading, before, after",
    [
        ("cat DEP/table.inl", {"table.inl": "0"}, {"table.inl": "-50"}),
        ("awk 'BEGIN { getline < \"DEP/libz.a\"; print }'", {"libz.a": "0"}, {"libz.a": "-50"}),
        ("python3 DEP/tool", {"tool": "import a", "a.py": "print(0)"}, {"a.py": "print(-50)"}),
        ("cat DEP/new 2> /dev/null || echo 0", {}, {"new": "-50"}),
        ("test -e DEP/new && echo -50 || echo 0", {}, {"new": ""}),
        ("test -d DEP/new && echo -50 || echo 0", {}, {"new/file": ""}),
        ("test -e DEP/old && echo 0 || echo -50", {"old": ""}, {"old": None}),
        ("echo $((-50 * $(ls DEP | wc -l) + 50))", {"one": ""}, {"two": ""}),
        ("cd DEP/new 2> /dev/null && echo -50 || echo 0", {}, {"new/file": ""}),
        (f"python3 -c '{SCANDIR}'", {"one": ""}, {"two": ""}),
        ("env -i cat DEP/hidden", {"hidden": "0"}, {"hidden": "-50"}),
        ("cat <> DEP/database", {"database": "0"}, {"database": "-50"}),  # as SQLite opens one
        ("ln -f DEP/linked .; cat linked", {"linked": "0"}, {"linked": "-50"}),
    ],
)
def test_whatever_a_build_read_or_looked_for_counts(builder, reading, before, after):
    builder.install(f"b=$({reading.replace('DEP', f'{builder.folder}/dep')})")
    builder.project.write({f"../dep/{name}": text for name, text in before.items()})
    builder.start()
    builder.gate()
    builder.project.write({f"../dep/{name}": text for name, text in after.items()})
    builder.project.commit({"one.c": "200"})
    assert builder.gate(code=1).metric("bench/work:value")["base"] == pytest.approx(0.9)


def test_base_is_built_again_if_heads_build_read_something_newer(builder):
    newer = builder.folder / "newer"
    builder.install(f"b=0; grep -qx 102 < $1 && cat {newer}")
    builder.start()
    builder.gate()
    builder.compiled()
    newer.touch()
    builder.project.commit({"one.c": "102"})
    assert "confirmed" in builder.gate().out and builder.compiled() == [102, 100]
    assert "confirmed" not in builder.gate().out and builder.compiled() == []


def test_a_build_that_cannot_be_seen_whole_is_not_reused(builder):
    static = builder.folder / "static"
    source = b"int main(void) { return 0; }"
    subprocess.run(["gcc", "-static", "-xc", "-", "-o", static], input=source, check=True)
    builder.start()
    with socket.create_server(("127.0.0.1", 0)) as server:
        fetch = f"bash -c ': < /dev/tcp/127.0.0.1/{server.getsockname()[1]}'"
        for step, culprit in (static, "static"), (fetch, "bash"), ("git lfs version", "git-lfs"):
            builder.install(f"b=0; {step} >&2")
            builder.gate()
            builder.compiled()
            assert f"/{culprit} read or fetched is unknown" in builder.gate().err
            assert 100 in builder.compiled()


@pytest.mark.parametrize(
    "call",
    [
        'execl("/bin/cat", "cat", BIAS, NULL)',
        'execle("/bin/cat", "cat", BIAS, NULL, empty)',
        'execlp("cat", "cat", BIAS, NULL)',
        'execvpe("cat", argv, empty)',
        'fexecve(open("/bin/cat", O_RDONLY), argv, empty)',
        'system("cat " BIAS)',
        'pclose(popen("cat " BIAS, "w"))',
    ],
    ids=["execl", "execle", "execlp", "execvpe", "fexecve", "system", "popen"],
)
def test_a_cleared_environment_is_seen_however_a_program_is_started(builder, call):
    starter, bias = builder.folder / "starter", builder.folder / "bias"
    source = f"""
        #define _GNU_SOURCE
        #include <fcntl.h>
        #include <stdio.h>
        #include <stdlib.h>
        #include <unistd.h>
        #define BIAS "{bias}"
        char *argv[] = {{"cat", BIAS, NULL}}, *empty[] = {{NULL}};
        int main(void) {{ clearenv(); return {call}; }}
    """
    subprocess.run(["gcc", "-xc", "-", "-o", starter], input=source.encode(), check=True)
    bias.write_text("0")
    builder.install(f"b=$({starter})")
    builder.start()
    builder.gate()
    bias.write_text("-50")
    builder.project.commit({"one.c": "200"})
    assert builder.gate(code=1).metric("bench/work:value")["base"] == pytest.approx(0.9)


def test_a_compiler_cache_and_a_plain_script_leave_a_build_reusable(builder):
    script = builder.folder / "script"
    script.write_text(f"date +%N > {builder.folder}/statistics; git describe --always")
    script.chmod(0o755)
    builder.install(f"b=0; {script} >&2; cat {builder.folder}/statistics >&2")
    builder.start()
    builder.gate()
    builder.compiled()
    builder.project.commit({"one.c": "102"})
    builder.project.git("gc", "-q")
    builder.gate()
    assert set(builder.compiled()) == {102}


def test_a_hard_link_to_an_outside_file_leaves_a_build_reusable(builder):
    builder.project.write({"../package": "as in the cache of uv or pnpm"})
    builder.install(f"b=0; ln -f {builder.folder}/package .")
    builder.start()
    builder.gate()
    builder.compiled()
    builder.project.commit({"one.c": "102"})
    builder.gate()
    assert builder.compiled() == [102]


def test_a_failure_is_confirmed_against_a_fresh_build(builder):
    builder.install("b=$CI_BIAS")  # a variable of this name is in no build's key
    builder.start()
    builder.gate(env={"CI_BIAS": "0"})
    builder.compiled()

    builder.project.env["CI_BIAS"] = "100"
    builder.project.commit({"one.c": "102"})
    assert "built afresh" in builder.gate().out and builder.compiled() == [102, 100]

    builder.project.commit({"one.c": "300"})
    assert "confirmed" in builder.gate(code=1).out and builder.compiled() == [300, 100]

    builder.project.commit({"one.c": "broken"})
    builder.gate(code=2)
    assert builder.compiled() == []


def test_equal_artifacts_do_not_confirm_a_failure(builder):
    builder.start(build="make -s; printenv CI_MODEL > model", settings="prepare: cp model app\n")
    builder.gate(env={"CI_MODEL": "100"})
    builder.project.commit({"one.c": "102"})
    assert "built afresh" in builder.gate(env={"CI_MODEL": "150"}).out


def test_a_cancelled_confirmation_keeps_its_figures(builder):
    builder.install('b=0; grep -qx 100 < $1 && [ "$CI_HANG" ] && : > $CI_HANG && sleep 600')
    builder.start()
    builder.gate()
    builder.project.commit({"one.c": "300"})
    hanging = builder.folder / "hanging"
    gate = builder.project.start("run", env={"CI_HANG": str(hanging)})
    while not hanging.exists() and gate.poll() is None:
        time.sleep(0.02)
    gate.terminate()
    out, err = gate.communicate()
    assert gate.returncode == 2 and "+20.0%" in out and "before a fresh build could" in out, err


@pytest.mark.parametrize("needed", ["build", "prepare"])
def test_kept_builds_give_way_on_a_full_disk(builder, needed):
    if subprocess.run(["unshare", "-rm", "true"]).returncode:
        pytest.skip("no small disk can be mounted")
    fill = "head -c {}M /dev/urandom > {}".format
    builder.start(
        build="make -s; " + fill(9 if needed == "build" else 3, "blob"),
        settings="prepare: " + fill(6 if needed == "prepare" else 0, "data") + "\n",
    )
    script = f"mount -t tmpfs -o size=20m small $XDG_CACHE_HOME && {NOISEGATE} run"
    env = builder.project.env | {"XDG_CACHE_HOME": str(builder.folder / "first")}
    command = ["unshare", "-rm", "sh", "-c", script]
    run = subprocess.run(command, cwd=builder.project.path, env=env, capture_output=True)
    assert run.returncode == 0, run
    assert (b"the disk was full" in run.stdout) == (needed == "prepare")


def test_building_outside_the_tree_stays_invalid(builder):
    outside = builder.folder / "installed.sh"
    builder.start(build=f"make -s && cp report.sh {outside}")
    config = builder.project.path / "noisegate.yml"
    builder.project.commit({config.name: config.read_text().replace("./report.sh", str(outside))})
    for _ in range(2):
        assert "head's build wrote" in builder.gate("--config", config, code=3).out


def test_a_damaged_build_is_built_again(builder):
    builder.start()
    builder.gate()
    builder.compiled()
    for archive in builder.store.iterdir():
        archive.write_bytes(archive.read_bytes()[:-2])
    assert "is damaged" in builder.gate().err and builder.compiled() == [100, 101]


def test_a_build_is_kept_for_a_day(builder):
    builder.start()
    builder.gate()
    for hours, built in (23, []), (25, [100, 101]):
        then = int((time.time() - hours * 3600) * 1e6)
        label = {"began": then, "ended": then, "since": then, "maker": "another", "tools": {}}
        first = archives.entry("label.json", json.dumps(label).encode())
        for archive in builder.store.iterdir():
            archives.write(archive, [first, *archives.read(archive)[1:]])
        builder.compiled()
        builder.gate()
        assert builder.compiled() == built


def test_the_store_has_a_limit(builder):
    builder.start()
    builder.gate()
    one = max(archive.stat().st_size for archive in builder.store.iterdir()) + 4096
    builder.gate("--fresh", env={"NOISEGATE_BUILDS_LIMIT": f"{one}B"})
    assert len(list(builder.store.iterdir())) == 1
    builder.gate(env={"NOISEGATE_BUILDS_LIMIT": "0"})
    assert not list(builder.store.iterdir())
    assert "is not a size" in builder.gate(code=2, env={"NOISEGATE_BUILDS_LIMIT": "lots"}).text


def test_two_gates_at_once_build_each_side_once(builder):
    builder.start()
    gates = [builder.project.start("run") for _ in range(2)]
    outputs = [gate.communicate() for gate in gates]
    assert [gate.returncode for gate in gates] == [0, 0], outputs
    assert builder.compiled() == [100, 101]


def test_a_killed_gate_keeps_only_whole_builds(builder):
    hang, hanging = builder.folder / "hang", builder.folder / "hanging"
    hang.touch()
    wait = f"if grep -qx 101 < $1 && [ -e {hang} ]; then touch {hanging}; sleep 600; fi"
    builder.install(f"b=0; {wait}")
    builder.start()
    gate = builder.project.start("run")
    while not hanging.exists() and gate.poll() is None:
        time.sleep(0.02)
    os.kill(gate.pid, signal.SIGKILL)
    gate.communicate()
    hang.unlink()
    builder.compiled()
    run = builder.gate()
    assert builder.compiled() == [101], run.text


def test_a_bisection_builds_no_commit_twice(builder):
    builder.start()
    commits = [builder.project.commit({"one.c": str(n)}) for n in (102, 103, 304, 305, 306)]
    run = builder.project.noisegate("bisect", "main", "topic", "--metric", "bench/work:value")
    built = builder.compiled()
    assert commits[2][:12] in run.out and len(built) == len(set(built)) > 3, run.text


def test_an_incremental_build_compiles_only_the_change(builder):
    builder.project.write({"gone": "text"})
    check = "prepare: test $(git rev-parse HEAD:one.c) = $(git hash-object one.c)\n"
    builder.start(settings="incremental: true\n" + check)
    builder.project.commit({"gone": None, "gone.d/new": "text"})
    assert "built incrementally" in builder.gate().out
    assert builder.compiled() == [100, 101] and builder.all.count("two.c=900") == 1
    builder.project.commit({"one.c": "300"})
    assert builder.gate(code=1).metric("bench/work:value")["head"] == pytest.approx(1.2)


def test_a_change_cannot_make_its_own_build_incremental(builder):
    builder.start()
    config = (builder.project.path / "noisegate.yml").read_text()
    builder.project.commit({"noisegate.yml": config + "incremental: true\n"})
    assert "`incremental`" in builder.gate().out
    assert builder.compiled() == [100, 101] and builder.all.count("two.c=900") == 2


def test_an_incremental_build_that_misses_the_change_is_made_from_scratch(builder):
    builder.start(settings="incremental: true\n", build="test -e app || make -s")
    builder.project.commit({"one.c": "300"})
    assert "built afresh" in builder.gate(code=1).out


def test_a_build_that_patches_its_sources_is_not_incremental(builder):
    builder.project.write({"patch.sed": "s/900/400/"})
    builder.start(settings="incremental: true\n", build="sed -i -f patch.sed two.c; make -s")
    builder.project.commit({"patch.sed": ""})
    assert "from scratch, since base's build changed two.c" in builder.gate(code=1).out


def test_a_change_to_a_link_is_not_built_incrementally(builder):
    builder.start(settings="incremental: true\n")
    link = builder.project.path / "two.c"
    for target in "fast", "slow":
        link.unlink()
        link.symlink_to(target)
        builder.project.commit({"fast": "100", "slow": "900"})
    assert "the link two.c" in builder.gate("--base", "HEAD~1", code=1).out
