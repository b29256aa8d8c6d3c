"""noisegate changes nothing outside its own folders."""

import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import NOISEGATE, REPORTER, REPORTER_CONFIG, ROOT, Project

UNSHARE = ["unshare", "--map-root-user", "--mount"]
CAN_MOUNT = (
    shutil.which("unshare")
    and subprocess.run([*UNSHARE, "true"], capture_output=True).returncode == 0
)
needs_mounts = pytest.mark.skipif(not CAN_MOUNT, reason="user namespaces are not allowed")

BIG = "".join(f"{n}\n" for n in range(1, 30001))  # as `seq 30000`, and large enough to be shared
RESULT = '[{"name": "work", "value": 1, "unit": "ms"}]'
FILES = {"lib.c": "int lib;\n", "big": BIG, "r.json": RESULT, "sub/deep.h": "", "sub/data": "1\n"}


def state(folder):
    """A file's ctime moves with any change, even one that was undone, and with a new hard link."""
    return {
        path: (
            status.st_mode,
            status.st_mtime_ns,
            status.st_ctime_ns,
            path.is_file() and path.read_bytes(),
        )
        for path in [folder, *folder.rglob("*")]
        for status in [path.lstat()]
    }


@pytest.fixture
def precious(tmp_path, env):
    folder = Project(tmp_path / "precious", env)
    folder.write(FILES)
    (folder.path / "sub").chmod(0o555)
    return folder.path


class Scenario:
    """A repository with a random few of the ways from a side's tree to the precious folder. Its own
    commands never write along them, except to inputs."""

    def __init__(self, project, precious, draw):
        self.project, self.precious, self.draw = project, precious, draw
        self.config = {"artifacts": ["app"], "inputs": [], "harness": []}
        self.build, self.prepare, self.run = ["cc main.c -o app"], ["true"], []
        self.targets = ["made", "app"]  # what the commands maul
        self.benchmarks = []
        self.base, self.head = {}, {}  # a Path is a link to it

    def becomes_a_link(self):
        """For the stale-build proof, which breaks the sources that the folder held."""
        self.base |= {f"vendor/{name}": text for name, text in FILES.items()}
        self.head["vendor"] = self.precious
        self.run.append("cat vendor/big")

    def was_a_link(self):
        """For `harness:`, which puts head's files into base's tree."""
        self.base["bench"] = self.precious
        self.head |= {"bench/lib.c": "", "bench/sub/data": "", "bench/big": BIG}
        self.config["harness"] += self.draw.choice([["bench/*"], ["bench/sub/*"], []])
        self.run.append("cat bench/big")

    def linked_source(self):
        self.base["linked.c"] = self.head["linked.c"] = self.precious / "lib.c"

    def build_links(self):
        self.build.append(
            f"mkdir -p kept; ln -s {self.precious} kept/a; ln -s {self.precious} ../cache/b"
        )

    def results_behind_a_link(self):
        self.base["out"] = self.head["out"] = self.precious
        self.benchmarks.append(
            {"name": "r", "run": "true", "format": "json", "results": "out/r.json"}
        )

    def ignored_input(self):
        (self.project.path / "ignored").symlink_to(self.precious)
        self.config["inputs"].append("ignored")
        self.targets += ["ignored/big", "ignored/sub"]

    def committed_input(self):
        self.base["models"] = self.head["models"] = self.precious / "sub"
        self.config["inputs"].append(self.draw.choice(["models", "models/d*"]))
        self.targets.append("models/data")

    def mounted_folder(self):
        """Mounted on head alone, where base has an equal file to share."""
        self.prepare.append("mkdir -p set; seq 30000 > set/big")
        self.prepare.append(f"[ ! -e head ] || mount --bind {self.precious} set")
        self.run.append("cat set/big")

    def mounted_results(self):
        self.prepare.append(f"mkdir -p m; mount --bind {self.precious} m")
        self.benchmarks.append(
            {"name": "m", "run": "true", "format": "json", "results": "m/r.json"}
        )

    def mounted_file(self):
        self.prepare.append(f"touch one; mount --bind {self.precious}/big one")

    WAYS = [becomes_a_link, was_a_link, linked_source, build_links, results_behind_a_link]
    WAYS += [ignored_input, committed_input]
    MOUNTS = [mounted_folder, mounted_results, mounted_file]

    def maul(self):
        harms = [
            "echo junk >> {}",
            "echo junk > {}",
            "chmod -R 0 {}",
            "chmod -R +x {}",
            "rm -rf {}",
        ]
        steps = [self.draw.choice(harms).format(target) for target in self.targets]
        return [f"({step}) 2> /dev/null || true" for step in steps]

    def commit(self, files):
        for path in self.project.path.iterdir():
            if path.name not in (".git", "ignored"):
                subprocess.run(["rm", "-r", path], check=True)
        for name, target in files.items():
            if isinstance(target, Path):
                (self.project.path / name).symlink_to(target)
        self.project.commit({n: text for n, text in files.items() if isinstance(text, str)})

    def make(self, ways):
        for way in ways:
            way(self)
        run = ["mkdir -p made/a 2> /dev/null", *self.run, *self.maul(), f"echo '{RESULT}' > r"]
        first = {"name": "b", "run": "sh run.sh", "format": "json", "results": "r", "output": ["r"]}
        config = {key: value for key, value in self.config.items() if value}
        config |= {"build": "\n".join(self.build), "prepare": "\n".join(self.prepare)}
        config["benchmarks"] = [first, *self.benchmarks]
        common = {"noisegate.yml": json.dumps(config), "run.sh": "\n".join(run)}
        common |= {".gitignore": "ignored\n", "main.c": "int main(void) { return 0; }\n"}
        self.commit(common | self.base)
        self.commit(common | self.head | {"head": "", "unbuilt.c": ""})


# Preloaded into noisegate, this sends it SIGKILL just before its KILL_AT-th change to a folder.
# That is a moment like any other, and one that a seed can repeat. A run that lives to its end
# writes how many changes it made to the file that KILL_COUNT names.
KILLER = r"""
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static long count, fatal;

__attribute__((constructor)) static void start(void)
{
    fatal = strtol(getenv("KILL_AT"), NULL, 10);
    unsetenv("LD_PRELOAD");
}

__attribute__((destructor)) static void finish(void)
{
    dprintf(creat(getenv("KILL_COUNT"), 0666), "%ld\n", count);
}

static void step(void)
{
    if (++count == fatal)
        raise(SIGKILL);
}

int unlinkat(int folder, const char *name, int flags)
{
    step();
    return (int)syscall(SYS_unlinkat, folder, name, flags);
}

int linkat(int old, const char *from, int new, const char *to, int flags)
{
    step();
    return (int)syscall(SYS_linkat, old, from, new, to, flags);
}

int renameat2(int old, const char *from, int new, const char *to, unsigned flags)
{
    step();
    return (int)syscall(SYS_renameat2, old, from, new, to, flags);
}
"""


@pytest.fixture(scope="module")
def killer(tmp_path_factory):
    library = tmp_path_factory.mktemp("killer") / "killer.so"
    command = ["cc", "-shared", "-fPIC", "-o", library, "-xc", "-"]
    subprocess.run(command, input=KILLER, text=True, check=True)
    return library


# One whole run, two that are killed at the given thousandths of it, and one that clears up after
# them. A mount that one leaves is still there for the next.
RUNS = """
gate() { KILL_AT=$1 LD_PRELOAD=$KILLER "$NOISEGATE" run --json "$HOME/result.json" >&2; echo $?; }
gate 0
whole=$(cat "$KILL_COUNT")
for share; do gate $((1 + whole * share / 1000)); done
gate 0
"""


@pytest.mark.parametrize("seed", range(int(os.environ.get("NOISEGATE_SEEDS", 6))))
def test_no_link_mount_input_or_kill_lets_a_users_folder_change(project, precious, killer, seed):
    draw = random.Random(seed)
    ways = Scenario.WAYS + (Scenario.MOUNTS if CAN_MOUNT else [])
    Scenario(project, precious, draw).make([way for way in ways if not seed or draw.random() < 0.5])
    before = state(precious)
    env = project.env | {"NOISEGATE": str(NOISEGATE), "KILLER": str(killer)}
    env |= {"KILL_COUNT": env["HOME"] + "/count", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    shares = [str(draw.randrange(900)) for _ in range(2)]
    command = (UNSHARE if CAN_MOUNT else []) + ["sh", "-c", RUNS, "sh", *shares]
    done = subprocess.run(command, cwd=project.path, env=env, capture_output=True, text=True)

    assert state(precious) == before
    first, *killed, last = done.stdout.split()
    assert (
        killed == ["137", "137"] and first == last and "Sanitizer" not in done.stderr
    ), done.stderr
    result = json.loads(Path(env["HOME"], "result.json").read_text())
    assert "b/work:value" in [metric["id"] for metric in result["metrics"]], done.stderr


@needs_mounts
def test_a_mount_is_left_and_named_and_the_rest_is_removed(project, precious):
    prepare = f"prepare: mkdir data && mount --bind {precious} data\n"
    project.commit_reporter(100, prepare + REPORTER_CONFIG)
    project.commit({"file": "x"})
    command = [*UNSHARE, NOISEGATE, "run"]
    done = subprocess.run(
        command, cwd=project.path, env=project.env, capture_output=True, text=True
    )
    assert done.returncode == 0 and "/tree/data is in use as a mount point" in done.stderr
    assert not list(Path(project.env["HOME"]).rglob("report.sh"))


def test_a_file_with_a_name_outside_the_tree_is_not_shared_between_the_sides(project, precious):
    build = f"build: if [ -e head ]; then seq 30000 > big; else ln {precious}/big big; fi\n"
    script = REPORTER + "cat big > /dev/null; [ ! -e warm -o ! -e head ] || echo >> big; touch warm"
    project.commit({"noisegate.yml": build + REPORTER_CONFIG, "report.sh": script, "cost": "100"})
    project.commit({"head": ""})
    modified = (precious / "big").stat().st_mtime_ns
    assert project.gate().code == 0
    assert ((precious / "big").read_text(), (precious / "big").stat().st_mtime_ns) == (
        BIG,
        modified,
    )


@pytest.mark.parametrize("write, code", [(">>", 1), (">", 1), ("> /dev/null #", 2)])
def test_compare_neither_moves_nor_removes_a_file_in_the_users_folder(project, write, code):
    project.write({"r.json": RESULT.replace("1", "700") + "\n", "out/old": ""})
    inode = (project.path / "r.json").stat().st_ino
    commands = [f"echo 1 > out/new; echo '{RESULT.replace('1', n)}' {write} r.json" for n in "12"]
    options = ["--format", "json", "--results", "r.json", "--output", "out"]
    run = project.with_json("compare", *options, *commands)
    assert run.code == code and (project.path / "r.json").stat().st_ino == inode
    assert code == 2 or run.metric("compare/work:value")["change"] == pytest.approx(1)
    assert sorted(os.listdir(project.path / "out")) == ["new", "old"]


def test_the_dashboard_follows_no_link_below_its_folder(project, tmp_path):
    project.commit_reporter()
    project.commit({"file": "x"})
    project.gate()
    assert project.noisegate("dashboard", "--out", "site").code == 0
    (project.path / "site/runs").rename(tmp_path / "elsewhere")
    (project.path / "site/runs").symlink_to(tmp_path / "elsewhere")
    before = state(tmp_path / "elsewhere")
    run = project.noisegate("dashboard", "--out", "site")
    assert run.code == 2 and "`runs` is a symbolic link" in run.err
    assert state(tmp_path / "elsewhere") == before


def test_the_lock_is_never_one_of_the_users_files(project, precious):
    run = project.noisegate("compare", "true", "true", env={"NOISEGATE_LOCK": f"{precious}/big"})
    assert run.code == 2 and "is not a lock" in run.text and (precious / "big").read_text() == BIG


CHANGES_FILES = re.compile(
    r"\b(?:g_)?(?:unlink|remove|rmdir|rename|link|symlink|mkdir|chmod|utimens)(?:at2?)?\((?=[^)]"
    r")|\b(?:creat|truncate|g_mkdir_with_parents|g_file_set_contents|g_dir_make_tmp|g_mkstemp\w*)\("
    r'|\bO_(?:CREAT|TRUNC|WRONLY|RDWR)\b|\bfopen\(.*"[wa]|\b(?:file_write|folder_make)\('
)


def test_only_the_module_for_our_own_folders_changes_files_that_the_user_did_not_name():
    folders = "util gate config runner report github engine".split()
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.c")]
    found = {
        str(path.relative_to(ROOT)) for path in sources if CHANGES_FILES.search(path.read_text())
    }
    users_paths = {"util/file.c", "util/json.c", "util/terminal.c"}
    users_paths |= {"github/workflow.c", "runner/machine/lock.c", "engine/stages/pack.c"}
    assert found - users_paths == {"util/own.c"}
