"""`noisegate build --out` on one machine, and `run --from` on another."""

import shutil
import struct
import subprocess
import tarfile
from pathlib import Path

import archives
import pytest
from archives import entry
from conftest import NOISEGATE, REPORTER, REPORTER_CONFIG

RISCV = 243
CONFIG = "build: cp $SOURCE cost\nenv: {SOURCE: cost.c}\nartifacts: [cost]\n" + REPORTER_CONFIG


def pack_change(project, files, message="change", config=CONFIG):
    project.commit({"noisegate.yml": config, "report.sh": REPORTER, "cost.c": "100"})
    project.commit(files, message)
    pack = project.path.parent / "sides.pack"
    run = project.noisegate("build", "--out", pack)
    assert run.code == 0, run.text
    return pack


def leave_only_the_pack(project):
    shutil.rmtree(project.path)
    shutil.rmtree(project.path.parent / "home/.cache")
    project.path.mkdir()


def test_a_pack_is_measured_with_no_clone_and_no_build(project):
    rule = "expect: [{run: cat cost, pattern: '2', change: different}]\ntest: test -s cost\n"
    pack = pack_change(project, {"cost.c": "120"}, config=rule + CONFIG)
    head = project.git("rev-parse", "HEAD")
    leave_only_the_pack(project)
    run = project.gate("--from", pack)
    assert run.code == 1 and "building" not in run.err and "testing head" in run.err, run.text
    assert "not checking that the pack is of HEAD" in run.err
    assert run.json["head"]["commit"] == head and run.json["artifacts"]["status"] == "differ"
    assert run.json["artifacts"]["expectations"][0]["met"]
    assert project.gate("--from", pack, "--accept", "bench* 25% safer").code == 0
    assert project.gate("--from", pack, "--measure-only").code == 0


def test_trailers_and_a_stricter_base_travel(project):
    laxer = {"cost.c": "120", "noisegate.yml": "threshold: 50%\n" + CONFIG}
    pack = pack_change(project, laxer, "Slow down\n\nNoisegate-Accept: bench* 25% safer")
    leave_only_the_pack(project)
    assert project.gate("--from", pack).metric("bench/work:value")["verdict"] == "accepted"


def test_the_command_that_repeats_a_pack_of_uncommitted_work_includes_it(project, tmp_path):
    project.commit({"noisegate.yml": CONFIG, "report.sh": REPORTER, "cost.c": "100"})
    project.write({"cost.c": "120"})
    assert project.noisegate("build", "--dirty", "--out", tmp_path / "pack").code == 0
    repeat = project.gate("--from", tmp_path / "pack").json["repeat"]
    assert project.noisegate(*repeat.split()[1:]).code == 1, repeat


def test_a_change_to_ignored_files_gives_an_empty_pack(project):
    pack = pack_change(project, {"README.md": "text"})
    assert project.gate("--from", pack).json["verdict"] == "identical"


def test_a_stale_build_gives_no_pack(project, tmp_path):
    config = CONFIG.replace("cp $SOURCE cost", "echo 100 > cost")
    project.commit({"noisegate.yml": config, "report.sh": REPORTER, "cost.c": "100"})
    project.commit({"cost.c": "120"})
    run = project.noisegate("build", "--out", tmp_path / "sides.pack")
    assert run.code == 3 and "stale" in run.out and not (tmp_path / "sides.pack").exists()
    run = project.noisegate("build", "--out", "cost.c")
    assert run.code == 2 and (project.path / "cost.c").read_text() == "120"
    run = project.noisegate("build", "--out", "cost.c/sides.pack")
    assert run.code == 2 and "--out: cannot create" in run.err and "building" not in run.err


def test_inputs_are_taken_where_the_pack_is_measured(project, tmp_path):
    config = "inputs: {models: $DATA/llm}\nprepare: grep weights models/a.bin\n" + CONFIG
    pack = pack_change(project, {"cost.c": "101"}, config=config)
    env = {"DATA": str(tmp_path)}
    assert "$DATA/llm, which does not exist" in project.gate("--from", pack, env=env).text
    (tmp_path / "llm").mkdir()
    (tmp_path / "llm/a.bin").write_text("weights")
    run = project.gate("--from", pack, env=env)
    assert run.code == 0 and list(run.json["inputs"]) == ["models"], run.text


def test_a_pack_that_does_not_fit_is_refused(project, tmp_path):
    pack = pack_change(project, {"cost.c": "101"})
    whole, head = pack.read_bytes(), project.git("rev-parse", "HEAD")

    def refusal(*arguments, env=None):
        run = project.gate("--from", pack, *arguments, env=env)
        assert run.code == 2, run.text
        return run.text

    assert "one XDG_CACHE_HOME" in refusal(env={"XDG_CACHE_HOME": str(tmp_path / "other")})
    assert "of other commits" in refusal("--base", head)
    assert "builds nothing" in refusal("--dirty")
    pack.write_bytes(whole[: len(whole) // 2])
    assert "is damaged" in refusal()
    pack.write_bytes(whole[:-1] + bytes([whole[-1] ^ 1]))
    assert "is damaged" in refusal()
    pack.write_bytes(whole[:999] + bytes([whole[999] ^ 1]) + whole[1000:])
    assert "is damaged" in refusal()
    pack.write_bytes(b"PK")
    assert "not a file that `noisegate build` wrote" in refusal()
    pack.write_bytes(whole)
    project.commit({"cost.c": "102"})
    assert "of other commits" in refusal()
    assert project.gate("--from", pack, "--head", head).code == 0


@pytest.mark.parametrize("programs, code", [("native", 1), ("other", 2), ("native other", 1)])
def test_a_pack_is_judged_by_its_programs_and_not_by_its_builder(project, programs, code):
    native = Path("/bin/true").read_bytes()
    other = native[:18] + struct.pack("<H", RISCV) + native[20:]
    config = CONFIG.replace("[cost]", f"[cost, {programs.replace(' ', ', ')}]")
    project.write({"native": native, "other": other})
    project.commit({"noisegate.yml": config, "report.sh": REPORTER, "cost.c": "100"})
    project.commit({"cost.c": "120"})
    pack = project.path.parent / "sides.pack"
    builder = ["setarch", "linux32", NOISEGATE, "build", "--out", pack]
    subprocess.run(builder, cwd=project.path, env=project.env, check=True)
    run = project.gate("--from", pack)
    assert run.code == code and ("other is for riscv64" in run.text) == (code == 2), run.text


@pytest.mark.parametrize("way", ["dots", "absolute", "symlink", "hard link", "both links"])
def test_unpacking_stays_in_its_folder(project, tmp_path, way):
    pack = pack_change(project, {"cost.c": "101"})
    outside = tmp_path / "outside"
    outside.mkdir()
    (outside / "file").write_text("mine")
    link = entry("base/link", kind=tarfile.SYMTYPE, link=str(outside))
    entries = {
        "dots": [entry("base/../../../../../outside/file", b"x")],
        "absolute": [entry(str(outside / "file"), b"x")],
        "symlink": [link, entry("base/link/file", b"x")],
        "hard link": [entry("base/hard", kind=tarfile.LNKTYPE, link=str(outside / "file"))],
        "both links": [link, entry("base/hard", kind=tarfile.LNKTYPE, link="base/link/file")],
    }
    archives.write(pack, archives.read(pack)[:2] + entries[way])
    run = project.gate("--from", pack)
    assert run.code == 2 and ("leads out" in run.text or "symbolic link" in run.text), run.text
    assert (outside / "file").read_text() == "mine" and (outside / "file").stat().st_nlink == 1


def test_a_virtualenv_is_kept_and_packed(project):
    site = "$(python3 -c 'import site; print(site.getsitepackages()[0])')"
    config = f"virtualenv: true\nbuild: cp cost.c {site}/made.py\n" + REPORTER_CONFIG
    config += "prepare: python3 -c 'import made; print(made.COST)' > cost\n"
    project.write({"noisegate.yml": config, "report.sh": REPORTER})
    project.commit({"cost.c": "COST = 100"})
    project.commit({"cost.c": "COST = 150"})
    pack = project.path.parent / "sides.pack"
    for _ in range(2):
        run = project.gate()
    assert run.code == 1 and "reused base's build" in run.err, run.text
    built = project.noisegate("build", "--out", pack)
    assert built.code == 0 and "reused" not in built.err, built.text
    leave_only_the_pack(project)
    run = project.gate("--from", pack)
    assert run.code == 1, run.text


def test_a_pack_never_holds_a_kept_build_that_is_out_of_date(project, tmp_path):
    unseen = tmp_path / "factor"
    unseen.write_text("1\n")
    build = f"build: read n < {unseen}; echo $((n * $(cat cost.c))) > cost\n"
    project.write({"noisegate.yml": build + REPORTER_CONFIG, "report.sh": REPORTER})
    project.commit({"cost.c": "100"})
    assert project.noisegate("check").code == 0
    unseen.write_text("2\n")
    project.commit({"cost.c": "101"})
    assert project.noisegate("build", "--out", tmp_path / "sides.pack").code == 0
    assert project.gate("--from", tmp_path / "sides.pack").code == 0
    assert [path.name for path in tmp_path.glob("sides.pack*")] == ["sides.pack"]


def test_a_config_in_utf_16_travels(project):
    pack = pack_change(project, {"cost.c": "120"}, config=CONFIG.encode("utf-16"))
    run = project.gate("--from", pack)
    assert run.code == 1 and run.json["config"] == CONFIG, run.text


def test_holes_and_odd_names_are_packed_as_they_are(project):
    build = (
        "truncate -s 1G empty image; echo middle | dd of=image bs=1M seek=500 conv=notrunc; "
        "echo text > $'caf\\xe9'; ln $'caf\\xe9' café; ln -s café link; cp cost.c cost"
    )
    prepare = (
        "[[ $(du -kc empty image | tail -1 | cut -f1) -lt 9999 && $(stat -c %s empty image | uniq)"
        " == 1073741824 && $(tail -c +500M image | head -c 8 | tr -d '\\0') == middle"
        " && link -ef $'caf\\xe9' ]] || exit 1"
    )
    config = f"build: >\n  {build}\nprepare: >\n  {prepare}\n" + REPORTER_CONFIG
    pack = pack_change(project, {"cost.c": "101"}, config=config)
    run = project.gate("--from", pack, env={"LANG": "C"})
    assert run.code == 0, run.text


@pytest.mark.parametrize(
    "build, command",
    [
        ("cp tool $OUT", "$OUT/tool"),
        ("cp tool $OUT; touch -d 2020-01-01 $OUT/tool", "$OUT/tool"),
        ("cp tool $OUT", "env -i sh -c '. '$OUT/tool"),
        ("cp -n tool $OUT || true", "$OUT/tool"),
    ],
)
def test_a_packs_sides_run_their_own_files(project, tmp_path, build, command):
    project.env["OUT"] = str(tmp_path)
    config = f"build: {build}\n" + REPORTER_CONFIG.replace("./report.sh", command)
    project.write({"tool": REPORTER.replace("$(cat cost)", "100")})
    pack = pack_change(project, {"tool": REPORTER.replace("$(cat cost)", "300")}, config=config)
    run = project.gate("--from", pack)
    assert run.code == 3 and "'s build wrote" in run.out, run.text


def test_a_packs_sides_may_each_have_a_file_outside(project, tmp_path):
    own = f"{tmp_path}/$(cat cost.c).sh"
    config = f"build: cp cost.c cost; cp report.sh {own}; ln -sf {own} report.sh\n"
    pack = pack_change(project, {"cost.c": "300"}, config=config + REPORTER_CONFIG)
    assert project.gate("--from", pack).code == 1
