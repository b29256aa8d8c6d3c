"""What a side's tree holds. The build prints it to a file outside, where the test reads it."""

import json
import os
import shutil
from pathlib import Path

import pytest
from conftest import REPORTER, ROOT, Project
from test_commits import clone, contents, costs

needs_lfs = pytest.mark.skipif(not shutil.which("git-lfs"), reason="git-lfs is not installed")


@pytest.fixture(autouse=True)
def local_remotes(env):
    env["LSAN_OPTIONS"] = f"suppressions={ROOT}/tests/fixtures/libgit2.supp:print_suppressions=0"
    with open(env["HOME"] + "/.gitconfig", "w") as config:
        config.write("[protocol.file]\nallow = always\n[uploadpack]\nallowFilter = true\n")


def observer(command, more=""):
    build = json.dumps(f'echo $({{ {command}; }} || true) > "$HOME/seen-$(cat side)"')
    return {
        "noisegate.yml": f"build: {build}\n{more}\n"
        "benchmarks: [{name: bench, run: ./report.sh, format: json}]\n",
        "report.sh": REPORTER,
        "cost": "100",
        "side": "base",
    }


def seen(project, *arguments, code=0):
    run = project.gate(*arguments)
    assert run.code == code, run.text
    home = Path(project.env["HOME"])
    return tuple((home / f"seen-{side}").read_text().strip() for side in ("base", "head"))


def test_links_modes_and_odd_names_survive(project):
    (project.path / "link").symlink_to("dir with späce/file")
    look = "readlink link; cat link; test -x tool && echo runs"
    project.commit(observer(look) | {"dir with späce/file": "one\n", "tool": "text"})
    project.write({"dir with späce/file": "two\n", "side": "head"})
    (project.path / "tool").chmod(0o755)
    project.commit({})
    assert seen(project) == ("dir with späce/file one", "dir with späce/file two runs")


@pytest.mark.parametrize("how", ["committed", "dirty", "harness"])
def test_a_file_may_become_a_link_or_a_folder(project, how):
    files = observer("cat a b/c d; readlink a", "harness: [a, b, d]" * (how == "harness"))
    project.commit(files | {"a": "a\n", "b": "b\n", "d/e": "e\n"})
    project.write({"a": None, "b": None, "d/e": None})
    (project.path / "d").rmdir()
    (project.path / "a").symlink_to("d")
    project.write({"b/c": "c\n", "d": "d\n", "side": "head"})
    if how != "dirty":
        project.commit({})
    base, head = seen(project, *["--dirty"] * (how == "dirty"))
    assert (base, head) == (head if how == "harness" else "a", "d c d d")


def test_each_side_follows_its_own_attributes(project):
    project.commit(observer("wc -c < +first") | {"+first": "a\n"})
    project.commit({".gitattributes": "+first eol=crlf\n", "side": "head"})
    assert seen(project) == ("2", "3")


def test_git_in_a_build_sees_its_own_side_also_from_a_linked_worktree(project):
    base = project.commit(observer("git rev-parse HEAD; git describe --dirty; git status -s"))
    project.git("tag", "-a", "-m", "one", "v1")
    project.git("worktree", "add", "-q", "-b", "topic", "../linked")
    linked = Project(project.path.parent / "linked", project.env)
    head = linked.commit({"side": "head"})
    before = contents(project.path)
    assert seen(linked) == (f"{base} v1", f"{head} {linked.git('describe')}")
    assert linked.gate().json["origin"]["project"] == str(project.path)
    assert contents(project.path) == before


@pytest.fixture
def nested(project, new_project):
    """project → lib → inner, where head moves both pins."""
    inner, lib = new_project("inner"), new_project("lib")
    inner.commit({"value": "inner-1\n"})
    lib.git("submodule", "add", "-q", "../inner", "inner")
    lib.commit({"value": "lib-1\n"})
    project.git("submodule", "add", "-q", "--name", "named", "../lib", "third party/lib")
    project.commit(observer("cd third*/lib; cat value inner/value; git log -1 --format=%s"))
    inner.commit({"value": "inner-2\n"})
    lib.git("-C", "inner", "pull", "-q")
    lib.commit({"value": "lib-2\n"}, "second")
    project.git("-C", "third party/lib", "pull", "-q")
    project.commit({"side": "head"})
    project.git("submodule", "update", "-q", "--init", "--recursive")
    return project


PINNED = ("lib-1 inner-1 change", "lib-2 inner-2 second")


def test_submodules_come_from_the_users_copies_at_each_sides_pin(nested, tmp_path):
    shutil.rmtree(tmp_path / "lib")
    shutil.rmtree(tmp_path / "inner")
    assert seen(nested) == PINNED
    nested.git("submodule", "deinit", "-q", "--all")
    assert seen(nested) == PINNED


@pytest.mark.parametrize("options", [[], ["--recurse-submodules", "--shallow-submodules"]])
def test_missing_pins_are_fetched_but_not_into_the_users_clone(nested, options):
    local = clone(nested, *options)
    before = contents(local.path)
    assert seen(local) == PINNED
    assert contents(local.path) == before


def choose(project, base, head):
    """Two more commits, with these lists. The pins move between them, as in `nested`."""
    look = "cd third*/lib; cat value inner/value"
    pins = [project.git("rev-parse", f"{at}:third party/lib") for at in ("HEAD~1", "HEAD")]
    for side, globs, pin in zip(("base", "head"), (base, head), pins):
        project.git("-C", "third party/lib", "checkout", "-q", pin)
        project.commit(observer(look, f"submodules: {globs}" * bool(globs)) | {"side": side})


@pytest.mark.parametrize(
    "base, head, chosen",
    [
        ("['third*']", "['third*']", True),
        ("['*/lib/inner']", "['*/lib/inner']", True),
        ("[third party/lib]", "[]", True),
        ("[]", None, True),
        ("[other]", "[other]", False),
        (None, "[]", False),
    ],
)
def test_only_the_chosen_submodules_are_checked_out(nested, base, head, chosen):
    choose(nested, base, head)
    assert seen(nested) == (("lib-1 inner-1", "lib-2 inner-2") if chosen else ("", ""))


def test_a_submodule_that_is_not_chosen_is_never_fetched(nested, tmp_path):
    choose(nested, "[]", "[]")
    local = clone(nested)
    shutil.rmtree(tmp_path / "lib")
    assert seen(local) == ("", "")
    run = local.noisegate("bisect", "HEAD~3", "HEAD", "--metric", "bench/work:value")
    assert "submodule" not in run.text, run.text


def test_a_kept_build_is_not_used_for_another_choice_of_submodules(nested):
    assert seen(nested) == PINNED
    config = nested.path / "noisegate.yml"
    config.write_text(config.read_text() + "submodules: []\n")
    assert "lib-" not in "".join(seen(nested, "--config", config))


def test_a_clone_that_names_its_submodules_folders_is_read(nested):
    nested.git("config", "extensions.submodulePathConfig", "true")
    nested.git("config", "core.repositoryFormatVersion", "1")
    assert seen(nested) == PINNED


def test_a_pin_that_cannot_be_had_is_an_error_with_the_fix(nested, tmp_path):
    local = clone(nested)
    shutil.rmtree(tmp_path / "inner")
    run = local.gate()
    assert run.code == 2
    assert "third party/lib/inner" in run.text and "git submodule update --init" in run.text


def test_dirty_reaches_into_submodules(nested):
    nested.git("checkout", "-q", "-b", "topic")
    nested.write({"third party/lib/inner/value": "edited\n"})
    before = contents(nested.path)
    assert seen(nested, "--dirty", "--base", "HEAD^")[1].startswith("lib-2 edited")
    assert contents(nested.path) == before


def test_a_pin_that_moves_only_documents_is_no_change(nested):
    Project(nested.path / "third party/lib", nested.env).commit({"README.md": "words"})
    nested.commit({})
    assert nested.gate().json["verdict"] == "identical"


@pytest.fixture
def large(project):
    project.git("lfs", "install")
    project.git("lfs", "track", "*.bin")
    look = "cat data/*.bin; test -x data/model.bin && git status -s"
    project.commit(observer(look) | {"data/model.bin": "#!one\n", "data/empty.bin": ""})
    project.commit({"data/model.bin": "#!two\n", "side": "head"})
    return project


@needs_lfs
def test_lfs_content_replaces_its_pointers(large):
    assert seen(large) == ("#!one", "#!two")


@needs_lfs
def test_missing_lfs_content_is_fetched_or_is_an_error(large):
    local = clone(large)
    before = contents(local.path)
    assert seen(local) == ("#!one", "#!two")
    assert contents(local.path) == before
    shutil.rmtree(large.path / ".git/lfs")
    run = local.gate("--fresh")
    assert run.code == 2 and "data/model.bin" in run.text and "git lfs fetch" in run.text


@needs_lfs
def test_lfs_content_that_does_not_match_its_hash_is_an_error(large):
    stored = [path for path in (large.path / ".git/lfs/objects").rglob("*") if path.is_file()]
    (damaged,) = [path for path in stored if path.read_text() == "#!two\n"]
    damaged.unlink()
    damaged.write_text("#!owt\n")
    run = large.gate()
    assert run.code == 2 and "data/model.bin" in run.text and "does not match its hash" in run.text


@needs_lfs
def test_an_untouched_lfs_file_is_no_uncommitted_work(large):
    os.utime(large.path / "data/model.bin", (1, 1))
    assert large.gate("--dirty").json["verdict"] == "identical"
    large.write({"data/model.bin": "#!new\n"})
    assert seen(large, "--dirty", "--base", "HEAD^")[1].startswith("#!new")


@pytest.mark.parametrize(
    "options", ["--filter=blob:none", "--filter=tree:0", "--filter=blob:none --depth=2", ""]
)
def test_sparse_and_partial_clones_check_out_whole(project, options):
    project.commit({"old": "x"})
    project.commit(observer("cat deep/er/*") | {"deep/er/a": "one\n", "deep/er/b": "same\n"})
    project.commit({"deep/er/a": "two\n", "side": "head"})
    local = clone(project, "--sparse", *options.split())
    assert not (local.path / "deep").exists()
    before = contents(local.path)
    assert seen(local) == ("one same", "two same")
    assert seen(local, "--dirty", "--base", "HEAD^") == ("one same", "two same")
    assert contents(local.path) == before


def test_a_partial_clone_without_its_origin_is_an_error(project):
    project.commit_reporter(100)
    project.commit({"cost": "150"})
    local = clone(project, "--filter=blob:none")
    project.path.rename(project.path.with_name("gone"))
    run = local.gate()
    assert run.code == 2 and "partial clone" in run.text
    project.path.with_name("gone").rename(project.path)
    local.git("fetch", "-q", "--refetch", "--no-filter")
    project.path.rename(project.path.with_name("gone"))
    assert costs(local.gate()) == (100, 150)


def test_a_side_holds_no_credentials(project):
    project.commit(observer("git remote get-url origin; grep -rl hunter2 .git"))
    project.commit({"side": "head"})
    project.git("remote", "add", "origin", "https://me:hunter2@example.invalid/a.git")
    project.git("config", "http.extraheader", "Authorization: hunter2")
    assert seen(project) == ("https://example.invalid/a.git",) * 2


def test_a_shrunken_workload_is_no_speed_up(project):
    files = observer("cat bench/*", "harness: [cost, bench/, benhc]")
    project.commit(files | {"bench/dropped": "dropped\n"})
    project.commit({"cost": "50", "bench/dropped": None, "bench/new": "new\n", "side": "head"})
    assert seen(project) == ("new", "new")
    run = project.gate()
    assert costs(run) == (50, 50)
    assert "harness was edited" in run.out and "bench/dropped, bench/new, cost" in run.out
    assert "`benhc`, which matches no tracked file" in run.out


def test_a_harness_may_live_in_a_submodule(nested):
    config = (nested.path / "noisegate.yml").read_text() + "harness: ['*/lib/inner/value']\n"
    nested.commit({"noisegate.yml": config})
    sides = seen(nested, "--base", "HEAD~2", "--config", "noisegate.yml")
    assert sides == ("lib-1 inner-2 change", PINNED[1])


@pytest.mark.parametrize("extension", ["objectFormat = sha256", "refStorage = reftable", "new = 1"])
def test_an_unreadable_format_is_refused_with_the_reason(project, extension):
    project.commit_reporter(100)
    with open(project.path / ".git/config", "a") as config:
        config.write(f"[core]\nrepositoryFormatVersion = 1\n[extensions]\n{extension}\n")
    text = project.gate().text
    assert ("extensions.new" if "new" in extension else "SHA-256 and reftable") in text
    assert ("reftable" in text) != ("new" in extension)
