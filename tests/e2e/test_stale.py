"""The build holds the change: the stale-build proof, JIT caches, `expect:` and installed copies."""

import os
import shutil
import subprocess

import pytest
from conftest import REPORTER, REPORTER_CONFIG

MAIN = "int main(void) { return VALUE - 1; }\n"
FILES = {"main.c": "#define VALUE 1\n" + MAIN, "report.sh": REPORTER, "cost": "100"}
COMMENT = {"main.c": "#define VALUE 1 /* one */\n" + MAIN}
CHANGE = {"main.c": "#define VALUE 1\nint more = 5;\n" + MAIN}
BUILD = "build: gcc main.c -o app\nartifacts: [app]\n"


def gate(project, config, change, *arguments, files=None, run=None):
    benchmarks = REPORTER_CONFIG.replace("./", f"{run} && ./") if run else REPORTER_CONFIG
    project.commit(FILES | {"noisegate.yml": config + benchmarks} | (files or {}))
    project.commit(change)
    return project.gate(*arguments)


def outcome(run):
    return run.code, run.json["artifacts"]["status"]


def measured(run):
    return any(metric["id"].startswith("bench") for metric in run.json["metrics"])


def test_a_change_to_no_source_is_measured_without_a_proof(project):
    run = gate(project, BUILD, {"cost": "120"})
    assert outcome(run) == (1, "identical") and "broken copy" not in run.text


def test_a_harmless_edit_is_proved_harmless_and_measured(project):
    run = gate(project, BUILD, COMMENT)
    assert outcome(run) == (0, "identical") and measured(run)
    assert "the build reads the changed sources" in run.out


@pytest.mark.parametrize("build", ["cp /bin/true app", "test -e app || gcc main.c -o app"])
def test_a_build_that_reads_no_source_is_stale(project, build):
    run = gate(project, f"build: {build}\nartifacts: [app]\n", CHANGE, files={"app": "old"})
    assert outcome(run) == (3, "stale") and not measured(run)
    assert "main.c changed" in run.out


def test_a_stale_build_cannot_hide_behind_its_commit_id(project):
    run = gate(project, "build: git rev-parse HEAD > app\nartifacts: [app]\n", CHANGE)
    assert outcome(run) == (3, "stale")


@pytest.mark.parametrize(
    "version",
    ["int n = $(git rev-list --count HEAD)", r"char v[] = \"$(git describe --tags --dirty)\""],
)
@pytest.mark.parametrize(
    "code, expected", [("old.txt", (3, "stale")), ("main.c", (0, "differ"))], ids=["stale", "fresh"]
)
def test_a_stale_build_cannot_hide_behind_a_version(project, version, code, expected):
    build = f'build: echo "{version};" | gcc -xc - {code} -o app\nartifacts: [app]\n'
    project.commit(FILES | {"noisegate.yml": build + REPORTER_CONFIG, "old.txt": FILES["main.c"]})
    project.git("tag", "v1")
    project.commit(CHANGE)
    assert outcome(project.gate()) == expected


def test_a_build_that_ignores_git_is_not_repeated_for_a_changed_constant(project):
    if os.statvfs(project.path).f_flag & os.ST_NOATIME:
        pytest.skip("this file system keeps no access times")
    run = gate(project, BUILD, CHANGE)
    assert outcome(run) == (0, "differ") and "broken copy" not in run.text


@pytest.mark.parametrize("change", ["int changed;", None])
def test_a_source_that_is_never_built_is_listed(project, change):
    run = gate(project, BUILD, {"windows.c": change}, files={"windows.c": ""})
    assert outcome(run) == (0, "identical") and measured(run)
    assert "never built into the declared artifacts: windows.c" in run.out


def test_the_proof_never_writes_through_a_link(project, tmp_path):
    outside = tmp_path / "outside.c"
    outside.write_text("int kept;")
    (project.path / "linked.c").symlink_to(outside)
    assert gate(project, "build: cp /bin/true app\nartifacts: [app]\n", CHANGE).code == 3
    assert outside.read_text() == "int kept;"


@pytest.mark.parametrize(
    "recipe", ["cat main.sh", "tr -d '\\n' < lib/a.js"], ids=["copied", "minified"]
)
def test_a_project_that_compiles_nothing_is_not_stale_for_a_c_example(project, recipe):
    files = {"build.sh": f"{recipe} > app\n", "main.sh": "true\n", "lib/a.js": "a", "b.js": "b"}
    run = gate(project, "build: sh build.sh\nartifacts: [app]\n", CHANGE, files=files)
    assert outcome(run) == (0, "identical") and measured(run) and "never built" in run.out


def failing_builds(tmp_path, numbers, build):
    """A config whose build fails for a reason of its own, at each of these counts from 1."""
    count = f"$(echo >> {tmp_path}/n; wc -l < {tmp_path}/n)"
    outage = f"case {count} in {numbers}) echo download failed; exit 1; esac"
    return f"build: {outage}; {build}\nartifacts: [app]\n"


@pytest.mark.parametrize(
    "numbers, expected", [("3", (3, "stale")), ("4", (3, "stale")), ("[3-9]", (2, "identical"))]
)
def test_a_failure_that_the_broken_sources_did_not_cause_is_no_proof(
    project, tmp_path, numbers, expected
):
    run = gate(project, failing_builds(tmp_path, numbers, "cp /bin/true app"), CHANGE)
    assert outcome(run) == expected and ("download failed" in run.out) == (run.code == 2)


@pytest.mark.parametrize("quiet, builds", [("", 3), ("2> /dev/null", 5)])
def test_a_failure_that_does_not_quote_the_source_is_confirmed(project, tmp_path, quiet, builds):
    run = gate(project, failing_builds(tmp_path, "0", f"gcc main.c -o app {quiet}"), COMMENT)
    assert outcome(run) == (0, "identical") and len((tmp_path / "n").read_text()) == builds


def test_a_benchmark_that_fails_anyway_is_no_proof(project):
    run = gate(project, "build: cp /bin/true app\nartifacts: [app]\n", CHANGE, run="./absent")
    assert run.code == 2 and "cannot tell whether the build is stale" in run.out


@pytest.mark.parametrize(
    "code, expected",
    [("old.txt", (3, "stale")), ("other.c", (0, "differ"))],
    ids=["stale", "fresh"],
)
def test_a_stale_build_cannot_hide_by_differing_every_time(project, code, expected):
    config = f'build: echo "int n = $$;" | gcc -xc - {code} -o app\nartifacts: [app]\n'
    assert outcome(gate(project, config, CHANGE, files={code: FILES["main.c"]})) == expected


ZIP = """\
import os, sys, zipfile
with zipfile.ZipFile("app.whl", "w") as wheel:
    wheel.write("app.so")
    date = (1980 + os.getpid() % 100, 1, 1, 0, 0, 0)
    wheel.writestr(zipfile.ZipInfo("VERSION", date), sys.argv[1])
"""


@pytest.mark.parametrize(
    "code, version, change, expected",
    [
        ("old.txt", "1", CHANGE, (3, "stale")),
        ("old.txt", "$$", CHANGE, (3, "stale")),
        ("main.c", "1", COMMENT, (0, "identical")),
        ("main.c", "1", CHANGE, (0, "differ")),
    ],
)
def test_a_stale_build_cannot_hide_in_a_wheel(project, code, version, change, expected):
    build = f"build: gcc -shared -xc {code} -o app.so; python3 pack.txt {version}\n"
    files = {"old.txt": FILES["main.c"], "pack.txt": ZIP}
    assert outcome(gate(project, build + "artifacts: [app.whl]\n", change, files=files)) == expected


def test_declaring_an_artifact_does_not_make_it_differ(project):
    config = {"noisegate.yml": BUILD + REPORTER_CONFIG}
    assert outcome(gate(project, "build: gcc main.c -o app\n", config)) == (0, "identical")


@pytest.mark.parametrize(
    "config, change, expected",
    [
        (BUILD, CHANGE, (0, "differ")),
        (BUILD, COMMENT, (3, "identical")),
        ("", CHANGE, (3, "undeclared")),
    ],
)
def test_expect_change_wants_artifacts_that_differ(project, config, change, expected):
    assert outcome(gate(project, config, change, "--expect-change")) == expected


JIT = """\
#!/bin/sh -e
folder=$TRITON_CACHE_DIR/$(sha256sum < main.c | cut -c-52)
[ -d $folder ] && exit
mkdir $folder && cp main.c $folder/kernel.source && echo $$ > $folder/kernel.json
gcc -g -shared main.c -o $folder/kernel.so
echo $$ > $folder/cuda_utils.cpython-312-x86_64-linux-gnu.so
"""


@pytest.mark.parametrize("config", ["", "build: cp /bin/true app\nartifacts: [app]\n"])
@pytest.mark.parametrize("change, status", [(CHANGE, "differ"), (COMMENT, "identical")])
def test_code_compiled_at_run_time_is_checked_and_never_stale(project, config, change, status):
    run = gate(project, config, change, files={"jit.sh": JIT}, run="./jit.sh")
    assert outcome(run) == (0, status)
    assert [f["path"] for f in run.json["artifacts"]["files"] if f["jit"]] == ["triton/kernel.so"]


def test_bisect_measures_identical_artifacts_when_code_is_compiled_at_run_time(project):
    benchmarks = REPORTER_CONFIG.replace("./", "./jit.sh && grep -c '' main.c > cost && ./")
    config = "build: cp /bin/true app\nartifacts: [app]\n" + benchmarks
    good = project.commit(FILES | {"noisegate.yml": config, "jit.sh": JIT})
    bad = project.commit(CHANGE)
    run = project.with_json("bisect", good, bad, "--metric", "bench/work:value")
    assert run.json["commit"] == bad


@pytest.mark.parametrize("head, status", [("b", "identical"), ("b d", "differ")])
def test_compiled_code_is_identical_if_head_has_some_of_bases_candidates(project, head, status):
    jit = "#!/bin/sh\nfor n in $(cat tried); do mkdir -p $TRITON_CACHE_DIR/$n\n"
    jit += "echo $n > $TRITON_CACHE_DIR/$n/kernel.cubin; done\n"
    files = {"jit.sh": jit, "tried": "a b c"}
    run = gate(project, "", {"tried": head}, files=files, run="./jit.sh")
    assert outcome(run) == (0, status)


def expecting(rule):
    return BUILD + f"expect: [{{run: nm app | grep more, pattern: ' D more$', {rule}}}]\n"


@pytest.mark.parametrize(
    "rule, met",
    [
        ("change: more", True),
        ("change: fewer", False),
        ("base: 0, head: 1", True),
        ("head: 2", False),
    ],
)
def test_an_expect_rule_is_counted_on_each_side(project, rule, met):
    run = gate(project, BUILD, CHANGE | {"noisegate.yml": expecting(rule) + REPORTER_CONFIG})
    (expectation,) = run.json["artifacts"]["expectations"]
    assert (expectation["base"], expectation["head"], expectation["met"]) == (0, 1, met)
    assert run.code == (0 if met else 3)


@pytest.mark.parametrize(
    "rule, change, arguments, code",
    [
        ("change: fewer", COMMENT, [], 0),
        ("change: fewer", CHANGE, [], 3),
        ("change: same", CHANGE, [], 3),
        ("base: 7", CHANGE, [], 0),
        ("change: different", COMMENT, [], 0),
        ("base: 7", CHANGE, ["--expect-change"], 3),
        ("change: more", COMMENT, [], 3),
    ],
)
def test_a_merged_rule_keeps_what_can_go_on_holding(project, rule, change, arguments, code):
    project.commit({})
    assert gate(project, expecting(rule), change, *arguments).code == code


def test_a_merged_rule_for_more_passes_later_changes_until_one_undoes_it(project):
    project.commit({})
    assert gate(project, expecting("change: more"), {"cost": "100 "}, files=CHANGE).code == 0
    project.commit(COMMENT)
    run = project.gate()
    assert run.code == 3 and "wanted no fewer" in run.out


def test_a_rule_in_the_first_commit_holds_in_full(project):
    assert gate(project, expecting("change: fewer"), COMMENT).code == 3


def test_an_expect_command_that_fails_is_an_error_and_not_a_count_of_zero(project):
    run = gate(project, BUILD + "expect: [{run: nm lost | grep x, pattern: x, head: 0}]\n", CHANGE)
    assert run.code == 2 and "nm lost" in run.text


def test_an_expect_pattern_matches_characters_as_any_other_pattern_does(project):
    rule = "expect: [{run: 'echo a→b', pattern: 'a\\x{2192}b', head: 1}]\n"
    assert gate(project, BUILD + rule, CHANGE).code == 0


def test_an_expect_pattern_that_gives_up_is_an_error_and_not_a_count_of_zero(project):
    rule = f"expect: [{{run: echo {'a' * 60}b, pattern: '(a+)+$', head: 0}}]\n"
    run = gate(project, BUILD + rule, CHANGE)
    assert run.code == 2 and "expect `(a+)+$` on base" in run.text


@pytest.fixture
def prefix(tmp_path):
    """A folder of installed things."""
    path = tmp_path / "prefix"
    path.mkdir()
    return path


def compile_to(path, source, *flags):
    subprocess.run(["gcc", "-xc", "-", "-o", path, *flags], input=source.encode(), check=True)


@pytest.mark.parametrize("flags", [[], ["-static"]])
@pytest.mark.parametrize("command", ["app", "env app", "true && app", "sh -c 'cd / && app'"])
def test_an_installed_program_is_caught(project, prefix, flags, command):
    compile_to(prefix / "app", FILES["main.c"], *flags)
    project.env["PATH"] += f":{prefix}"
    config = BUILD + f"benchmarks: [{{name: bench, run: {command}}}]\n"
    run = gate(project, "", CHANGE, files={"noisegate.yml": config})
    assert run.code == 3 and f"{prefix}/app" in run.out and "/tree/app" in run.out


def test_an_installed_program_is_caught_behind_a_link_of_another_name(project, prefix):
    shutil.copy("/bin/true", prefix / "app")
    (project.path / "latest").symlink_to(prefix / "app")
    run = gate(project, BUILD, CHANGE, run="./latest")
    assert run.code == 3 and f"{prefix}/app" in run.out


LIBRARY = (
    "build: gcc -shared main.c -o libv.so.1.0 && gcc use.c -o use\nartifacts: [libv.so.1.0, use]\n"
)
USER = {"use.c": "#include <dlfcn.h>\nint main(int n, char **v) { return !dlopen(v[1], 1); }\n"}


@pytest.mark.parametrize("name, code", [("libv.so.1", 3), ("./libv.so.1.0", 0)])
def test_an_installed_library_is_caught(project, prefix, name, code):
    compile_to(prefix / "libv.so.1", "", "-shared")
    project.env["LD_LIBRARY_PATH"] = str(prefix)
    run = gate(project, LIBRARY, CHANGE, files=USER, run=f"./use {name}")
    assert run.code == code
    assert (f"{prefix}/libv.so.1" in run.out) == bool(code)


@pytest.mark.parametrize("command, code", [("./use ./use.c; true", 0), ("true", 3)])
def test_a_library_that_a_tool_loads_counts_only_if_no_artifact_ran(project, prefix, command, code):
    compile_to(prefix / "libv.so.1", "", "-shared")
    script = f"#!/bin/sh\nenv LD_PRELOAD={prefix}/libv.so.1 true\n{command}\n"
    files = USER | {"harness.sh": script}
    assert gate(project, LIBRARY, CHANGE, files=files, run="./harness.sh").code == code


@pytest.mark.parametrize("command", ["{0}/app && ./app", "cp app {0}/app && {0}/app"])
def test_a_copy_beside_the_sides_own_or_made_from_it_is_allowed(project, prefix, command):
    shutil.copy("/bin/true", prefix / "app")
    assert gate(project, BUILD, CHANGE, run=command.format(prefix)).code == 0
