"""`service.reuse`: servers that answer many runs and rows. A server's answer is its cost."""

import json
import signal
import time
from pathlib import Path

import pytest
from test_gpu import gpu, prefix  # noqa: F401

# It notes its start, and answers each connection with COST times the number that it is sent.
SERVER = """
import os, select, signal, socket, sys
port, notes = int(sys.argv[1]), os.environ["NOTES"]
cost = float(open("cost").read())
print(os.getpid(), port, os.environ.get("users", "-"), file=open(notes + "/starts", "a"))
print("loaded in", cost, "s")
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
exec(open("quirk").read())
listener = socket.create_server(("127.0.0.1", port))
while True:
    if not select.select([listener], [], [], 0.1)[0]:  # Python may miss a signal while it waits
        continue
    peer, _ = listener.accept()
    size = int(peer.recv(99) or 0)
    exec(open("on-request").read())
    peer.sendall(b"%f" % (cost * size))
    peer.close()
"""
ASK = """\
#!/bin/bash
exec 3<> /dev/tcp/127.0.0.1/$1 && echo $2 >&3 && read -r answer <&3
[ -n "$answer" ] && echo "[{\\"name\\": \\"latency\\", \\"value\\": $answer, \\"unit\\": \\"ms\\"}]"
"""
SERVICE = {"start": "/usr/bin/python3 -S server.py $port", "ready": "./ask $port 0", "reuse": True}
BENCHMARK = {"name": "b", "run": "./ask $port $users", "format": "json", "at_once": 14}


@pytest.fixture
def commit(project, tmp_path):
    """Commits base and head, which differ in the files that `head` names."""
    project.env["NOTES"] = str(tmp_path)

    def both(head, base=None, service=None, more=(), **keys):
        benchmark = BENCHMARK | {"service": SERVICE | (service or {}), "matrix": {"users": [1, 8]}}
        benchmark = {key: value for key, value in (benchmark | keys).items() if value}
        config = json.dumps({"benchmarks": [benchmark, *(benchmark | other for other in more)]})
        files = {"server.py": SERVER, "ask": ASK, "cost": "100", "quirk": "", "on-request": ""}
        project.commit(files | {"noisegate.yml": config} | (base or {}))
        project.commit(head)

    yield both
    assert not [line for line in starts(tmp_path) if Path("/proc", line[0]).exists()]


def starts(tmp_path):
    path = tmp_path / "starts"
    return [line.split() for line in path.read_text().splitlines()] if path.exists() else []


def drivers(run):
    return {record["driver"] for record in run.json["benchmarks"]}


def test_one_start_answers_every_row_and_benchmark(project, commit, tmp_path):
    other = {"name": "c", "matrix": {"users": [3]}}
    commit({"server.py": SERVER + "# a comment"}, more=[other], before="echo >> $NOTES/before")
    run = project.gate()
    assert (run.code, drivers(run)) == (0, {"servers"}), run.text
    assert [run.metric(f"{row}/latency:value")["head"] for row in ("b/users=8", "c/users=3")] == [
        0.8,
        0.3,
    ]
    assert len(starts(tmp_path)) == len({port for _, port, _ in starts(tmp_path)}) == 2 + 14
    assert {users for _, _, users in starts(tmp_path)} == {"-"}
    assert len((tmp_path / "before").read_text()) == 3 * (2 + 14 * 4)
    assert "edits the benchmark" not in run.text
    for measure in "start_time", "service_cpu":
        assert run.metric(f"b/users=1:{measure}")["head"] > 0
    assert run.metric("b/users=1:start_time")["note"] == "not judged, since copies started together"


def test_a_sides_servers_warm_up_at_once_and_before_any_run(project, commit, tmp_path):
    """After the two that run alone, each `warmup` waits until there are seven of its side."""
    warmup = """\
        #!/bin/sh
        ./ask $port 1 && echo $users >> $NOTES/warm && echo >> $NOTES/$users-$(cat cost) || exit
        [ $(wc -l < $NOTES/starts) = 1 ] || [ $(wc -l < $NOTES/starts) = 2 ] ||
            until [ $(wc -l < $NOTES/$users-$(cat cost)) -ge 8 ]; do sleep 0.01; done
    """
    service = {"warmup": "port=$port users=$users sh ./warmup", "timeout": "30s"}
    before = "echo run >> $NOTES/warm"
    commit({"cost": "100.0"}, base={"warmup": warmup}, service=service, before=before)
    run = project.gate()
    assert (run.code, drivers(run)) == (0, {"servers"}), run.text
    events = (tmp_path / "warm").read_text().split()
    assert sorted(events[8:36]) == ["1"] * 14 + ["8"] * 14 and set(events[36:]) == {"run"}


def test_a_warmup_that_fails_is_named(project, commit):
    commit({"cost": "101"}, service={"warmup": "grep -q 100 cost"})
    run = project.gate()
    assert run.code == 2 and "on head: the service's `warmup`" in run.text


def test_a_slowdown_at_one_size_fails_that_row_alone(project, commit):
    commit({"on-request": "size *= 1.1 if size == 8 else 1"}, at_once=None, env={"NOTES": "."})
    run = project.gate()
    assert drivers(run) == {"servers"}
    verdicts = [run.metric(f"b/users={users}/latency:value")["verdict"] for users in (1, 8)]
    assert (run.code, verdicts) == (1, ["unchanged", "regression"])


def test_rows_whose_server_differs_get_their_own(project, commit, tmp_path):
    commit({"other": ""}, service={"start": SERVICE["start"] + " $users"}, at_once=8)
    assert project.gate().code == 0
    assert sorted(users for _, _, users in starts(tmp_path)) == ["1"] * 10 + ["8"] * 10


@pytest.mark.parametrize(
    "keys, why",
    [
        ({"gate": ["value", "start_time"], "threshold": "1000%"}, "start of its server"),
        ({"service": {"start": SERVICE["start"] + " docker"}}, "in a container"),
        ({"metrics": {"load": r"loaded in (?<value>\S+) (?<unit>s)"}}, "start of its server"),
        ({"service": {"ready": "./ask $(tail -1 $NOTES/starts | cut -d' ' -f2) 0"}}, "use `$port`"),
    ],
)
def test_servers_that_cannot_live_together_still_answer_all_rows(
    project, commit, tmp_path, keys, why
):
    commit({"other": ""}, **keys, at_once=None)
    run = project.gate()
    assert (run.code, drivers(run)) == (0, {"server"}) and why in run.err, run.text
    assert len(starts(tmp_path)) == 2 + 2 * max(row["pairs"] for row in run.json["benchmarks"])


def test_a_pattern_reads_what_the_server_logged_while_starting(project, commit):
    metrics = {"load": r"loaded in (?<value>\S+) (?<unit>s)"}
    commit({"cost": "150"}, metrics=metrics, service={"reuse": False}, matrix={"users": [0]})
    load = project.gate().metric("b/users=0:load")
    assert (load["base"], load["head"], load["verdict"]) == (100, 150, "regression")


# Takes TAKEN percent of the stand-in's memory until it ends, and is slower with less.
TAKES_MEMORY = """
import atexit, fcntl
def account(change):
    with open(notes + "/used", "a+") as used:
        fcntl.flock(used, fcntl.LOCK_EX)
        used.seek(0)
        free = 100 - sum(map(int, used))
        print(taken := change(free), file=used)
        print(100 - free + taken, file=open(notes + "/percent_used", "w"), flush=True)
    return taken
taken = account(lambda free: %s)
atexit.register(account, lambda free: -taken)
cost *= 40 / taken
"""


@pytest.mark.usefixtures("gpu")
@pytest.mark.parametrize(
    "taken, at_once, driver, said",
    [
        ("40", 2, "servers", ""),
        ("92", None, "server", "no room for a second server"),
        ("free * 4 // 10", 2, "server", "the first ones would get more"),
    ],
)
def test_neither_side_gains_by_starting_first(project, commit, taken, at_once, driver, said):
    commit({"other": ""}, {"quirk": TAKES_MEMORY % taken}, at_once=at_once)
    run = project.gate()
    assert (run.code, drivers(run)) == (0, {driver}) and said in run.text, run.text
    samples = run.metric("b/users=1/latency:value")["samples"]
    assert len(set(samples["base"] + samples["head"])) == 1


def test_copies_that_collide_go_on_one_at_a_time(project, commit):
    lock = "import fcntl; fcntl.flock(held := os.open(notes, 0), fcntl.LOCK_EX | fcntl.LOCK_NB)"
    commit({"other": ""}, {"quirk": lock}, at_once=2)
    run = project.gate()
    assert (run.code, drivers(run)) == (0, {"server"}) and "collided" in run.text, run.text


@pytest.mark.parametrize(
    "head, said",
    [
        ({"quirk": "sys.exit('no ' + 'weights')"}, ["ended before it was ready", "no weights"]),
        ({"quirk": "port += 1; print('at', 'home')"}, ["kept failing, with the port", "at home"]),
        (
            {"on-request": "seen = globals().get('seen', 0) + bool(size); assert seen < 4, 6 * 7"},
            ["ended while its client ran", "AssertionError: 42"],
        ),
    ],
)
def test_a_server_that_fails_is_an_error_with_the_end_of_its_log(project, commit, head, said):
    commit(head, service={"timeout": "8s"}, matrix={"users": [1]}, at_once=2)
    run = project.gate()
    assert run.code == 2 and all(part in run.text for part in ["on head", *said]), run.text


def test_a_client_that_fails_ends_only_its_own_row(project, commit):
    commit({"cost": "150"}, run="[ $users = 1 ] && ./ask $port 1", at_once=28)
    run = project.gate()
    assert run.metric("b/users=1/latency:value")["verdict"] == "regression"
    assert "b/users=8: on base" in run.text and "loaded in 100.0 s" in run.text


def test_a_port_of_the_users_own_is_left_alone(project, commit):
    service = {"start": "trap 'rm up' EXIT; touch up; sleep 60", "ready": "test -e up"}
    run = """echo '[{"name": "port", "value": '$port', "unit": "ms"}]'"""
    commit({"other": ""}, service=service, run=run, env={"port": "4000"}, at_once=None)
    assert project.gate().metric("b/users=1/port:value")["head"] == 4


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGKILL])
def test_no_server_outlives_the_gate(project, commit, tmp_path, sent):
    hang = "[ $(wc -l < $NOTES/starts) = 2 ] || [ $(wc -l < $NOTES/starts) = 1 ] || "
    commit({"other": ""}, before=hang + "{ touch $NOTES/turn; sleep 600; }", at_once=4)
    with project.start("run") as gate:
        while not (tmp_path / "turn").exists():
            assert gate.poll() is None
            time.sleep(0.02)
        gate.send_signal(sent)
        gate.communicate()
    assert len(starts(tmp_path)) == 2 + 4
    for _ in range(1000):
        if any(Path("/proc", pid).exists() for pid, _, _ in starts(tmp_path)):
            time.sleep(0.02)
