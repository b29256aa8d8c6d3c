"""`inputs:` are copies, which are kept between runs, and the originals are only read."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import NOISEGATE, Project
from test_checkout import observer, seen
from test_commits import contents
from test_safety import UNSHARE, needs_mounts

WEIGHTS = "models/sub/a.bin"


def kept(project):
    folder = Path(project.env["HOME"], ".cache/noisegate/inputs")
    return sorted(path.read_text()[:8] for path in folder.iterdir())


def with_inputs(project, command, inputs="[models]"):
    files = observer(command, f"inputs: {inputs}") | {".gitignore": "*.bin\n"}
    project.commit(files | {"models/README": "base\n", "models/sub/a.bin": "weights\n"})
    project.commit({"side": "head", "models/README": "head\n"})
    return project.path / "models/sub/a.bin"


def test_the_sides_share_one_copy_and_what_is_written_beside_it_stays_on_its_side(project):
    beside = f"$(realpath {WEIGHTS}).engine"
    look = f"cat side >> {beside}; cat models/README {beside}; echo; stat -Lc '%a %Y %i' {WEIGHTS}"
    original = with_inputs(project, look)
    original.chmod(0o750)
    os.utime(original, (5, 5))
    before, status = contents(project.path), original.stat()
    base, head = seen(project)
    inode = base.split()[-1]
    assert (base, head) == (f"base base 750 5 {inode}", f"head head 750 5 {inode}")
    assert int(inode) != status.st_ino and original.stat().st_ctime_ns == status.st_ctime_ns
    assert contents(project.path) == before


def test_only_what_has_changed_is_copied_again(project):
    original = with_inputs(project, f"cat {WEIGHTS}")
    assert "copying 2 of" in project.gate().err and "copying" not in project.gate().err
    status = original.stat()
    original.write_text("Weights\n")
    os.utime(original, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert "copying 1 of" in project.gate().err and kept(project) == ["Weights\n", "head\n"]
    assert seen(project) == ("Weights", "Weights")


def test_an_inputs_fingerprint_follows_its_content(project):
    original = with_inputs(project, "true", "['models/*/*.bin']")
    first = project.gate().json["inputs"]
    assert list(first) == ["models/sub/a.bin"]
    os.utime(original, (1, 1))
    assert project.gate().json["inputs"] == first
    original.write_text("Weights\n")
    assert project.gate().json["inputs"] != first


def test_a_glob_with_very_many_inputs_has_one_fingerprint_and_a_readable_result(project):
    with_inputs(project, "ls models/*.bin | wc -l", "['models/*.bin', 'models/*/*.bin']")
    project.write({f"models/{i}.bin": "clip" for i in range(1200)})
    assert seen(project) == ("1200", "1200")
    first = project.gate().json
    assert list(first["inputs"]) == ["models/*.bin", "models/sub/a.bin"]
    assert project.noisegate("report", project.result_file).code == 0
    assert project.noisegate("runs", first["id"]).code == 0
    project.write({"models/700.bin": "Clip"})
    assert project.gate().json["inputs"]["models/*.bin"] != first["inputs"]["models/*.bin"]


def test_inputs_may_be_behind_a_link_on_another_file_system(project):
    made = subprocess.run(["mktemp", "-d", "-p", "/dev/shm"], capture_output=True, text=True)
    if made.returncode:
        pytest.skip("/dev/shm cannot be written")
    elsewhere = Project(project.path / "far.bin", project.env)
    try:
        elsewhere.path.symlink_to(made.stdout.strip())
        elsewhere.write({"model": "far\n"})
        look = "cat side >> far.bin/engine; cat far.bin/model far.bin/engine"
        with_inputs(project, look, "[far.bin]")
        assert seen(project) == ("far base", "far head")
        assert os.listdir(elsewhere.path) == ["model"]
    finally:
        shutil.rmtree(made.stdout.strip())


@pytest.mark.parametrize("command", ["rm -r models", "cat 0<> models/sub/a.bin"])
def test_removing_an_inputs_link_or_opening_it_for_writing_is_harmless(project, command):
    original = with_inputs(project, command)
    assert project.gate().code == 0 and original.read_text() == "weights\n"


FORGE = f"touch -r {WEIGHTS} t; echo W | dd conv=notrunc of={WEIGHTS}; touch -r t {WEIGHTS}"


@pytest.mark.parametrize("end", ["", "; kill -9 $NOISEGATE_LOCK_HOLDER"], ids=["ends", "killed"])
@pytest.mark.parametrize("write", [f"echo >> {WEIGHTS}", f"chmod +x {WEIGHTS}", FORGE])
def test_a_run_that_changes_a_copy_is_invalid_and_the_copy_is_not_used_again(project, write, end):
    once = f'[ -e "$HOME/done" ] || {{ touch "$HOME/done"; {write}{end}; }}'
    original = with_inputs(project, f"{once}; cat {WEIGHTS}; stat -c %a {WEIGHTS}")
    run = project.gate()
    assert run.code == (-9 if end else 3)
    assert end or f"inputs changed during the run: {WEIGHTS}" in run.text
    assert seen(project) == ("weights 644",) * 2 and original.read_text() == "weights\n"


def test_an_edit_of_the_original_stays_and_does_not_reach_the_running_gate(project):
    original = with_inputs(project, f"echo edit >> {project.path}/{WEIGHTS}; cat {WEIGHTS}")
    assert seen(project) == ("weights", "weights")
    assert original.read_text() == "weights\nedit\nedit\n"


@pytest.mark.parametrize("target", ["{}/data", "../data"])
@pytest.mark.parametrize("link, read", [("", "link/f"), ("/f", "link")], ids=["folder", "file"])
def test_a_committed_link_to_an_input_leads_to_the_copy(project, tmp_path, target, link, read):
    Project(tmp_path / "data", project.env).write({"f": "far\n"})
    (project.path / "link").symlink_to(target.format(tmp_path) + link)
    with_inputs(project, f"cat {read}; echo more >> {read}", "[link]")
    assert seen(project, code=3) == ("far", "far more")
    assert (tmp_path / "data/f").read_text() == "far\n"


def test_the_least_recently_used_copies_make_way(project):
    project.write({f"{name}.bin": name * 100_000 for name in "abc"} | {"d.bin": "d" * 300_000})

    def use(name):
        with_inputs(project, "true", f"[{name}.bin]")
        run = project.gate(env={"NOISEGATE_INPUTS_LIMIT": "250 kB"})
        assert run.code == 0
        return "".join(text[0] for text in kept(project)), "keeps no more than" in run.err

    assert [use(name)[0] for name in "abac"] == ["a", "ab", "ab", "ac"]
    assert use("d") == ("", True)


@pytest.mark.parametrize("limit", ["lots", "100", "-1GB", "5 s"])
def test_a_limit_that_is_no_size_is_an_error(project, limit):
    with_inputs(project, "true")
    run = project.gate(env={"NOISEGATE_INPUTS_LIMIT": limit})
    assert run.code == 2 and f"`{limit}` is not a size" in run.text


@needs_mounts
def test_a_copy_that_does_not_fit_is_refused_before_anything_is_built(project, tmp_path):
    with_inputs(project, "true").write_bytes(bytes(8 << 20))
    (tmp_path / "small").mkdir()
    script = f'mount -t tmpfs -o size=4m none "$XDG_CACHE_HOME" && exec {NOISEGATE} run'
    env = project.env | {"XDG_CACHE_HOME": str(tmp_path / "small")}
    done = subprocess.run(
        [*UNSHARE, "sh", "-c", script], cwd=project.path, env=env, capture_output=True, text=True
    )
    assert done.returncode == 2 and "do not fit" in done.stdout and "in `env:`" in done.stdout
    assert "building" not in done.stderr


def test_a_file_that_head_adds_among_the_inputs_does_not_reach_base(project):
    with_inputs(project, "ls models")
    project.commit({"models/new": ""})
    assert seen(project, "--base", "HEAD~2") == ("README sub", "README new sub")


def test_inputs_that_match_nothing_are_an_error(project):
    with_inputs(project, "true", "[modles]")
    run = project.gate()
    assert run.code == 2 and "`modles` matches nothing" in run.text
