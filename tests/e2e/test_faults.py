"""Nothing that could not be measured passes, and nothing outlives a run."""

import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from conftest import BUILD, NOISEGATE, REPORTER, REPORTER_CONFIG, Project


def wait_until(condition):
    """Waits for something that will happen, however slow the machine is."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def alive(pid_file):
    return [pid for pid in pid_file.read_text().split() if Path("/proc", pid).exists()]


def stubborn(pids):
    """Starts children that ignore signals, one in a session of its own, and then hangs."""
    return (
        "#!/bin/sh\ntrap '' INT TERM\nsleep 1000 & a=$!\nsetsid sleep 1000 & b=$!\n"
        f"echo $$ $a $b > {pids}.new; mv {pids}.new {pids}\nwait\n"
    )


def work_trees(project):
    paths = Path(project.env["HOME"], ".cache/noisegate").glob("work-*")
    return [path for path in paths if path.is_dir()]


@pytest.mark.parametrize(
    "script, message",
    [
        ("echo last words >&2; exit 7", "exited with status 7"),
        ("echo last words; kill -SEGV $$", "killed by signal 11"),
        ("echo '[]'", "on head"),
        ("true", "on head"),
    ],
)
def test_a_broken_benchmark_is_an_error_and_the_others_still_run(project, script, message):
    config = REPORTER_CONFIG + "  - {name: other, run: ./other.sh, format: json}\n"
    project.commit({"other.sh": REPORTER})
    project.commit_reporter(100, config)
    project.commit({"report.sh": f"#!/bin/sh\n{script}\n", "cost": "110"})
    run = project.gate()
    assert (run.code, run.json["verdict"]) == (2, "error")
    for text in run.out, run.err:
        assert message in text and "bench: on head" in text and "./report.sh" in text
        assert ("last words" in text) == ("last words" in script)
    assert run.metric("other/work:value")["verdict"] == "regression"


def test_a_failed_build_names_its_side_and_is_stored(project):
    project.commit_reporter(100, "build: seq 100; test -e fixed\n" + REPORTER_CONFIG)
    project.commit({"fixed": ""})
    run = project.gate()
    assert run.code == 2 and "building base: `seq 100; test -e fixed` exited" in run.out
    assert "| 100\n" in run.out and "| 50\n" not in run.out
    stored = sqlite3.connect(project.env["NOISEGATE_DB"]).execute("select verdict from runs")
    assert stored.fetchall() == [("error",)]


def test_a_bad_config_is_an_error_with_a_result_file(project):
    project.commit_reporter()
    project.commit({"noisegate.yml": REPORTER_CONFIG + "    timout: 1\n"})
    run = project.gate()
    assert (run.code, run.json["verdict"]) == (2, "error")
    assert "\nnoisegate.yml:5: unknown key `timout`; did you mean `timeout`?" in run.err


def test_a_config_that_multiplies_itself_is_refused(project):
    matrix = f"    matrix: {{n: {list(range(1000))}, m: {'x' * 100_000}}}\n"
    project.commit_reporter()
    project.commit_reporter(100, REPORTER_CONFIG + matrix)
    run = project.gate()
    assert run.code == 2 and "limit of 16 MiB" in run.out

    doublings = "".join(f"  V{n + 1}: $V{n}$V{n}\n" for n in range(60))
    project.commit_reporter(100, REPORTER_CONFIG + "env:\n  V0: x\n" + doublings)
    run = project.gate("--base", "HEAD~2")
    assert run.code == 2 and "Argument list too long" in run.out


def test_a_benchmark_that_removes_its_folder_is_told_so(project):
    project.commit_reporter()
    project.commit_reporter(100, REPORTER_CONFIG + '  - {name: rash, run: rm -r "$PWD"}\n')
    run = project.gate()
    assert run.code == 2 and "removed or renamed its own folder" in run.out


def test_closed_standard_streams_change_no_verdict(project, tmp_path):
    project.commit_reporter(100)
    project.commit({"cost": "150"})
    command = ["sh", "-c", '"$0" run --json ../result.json <&- >&- 2>&-', NOISEGATE]
    assert subprocess.run(command, cwd=project.path, env=project.env).returncode == 1
    assert '"regression"' in (tmp_path / "result.json").read_text()
    assert "warming up" not in (tmp_path / "lock").read_text()


def test_a_result_that_comes_and_goes_is_an_error(project):
    project.commit_reporter()
    flaky = (
        REPORTER
        + 'echo >> n; [ $(wc -l < n) = 4 ] || echo \'[{"name":"x","value":1,"unit":"s"}]\'\n'
    )
    project.commit({"report.sh": flaky})
    run = project.gate()
    assert run.code == 2 and "came from only 9 of 10 processes on head" in run.out


def test_a_time_out_ends_every_child(project, tmp_path):
    project.commit({"file": "x"})
    project.commit({"hang.sh": stubborn(tmp_path / "pids")})
    project.write({"noisegate.yml": "benchmarks: [{name: b, run: ./hang.sh, timeout: 3s}]"})
    project.commit({})
    project.commit({"file": "y"})
    run = project.gate()
    assert run.code == 2 and "on base: `./hang.sh` timed out after 3 s" in run.out
    assert alive(tmp_path / "pids") == []


def test_endless_output_ends_at_the_time_out(project):
    run = project.noisegate("compare", "--timeout", "1s", "yes", "yes")
    assert run.code == 2 and "timed out" in run.out and len(run.text) < 10000


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_every_child_and_the_run_is_kept(project, tmp_path, sent):
    project.commit_reporter()
    project.commit({"report.sh": stubborn(tmp_path / "pids")})
    process = project.start("run", "--json", tmp_path / "result.json")
    wait_until((tmp_path / "pids").exists)
    process.send_signal(sent)
    out, _ = process.communicate()
    assert process.returncode == 2 and f"cancelled by {sent.name}" in out
    assert alive(tmp_path / "pids") == [] and work_trees(project) == []
    assert (tmp_path / "result.json").exists()


@pytest.mark.parametrize("key", ["build", "test", "prepare", "run"])
def test_after_kill_9_the_next_run_is_right(project, tmp_path, key):
    hang = f"[ -e {tmp_path}/pids ] || ./hang.sh"
    config = f"{key}: '{hang}'\n" + REPORTER_CONFIG
    if key == "run":
        config = REPORTER_CONFIG.replace("./report.sh", f"'{hang}; ./report.sh'")
    project.commit({"hang.sh": stubborn(tmp_path / "pids")})
    project.commit_reporter(100, config)
    project.commit({"cost": "110"})
    process = project.start("run")
    wait_until((tmp_path / "pids").exists)
    process.kill()
    process.communicate()
    wait_until(lambda: not alive(tmp_path / "pids"))
    assert work_trees(project)
    run = project.gate()
    assert run.code == 1 and "waiting" not in run.err and work_trees(project) == []


@pytest.mark.parametrize("rename", [1, 2, 3, 6, 7])
def test_after_kill_9_between_renames_the_next_run_is_right(project, tmp_path, rename):
    killer = f"""\
        #include <signal.h>
        #include <string.h>
        #include <sys/syscall.h>
        #include <unistd.h>
        int renameat2(int old, const char *from, int new, const char *to, unsigned flags) {{
            static int count;
            if ((strstr(from, "parked-") || strstr(to, "parked-")) && ++count == {rename})
                raise(SIGKILL);
            return syscall(SYS_renameat2, old, from, new, to, flags);
        }}
        """
    shim = Project(tmp_path, project.env)
    shim.write({"killer.c": killer})
    subprocess.run(
        ["cc", "-shared", "-fPIC", "-o", "killer.so", "killer.c"], cwd=tmp_path, check=True
    )
    project.commit_reporter(100)
    project.commit({"cost": "110"})
    preload = {
        "LD_PRELOAD": str(tmp_path / "killer.so"),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
    }
    assert project.gate(env=preload).code == -signal.SIGKILL
    run = project.gate()
    assert run.metric("bench/work:value")["change"] == pytest.approx(0.1)
    assert work_trees(project) == []


def test_a_background_process_never_runs_into_the_next_timing(project, tmp_path):
    pids = tmp_path / "pids"
    script = REPORTER + (
        f"for pid in $(cat {pids}); do [ ! -e /proc/$pid ] || exit 9; done\n"
        f"read line && exit 8\nsetsid sleep 1000 & echo $! > {pids}\n"
    )
    pids.write_text("")
    project.commit({"report.sh": script, "noisegate.yml": REPORTER_CONFIG, "cost": "100"})
    project.commit({"file": "x"})
    assert project.gate().code == 0 and alive(pids) == []


def test_a_second_gate_waits_and_says_for_whom(project, tmp_path):
    hold = f"touch {tmp_path}/held; until [ -e {tmp_path}/go ]; do sleep 0.05; done"
    project.commit_reporter(100, f"build: {hold}\n" + REPORTER_CONFIG)
    project.commit({"file": "x"})
    first = project.start("run")
    wait_until((tmp_path / "held").exists)
    second = project.start("compare", "--threshold", "900%", f"touch {tmp_path}/ran", "true")
    assert f"held by process {first.pid} " in second.stderr.readline()
    assert not (tmp_path / "ran").exists()
    (tmp_path / "go").touch()
    for process in first, second:
        process.communicate()
        assert process.returncode == 0


def test_a_gate_that_a_gate_starts_shares_its_lock(project):
    inner = f"{NOISEGATE} compare --format json ./report.sh ./report.sh"
    project.commit_reporter(100, f"build: {inner}\nbuild_timeout: 2m\n" + REPORTER_CONFIG)
    project.commit({"cost": "110"})
    assert project.gate().code == 1


def test_when_storing_fails_the_result_file_and_report_are_still_written(project, tmp_path):
    project.commit_reporter(100)
    project.commit({"cost": "110"})
    (tmp_path / "notes.txt").write_text("not a database\n" * 100)
    run = project.gate("--db", tmp_path / "notes.txt")
    assert run.code == 2 and "the run was not stored" in run.out and "+10.0%" in run.out
    assert run.metric("bench/work:value")["verdict"] == "regression"


def test_odd_paths_and_a_decimal_comma_change_nothing(new_project, tmp_path):
    locales = tmp_path / "locales"
    locales.mkdir()
    subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", locales / "de_DE.UTF-8"], check=True)
    project = new_project("mein Projekt [größe] 'x'")
    project.commit_reporter(
        100, "build: cp cost 'ö 1'\nartifacts: ['ö *']\nthreshold: 0.5%\n" + REPORTER_CONFIG
    )
    project.commit({"cost": "100.75"})
    env = {
        "LOCPATH": str(locales),
        "LC_ALL": "de_DE.UTF-8",
        "XDG_CACHE_HOME": str(tmp_path / "cäche [1]"),
        "ASAN_OPTIONS": "detect_leaks=0",  # glibc's setlocale leaks its copy of LOCPATH
    }
    run = project.gate("--note", "größer", env=env)
    assert run.code == 1 and "+0.75%" in run.out and run.json["note"] == "größer"


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to become two other users")
def test_two_accounts_share_one_lock(env):
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o1777)
        shutil.copytree(BUILD / "lib", root / "lib")
        (root / "bin").mkdir()
        shutil.copy(NOISEGATE, root / "bin")
        for user in 60001, 60002:
            home = root / str(user)
            project = Project(home / "project", env)
            project.path.mkdir(parents=True)
            project.git("init", "-q", "-b", "main")
            project.commit_reporter(100, "build: mkdir -p a/b; chmod -R a-w a\n" + REPORTER_CONFIG)
            project.commit({"cost": "110"})
            subprocess.run(["chown", "-R", f"{user}:{user}", home], check=True)
            theirs = {
                "PATH": "/usr/bin:/bin",
                "HOME": str(home),
                "NOISEGATE_LOCK": str(root / "lock"),
            }
            done = subprocess.run(
                [root / "bin/noisegate", "run"],
                cwd=project.path,
                env=theirs,
                user=user,
                group=user,
                umask=0o077,
                capture_output=True,
                text=True,
            )
            assert done.returncode == 1 and done.stdout.startswith("Regression"), done.stderr
            assert list(home.glob(".local/share/noisegate/*"))
            assert work_trees(Project(home, theirs)) == []
