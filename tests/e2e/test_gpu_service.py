"""`gpu: true` with `service:`, where the server replays recorded traces."""

import json

import pytest
from test_gpu import TRACES, gpu, prefix  # noqa: F401

# Each request, which comes through a named pipe, is a trace to record as if it had run just now.
SERVER = """
replay() {
    local shift=
    while read -r tag start end rest; do
        [ "$tag" = W ] || { echo $tag $start $end $rest; continue; }
        : "${shift:=$(($(date +%s%N) - start))}"
        echo W $((start + shift)) $((end + shift)) $rest
    done < "$TRACES/$1/process-1" > "$NOISEGATE_TRACE/process-$((++requests))"
    sleep 0.02
}
replay $LOADING
mkfifo pipe.new; exec 3<> pipe.new; mv pipe.new pipe
trap 'rm pipe; replay $LOADING; exit' TERM
while read -r request <&3; do replay ${!request}; touch done; done
"""
REQUEST = "echo %s > pipe; until rm done 2>/dev/null; do sleep 0.01; done"
BENCHMARK = {
    "name": "b",
    "gpu": True,
    "gate": ["b/scale:kernel_time"],
    "env": {"TRACES": str(TRACES)},
    "service": {"start": "bash server.sh", "ready": "test -p pipe", "warmup": REQUEST % "LOADING"},
    "run": REQUEST % "SERVING",
}


@pytest.mark.usefixtures("gpu")
def test_only_the_kernels_that_serve_the_client_count(project):
    config = json.dumps({"benchmarks": [BENCHMARK]})
    base = "LOADING=steps-doubled SERVING=steps-base" + SERVER
    project.commit({"noisegate.yml": config, "server.sh": base})
    project.commit({"server.sh": "LOADING=steps-base SERVING=steps-slower" + SERVER})
    served = project.gate().metric("b/scale:kernel_time")

    alone = {"name": "b", "gpu": True, "gate": BENCHMARK["gate"], "run": "sh replay.sh"}
    for name in "steps-base", "steps-slower":
        replay = f'cp "{TRACES / name}"/* "$NOISEGATE_TRACE"'
        project.commit({"noisegate.yml": json.dumps({"benchmarks": [alone]}), "replay.sh": replay})
    expected = project.gate().metric("b/scale:kernel_time")
    assert served["verdict"] == "regression"
    assert (served["base"], served["head"]) == pytest.approx((expected["base"], expected["head"]))
