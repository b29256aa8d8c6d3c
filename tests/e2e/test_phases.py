"""Phases from logs, log rules, `prepare:` and `service:`."""

import json
import re
from pathlib import Path

import pytest
from conftest import ROOT

LOG = ROOT / "tests" / "fixtures" / "phases" / "timing.log"
TABLE = r"\[Timing\] +(?<name>.+?) +(?<value>[\d.]+)(?<unit>s) "
ROWS = r"^ *(?<name>[a-zA-Z ]+): (?<value>\S+) (?<unit>\S+)"


def timer(name):
    return name + ": {value} (?<unit>m?s)"


def config(**keys):
    """Wall time is left out of the gate, as these programs only print what they cost."""
    benchmark = {"name": "b", "run": "sh main.sh", "iterations": "adaptive"} | keys
    return json.dumps({"benchmarks": [benchmark]})


@pytest.fixture
def parse(project):
    def run(phases, log):
        project.write({"noisegate.yml": config(phases=phases), "log": log.encode()})
        return project.with_json("parse", "--benchmark", "b", "log")

    return run


@pytest.fixture
def gate(project):
    def run(base, head, **keys):
        project.commit({"noisegate.yml": config(**keys), "main.sh": base})
        project.commit({"main.sh": head + "\n# head"})
        return project.gate()

    return run


def seconds(run):
    assert run.code == 0, run.text
    return pytest.approx({m["id"]: m["value"] for m in run.json["metrics"]})


def test_a_table_gives_every_row_its_share_and_the_rest(parse):
    run = parse({"t": TABLE, "vae": timer("Decode")}, LOG.read_text())
    assert seconds(run) == {
        "b/t:Load LM": 2.1,
        "b/t:LM Phase": 18,
        "b/t:DiT Denoising": 17.9,
        "b/t:VAE_ Decode": 1.5,
        "b/t:🎵 Synth": 22.5,
        "b/t:TOTAL": 45,
        "b:vae": 1.5,
        "b:unaccounted": 4.5,
    }
    assert run.metric("b/t:LM Phase")["share"] == pytest.approx(0.4)
    assert re.search(r"unaccounted .* 10(\.0)?%", run.out)


def test_a_row_at_several_sizes_is_also_read_at_each(parse):
    log = "copy (1 MB): 1 s\ncopy (1 GB): 90 s\nload (7 GB): 2 s\nload (7 GB): 3 s\ntotal: 100 s"
    run = parse({"t": r"^(?<name>.+): (?<value>\d+) (?<unit>s)"}, log)
    rows = {"copy": 91, "copy (1 MB)": 1, "copy (1 GB)": 90, "load": 5, "total": 100}
    assert seconds(run) == {f"b/t:{row}": rows[row] for row in rows} | {"b:unaccounted": 4}


def test_names_aligned_to_the_right_are_not_nested(parse):
    run = parse({"t": ROWS}, "       load: 1 s\nprompt eval: 2 s\n      total: 4,000 ms\n")
    assert run.metric("b:unaccounted")["value"] == 1


def test_phases_that_overlap_leave_nothing_to_account_for(parse):
    assert "unaccounted" not in parse({"t": ROWS}, "a: 3 s\nb: 3 s\ntotal: 4 s\n").out


def test_colours_and_line_ends_do_not_hide_a_phase(parse):
    log = "\ufeff\033[1ma\033[0m: 995 µs\r\n50%\ra: 5 us\r\n"
    assert seconds(parse({"t": ROWS + "$"}, log)) == {"b/t:a": 1e-3}


@pytest.mark.parametrize(
    "log, cause",
    [
        ("a: 1,5 s", "not a duration\n`1,5` in: a: 1,5 s"),
        ("a: nan s", "not a duration\n`nan` in"),
        ("a: 5 MB", "no unit of time"),
        ("nothing", "no pattern in `phases:` matches"),
    ],
)
def test_what_is_no_duration_is_refused(parse, log, cause):
    run = parse({"t": ROWS}, log)
    assert run.code == 2 and cause in run.err


@pytest.mark.parametrize("tolerance, flagged", [("10%", True), ("20%", False)])
def test_two_sources_that_disagree_are_flagged(parse, tolerance, flagged):
    second = {"pattern": timer("Total"), "same_as": "DiT Denoising", "tolerance": tolerance}
    run = parse({"t": TABLE, "dit": second}, LOG.read_text())
    assert ("`DiT Denoising` is 17.9 s and `dit` is 15.3 s" in run.out) == flagged


def test_a_gate_reads_both_streams_and_flags_a_disagreement_once(gate):
    phases = {"a": timer("a"), "b": {"pattern": timer("b"), "same_as": "a"}}
    run = gate("echo a: 1 s; echo b: 1 s >&2", "echo a: 1100 ms; echo b: 2 s >&2", phases=phases)
    assert run.code == 1 and run.metric("b:a")["change"] == pytest.approx(0.1)
    assert not run.metric("b:b")["gated"] and run.out.count("disagree") == 1


EVERY_OTHER_RUN = "if rm flag 2>/dev/null; then echo short: 60 ms; else touch flag; fi"


@pytest.mark.parametrize("phases", [{"t": ROWS}, {"long": timer("long"), "short": timer("short")}])
@pytest.mark.parametrize("head, verdict", [(EVERY_OTHER_RUN, "pass"), (":", "inconclusive")])
def test_a_short_phase_may_come_and_go(gate, phases, head, verdict):
    run = gate("echo long: 9 s; echo short: 60 ms", f"echo long: 9 s; {head}", phases=phases)
    assert run.json["verdict"] == verdict, run.text
    assert [m["head"] for m in run.json["metrics"] if "short" in m["id"]] in ([0.06], [None])


@pytest.mark.parametrize("second", [timer("b"), r"(?<name>b): (?<value>\d) (?<unit>s)"])
def test_a_long_phase_or_a_whole_table_may_not_vanish(gate, second):
    run = gate("echo a: 9 s; echo b: 5 s", "echo a: 9 s", phases={"a": timer("a"), "b": second})
    assert run.code == 3, run.text


@pytest.mark.parametrize("lost, verdict", [("5 s", "invalid"), ("2 ms", "inconclusive")])
def test_a_lost_row_passes_only_once_that_is_accepted(project, gate, lost, verdict):
    run = gate(f"echo a: 9 s; echo x: {lost}", "echo a: 9 s", phases={"t": ROWS})
    assert run.json["verdict"] == verdict
    assert project.gate("--accept", "x removed fused into a").json["verdict"] == "pass"


def test_a_lost_row_cannot_escape_its_limit(gate):
    run = gate("echo a: 9 s; echo x: 2 ms", "echo a: 9 s", phases={"t": ROWS}, limits={"x": "1s"})
    assert run.code == 3


@pytest.mark.parametrize("harness", [[], ["main.sh"]])
def test_a_phase_is_followed_when_its_pattern_is_reworded_with_it(project, harness):
    for words, cost in ("short", 2), ("brief", 10):
        settings = json.loads(config(phases={"long": timer("long"), "short": timer(words)}))
        script = f"echo long: 9 s; echo {words}: $(cat cost) ms"
        text = json.dumps(settings | {"harness": harness})
        project.commit({"noisegate.yml": text, "main.sh": script, "cost": str(cost)})
    run = project.gate()
    assert run.code == 1 and run.metric("b:short")["change"] == pytest.approx(4)
    assert "never matched" not in run.out


@pytest.mark.parametrize("phases", [{"t": ROWS}, {"long": timer("long"), "short": timer("short")}])
def test_a_short_phase_that_is_reworded_past_its_pattern_has_vanished(gate, phases):
    run = gate("echo long: 9 s; echo short: 2 ms", "echo long: 9 s; echo took 10 ms", phases=phases)
    assert run.code == 3, run.text


@pytest.mark.parametrize(
    "rows, code",
    [
        ("echo sample: 2 ms", 0),
        ("echo sample: 10 ms", 1),
        ("echo sample: 1 ms; echo sort: 1 ms", 3),
    ],
)
def test_a_renamed_row_is_followed_if_it_has_one_successor(gate, rows, code):
    run = gate("echo load: 9 s; echo pick: 2 ms", f"echo load: 9 s; {rows}", phases={"t": ROWS})
    assert run.code == code, run.text
    assert ("say so under `aliases:`" if code == 3 else "on base it is `pick`") in run.out


def test_patterns_that_never_match_are_not_passed_over(gate):
    run = gate("echo a: 1 s", "echo a: 1 s", phases={"x": timer("x")})
    assert run.code == 2 and "noisegate parse --benchmark b" in run.text
    run = gate("echo a: 1 s", "echo a: 1 s", phases={"a": timer("a"), "x": timer("x")})
    assert run.code == 0 and "`x` never matched" in run.out


def test_phases_that_only_a_warm_up_prints_were_not_measured(gate):
    cached = "[ -f cache ] || echo a: 9 s; touch cache"
    run = gate(cached, cached, phases={"t": ROWS})
    assert run.code == 2 and "never matched in a timed run" in run.text
    assert gate("echo a: 9 s", cached, phases={"t": ROWS}).code == 3


@pytest.mark.parametrize("target", [">> logs/a.log", "> logs/a.log", "> logs/$$.log"])
def test_a_log_file_counts_only_for_what_this_run_wrote(project, gate, target):
    project.write({"logs/a.log": "a: 99 s\n", "logs/z.log": "a: 99 s\n"})
    phases = {"a": {"pattern": timer("a"), "log": "logs/*.log"}}
    run = gate(f"echo a: 2 s {target}", f"echo a: 3 s {target}", phases=phases)
    samples = run.metric("b:a")["samples"]
    assert (set(samples["base"]), set(samples["head"])) == ({2}, {3})


def test_every_log_file_that_the_run_wrote_counts_once(gate):
    script = "mv -f x.log old.log; echo a: %d s > x.log; echo a: 1 s > y.log; ln -sf y.log z.log"
    phases = {"a": {"pattern": timer("a"), "log": "*.log"}}
    metric = gate(script % 2, script % 3, phases=phases).metric("b:a")
    assert (metric["base"], metric["head"]) == (3, 4)


def test_a_pattern_that_cuts_a_number_is_refused_until_a_change_mends_it(project, gate):
    script = "echo 1,500.5 ms"
    run = gate(script, script, phases={"a": r"(?<value>[\d.]+) (?<unit>ms)"})
    assert run.code == 2 and "`500.5` in: 1,500.5 ms" in run.out
    project.commit({"noisegate.yml": config(phases={"a": "{value} (?<unit>ms)"})})
    assert project.gate().metric("b:a")["base"] == 1.5005


def test_a_log_file_that_the_run_did_not_touch_is_not_read(project, gate):
    project.write({"old.log": "a: 99 s\n"})
    assert gate(":", ":", phases={"a": {"pattern": timer("a"), "log": "*.log"}}).code == 2


@pytest.mark.parametrize(
    "head, code, said",
    [
        ("echo Using TRT >&2", 0, ""),
        ("echo Using GGML", 3, "lacks `Using TRT`"),
        ("echo Using TRT; echo warning: No weights matched", 3, "warning: No weights matched"),
        ("echo Using TRT; [ -f built ] || echo No weights; touch built", 0, ""),
    ],
)
def test_log_rules_hold_for_every_timed_run(gate, head, code, said):
    rules = {"require": ["Using TRT"], "forbid": ["No weights"], "phases": {"a": timer("a")}}
    run = gate("echo a: 1 s; echo Using TRT", f"echo a: 1 s; {head}", **rules)
    assert run.code == code and said in run.text


@pytest.mark.parametrize("cache", ["engine", "$TRITON_CACHE_DIR/engine"])
def test_each_side_prepares_once_and_keeps_its_own_cache(gate, cache):
    prepare = f"mkdir -p $(dirname {cache}) && ! test -e {cache} && cp main.sh {cache}"
    keys = {"prepare": prepare, "run": f"sh {cache}", "phases": {"a": timer("a")}}
    run = gate("echo a: 1 s", "echo a: 2 s", **keys)
    assert run.metric("b:a")["change"] == pytest.approx(1), run.text


def test_preparing_has_a_limit_of_its_own(project):
    settings = json.loads(config(timeout="1h")) | {
        "prepare": "sleep 600",
        "prepare_timeout": "0.2s",
    }
    project.commit({"noisegate.yml": json.dumps(settings)})
    project.commit({"main.sh": ":"})
    run = project.gate()
    assert run.code == 2 and "sleep 600" in run.text


def test_a_long_preparation_shows_a_heartbeat(project):
    """This waits, idle, for the first beat."""
    variants = {"prepare": "sleep 600", "variants": {"a": ":", "b": ":"}}
    project.write({"noisegate.yml": json.dumps(json.loads(config()) | variants)})
    with project.start("compare") as process:
        lines = [process.stderr.readline() for _ in range(2)]
        process.terminate()
    assert lines[0] == "preparing a\n" and lines[1].startswith("still preparing a, after 3")


def test_backends_are_each_set_against_the_first_and_may_have_phases_of_their_own(project):
    phases = [f"--phase={name}={timer(name)}" for name in "ab"]
    commands = ["echo a: ${n}0 s b: 5 s", "echo a: $n s", "echo a: ${n}0 s b: 5 s"]
    options = ["--matrix", "n=1,2", "--gate", "*:a", "--gate", "*:b", *phases]
    run = project.noisegate("compare", *options, *commands)
    assert run.code == 0, run.text
    assert len(re.findall(r"n=[12]:a .* -90\.0%.* improvement", run.out)) == 2
    assert len(re.findall(r"n=[12]:[ab] .* unchanged", run.out)) == 4


# The server takes its requests, which are shell commands, through a named pipe.
SERVER = """
echo $$ > {pid}; echo Using TRT; echo a: 50 s
mkfifo pipe.new; exec 3<> pipe.new; mv pipe.new pipe
trap 'echo a: 70 s; rm pipe; exit' TERM
while read -r request <&3; do eval "$request"; done
"""
SERVICE = {
    "start": "exec bash main.sh",
    "ready": "test -p pipe",
    "warmup": "echo 'echo a: 60 s | tee -a server.log; touch done' > pipe; ./await",
}
AWAIT = "#!/bin/sh\nuntil rm done 2>/dev/null; do sleep 0.01; done"


@pytest.fixture
def serve(project, gate, tmp_path):
    def run(request="echo a: $COST s | tee -a server.log", service=None, **keys):
        project.write({"await": AWAIT})
        pid = tmp_path / "pid"
        server = SERVER.format(pid=pid)
        client = f"echo '{request}; touch done' > pipe; ./await"
        keys = {"run": client, "service": SERVICE | (service or {})} | keys
        result = gate("COST=2" + server, "COST=3" + server, **keys)
        assert not pid.exists() or not Path("/proc", pid.read_text().strip()).exists()
        return result

    return run


def test_only_the_clients_run_counts_in_phases_but_rules_see_the_start(serve):
    phases = {"a": timer("a"), "file": {"pattern": timer("a"), "log": "server.log"}}
    run = serve(phases=phases, require=["Using TRT"])
    assert run.code == 1, run.text
    for metric in run.metric("b:a"), run.metric("b:file"):
        assert (set(metric["samples"]["base"]), set(metric["samples"]["head"])) == ({2}, {3})


def test_a_services_own_memory_is_gated(serve):
    grow = 'echo a: 1 s; [ $COST = 2 ] || x=$(yes | head -c 30000000)'
    run = serve(grow, phases={"a": timer("a")}, gate=["a", "service_memory"], threshold="100%")
    assert run.code == 1 and run.metric("b:service_memory")["verdict"] == "regression"
    assert run.metric("b:service_memory")["head"] > 30e6 > run.metric("b:memory")["head"]


@pytest.mark.parametrize(
    "keys, said",
    [
        ({"service": {"ready": "true"}}, "something else is listening"),
        ({"service": {"start": "echo no $((6 * 7)) port; exit 1"}}, "no 42 port"),
        ({"service": {"ready": "false", "timeout": "300ms"}}, "not ready within"),
        ({"service": {"warmup": "exit 7"}}, "the service's `warmup`"),
        ({"request": "touch done; exit"}, "main.sh` ended while its client ran"),
    ],
)
def test_a_service_that_cannot_be_trusted_is_an_error_and_is_stopped(serve, keys, said):
    run = serve(phases={"a": timer("a")}, **keys)
    assert run.code == 2 and said in run.text


def test_a_service_is_stopped_by_its_own_command(serve, tmp_path):
    stop = f"echo 'touch {tmp_path}/stopped; rm pipe; exit' > pipe"
    assert serve(service={"stop": stop, "warmup": "false"}).code == 2
    assert (tmp_path / "stopped").exists()
