"""Which two commits are compared. Each commit's `cost` tells which one a side really ran."""

import hashlib
import itertools

import pytest
from conftest import Project


def costs(run):
    (metric,) = [m for m in run.json["metrics"] if "work" in m["id"]]
    return round(metric["base"] * 1000), round(metric["head"] * 1000)


def commits(run):
    return run.json["base"]["commit"], run.json["head"]["commit"]


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: hashlib.sha1(path.read_bytes()).digest() for path in files}


def clone(project, *options, name="clone"):
    project.git("clone", "-q", *options, f"file://{project.path}", f"../{name}")
    return Project(project.path.parent / name, project.env)


def test_on_the_default_branch_base_is_the_first_parent(project):
    base = project.commit_reporter(100)
    head = project.commit({"cost": "150"})
    run = project.gate()
    assert (run.code, commits(run), costs(run)) == (1, (base, head), (100, 150))
    assert base[:12] in run.err and head[:12] in run.err and "the first parent" in run.err


def test_on_a_branch_base_is_the_merge_base_also_from_a_subfolder(project):
    project.commit_reporter(100)
    fork = project.commit({"docs/x.txt": "x"})
    project.commit({"cost": "300"})
    project.git("checkout", "-q", "-b", "topic", fork)
    project.commit({"cost": "90"})
    head = project.commit({"cost": "80"})
    run = Project(project.path / "docs", project.env).gate()
    assert (commits(run), costs(run)) == ((fork, head), (100, 80))
    assert "the merge base with main" in run.err


def test_the_newest_of_the_local_and_the_remote_default_branch_counts(project):
    project.commit_reporter(100)
    local = clone(project)
    unpushed = local.commit({"cost": "200"})
    local.git("checkout", "-q", "-b", "topic")
    head = local.commit({"notes.md": "x"})
    assert commits(local.gate()) == (unpushed, head)


def test_a_detached_commit_of_the_default_branch_is_compared_with_its_parent(project):
    base = project.commit_reporter(100)
    head = project.commit({"notes.md": "x"})
    project.commit({"cost": "300"})
    run = project.gate("--head", head[:8])
    assert commits(run) == (base, head)
    assert run.json["head"]["branch"] == "main"


def test_revisions_are_spelled_as_git_spells_them(project):
    first = project.commit_reporter(100)
    project.git("tag", "-a", "-m", "one", "v1")
    project.git("checkout", "-q", "-b", "topic")
    side = project.commit({"a.md": "x"})
    project.git("checkout", "-q", "main")
    second = project.commit({"b.md": "x"})
    project.git("merge", "-q", "--no-ff", "-m", "merge", "topic")
    spellings = {"v1": first, "HEAD~2": first, "HEAD^2": side, "HEAD^": second, "@^2~": first}
    for name, commit in (spellings | {"v1^0": first, "v1^{commit}": first}).items():
        assert commits(project.gate("--base", name))[0] == commit, name


@pytest.mark.parametrize("name", ["nope", "HEAD~5", "HEAD^2", "HEAD:cost", "1" * 40, "", "--all"])
def test_an_unknown_revision_is_an_error(project, name):
    project.commit_reporter(100)
    project.commit({"cost": "101"})
    run = project.gate(f"--base={name}")
    assert (run.code, run.json["verdict"]) == (2, "error")
    assert f"unknown revision `{name}`" in run.text


def test_an_ambiguous_id_is_called_that(project):
    head = project.commit_reporter(100)
    blobs = (b"blob 7\0%07d" % number for number in itertools.count())
    twin = next(blob for blob in blobs if hashlib.sha1(blob).hexdigest()[:4] == head[:4])
    project.commit({"twin": twin[-7:]})
    assert "it is ambiguous" in project.gate(f"--base={head[:4]}").text


def test_without_two_commits_there_is_a_reason(project, tmp_path):
    assert "no commit yet" in project.gate().text
    project.commit_reporter(100)
    assert "is the first commit" in project.gate().text
    assert "not in a git repository" in Project(tmp_path / "home", project.env).gate().text


def test_dirty_takes_what_git_add_would_and_leaves_the_repository_alone(project):
    config = """\
    build: ls > ../files; test -f ignored && exit 9; cat ../files | xargs >> $SEEN
    benchmarks: [{name: bench, run: ./report.sh, format: json}]
    """
    project.write({".gitignore": "ignored\n", "deleted": "x"})
    head = project.commit_reporter(100, config)
    project.write({"cost": "120", "staged": "x"})
    project.git("add", "cost", "staged")
    project.write({"cost": "150", "untracked": "x", "ignored": "x", "deleted": None})
    project.git("init", "-q", "nested")
    before, seen = contents(project.path), project.path.parent / "seen"

    run = project.gate("--dirty", env={"SEEN": str(seen)})

    assert (run.code, commits(run), costs(run)) == (1, (head, head), (100, 150))
    assert run.json["head"]["dirty"]
    assert set(seen.read_text().splitlines()) == {
        "cost deleted noisegate.yml report.sh",
        "cost noisegate.yml report.sh staged untracked",
    }
    assert contents(project.path) == before


def test_without_dirty_uncommitted_work_plays_no_part(project):
    project.commit_reporter(100)
    project.commit({"cost": "101"})
    project.write({"cost": "500"})
    assert costs(project.gate()) == (100, 101)


def test_a_shallow_clone_that_holds_the_answer_gives_it(project):
    for cost in (97, 98, 99, 100):
        base = project.commit_reporter(cost)
    shallow = clone(project, "--depth=2")
    shallow.git("checkout", "-q", "-b", "topic")
    head = shallow.commit({"cost": "150"})
    run = shallow.gate()
    assert (run.code, commits(run)) == (1, (base, head))


def test_a_shallow_clone_that_lacks_base_says_how_to_get_it(project):
    base = project.commit_reporter(100)
    project.commit({"cost": "150"})
    shallow = clone(project, "--depth=1")
    run = shallow.gate()
    assert run.code == 2 and base in run.text and "git fetch --unshallow" in run.text
    shallow.git("fetch", "-q", "--unshallow")
    assert costs(shallow.gate()) == (100, 150)


def test_a_clone_of_one_topic_branch_does_not_take_it_for_the_default(project):
    project.commit_reporter(100)
    project.git("checkout", "-q", "-b", "topic")
    project.commit({"cost": "150"})
    project.commit({"notes.md": "x"})
    project.git("checkout", "-q", "main")
    run = clone(project, "--single-branch", "--branch=topic").gate()
    assert run.code == 2 and "--base" in run.text


def test_the_project_is_named_by_its_origin_without_credentials(project):
    project.commit_reporter(100)
    project.commit({"notes.md": "x"})
    assert project.gate().json["origin"]["project"] == str(project.path)
    project.git("remote", "add", "origin", "https://me:hunter2@example.invalid/a/b.git")
    origin = project.gate().json["origin"]
    assert origin["project"] == "https://example.invalid/a/b.git"
    assert origin["project_url"] == "https://example.invalid/a/b"
    assert "hunter2" not in project.result_file.read_text()
