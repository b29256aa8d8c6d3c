"""Whole gates on GPU programs that know nothing of noisegate, with default settings and cold
compile caches: `gpu_programs.py TRIAL:SCRIPT...`. A script uses JAX, or uses PyTorch and marks each
step with `torch.cuda.nvtx.range("step")`. The trials are:

    comment   a comment is added, which must pass
    kernel    each step also runs one large kernel, which head gives 3% more to do
    stall     head's host waits for 5% of a step in each; it follows another trial of that script

Each gate's time is split into stages by its progress line. With RESULTS set to a folder, its result
file is kept there, with its timed log."""

import contextlib
import json
import os
import pty
import subprocess
import sys
import termios
import time
from pathlib import Path
from typing import Any

from common import NOISEGATE, commit, metric, scratch
from gpu import summary

ELEMENTS = 1 << 27

# In a PyTorch step. One launch is just 1% of Llama's GPU time, and a smaller kernel is not gated.
LAUNCHES = 8

# What the progress line says during each stage. Any other time is "the rest".
STAGES = {
    "warm-ups": ": warming up",
    "loading": "processes are starting",
    "turns and exits": "processes are taking turns",
    "explaining": "reading the counters",
}

Log = list[tuple[float, str]]

IN_EACH_STEP = """\
import contextlib, time, torch
{setup}
unplanted = torch.cuda.nvtx.range
@contextlib.contextmanager
def planted(name):
    with unplanted(name):
        {action}
        yield
torch.cuda.nvtx.range = planted
"""

IN_EACH_JIT_CALL = """\
import jax
planted_input = jax.numpy.full({elements}, 1.5, "float16")
planted_kernel, unplanted = jax.jit(jax.lax.lgamma), jax.jit
def planted(function):
    compiled = unplanted(function)
    return lambda *arguments: (planted_kernel(planted_input), compiled(*arguments))[1]
jax.jit = planted
"""


def with_kernel(script: str, elements: int) -> str:
    if "import jax" in script:
        return IN_EACH_JIT_CALL.format(elements=elements // 1024 * 1024) + script
    setup = f"planted_input = torch.full([{elements}], 1.5, device='cuda').half(); "
    setup += "planted_output = planted_input.lgamma()"
    action = f"for _ in range({LAUNCHES}): torch.lgamma(planted_input, out=planted_output)"
    return IN_EACH_STEP.format(setup=setup, action=action) + script


def with_stall(script: str, seconds: float) -> str:
    setup = "def stall(until):\n    while time.perf_counter() < until: pass"
    action = f"stall(time.perf_counter() + {seconds})"
    return IN_EACH_STEP.format(setup=setup, action=action) + script


def sides(trial: str, script: str, earlier: Any) -> tuple[str, str]:
    if trial == "comment":
        return script, script + "# a comment\n"
    if trial == "kernel":
        return with_kernel(script, ELEMENTS), with_kernel(script, ELEMENTS * 103 // 100)
    step = metric(earlier, "b/step:range_time")["base"]
    return with_stall(script, 0), with_stall(script, 0.05 * step)


def timed_log(command: list[str], cwd: Path, file: Path) -> Log:
    """Each line with the time at which it was printed, on a terminal so that progress shows. The
    file gets them at once, so a gate that is stopped leaves its log."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 200))
    log, start = [(0.0, "")], time.perf_counter()
    process = subprocess.Popen(command, cwd=cwd, stdout=theirs, stderr=theirs)
    with process, file.open("w", buffering=1) as kept:
        os.close(theirs)
        with contextlib.suppress(OSError):  # which is how a terminal ends
            while text := os.read(ours, 1 << 16).decode(errors="replace"):
                for line in filter(None, text.splitlines()):
                    log.append((time.perf_counter() - start, line))
                    print(f"{log[-1][0]:6.1f} {line}", file=kept)
    os.close(ours)
    return log + [(time.perf_counter() - start, "")]


def stages(log: Log) -> str:
    seconds = dict.fromkeys([*STAGES, "the rest"], 0.0)
    for (start, line), (end, _) in zip(log, log[1:]):
        stage = next((name for name, sign in STAGES.items() if sign in line), "the rest")
        seconds[stage] += end - start
    return f"{log[-1][0]:.0f} s (" + ", ".join(f"{k} {v:.1f}" for k, v in seconds.items()) + ")"


def gate(repository: Path, base: str, head: str, file: Path) -> Any:
    benchmark = {"name": "b", "run": "python3 bench.py", "gpu": True}
    benchmark |= {} if "import jax" in base else {"range": "step"}
    config = json.dumps({"benchmarks": [benchmark]})
    commit(repository, {"noisegate.yml": config, "bench.py": base})
    commit(repository, {"bench.py": head})
    log = timed_log([NOISEGATE, "run", "--json", str(file)], repository, file.with_suffix(".log"))
    document = json.loads(file.read_text())
    print(f"{file.stem}, {stages(log)}: {summary(document)}", flush=True)
    return document


def main() -> None:
    latest: dict[str, Any] = {}
    with scratch() as home:
        for number, wish in enumerate(sys.argv[1:]):
            trial, path = wish.split(":", 1)
            base, head = sides(trial, Path(path).read_text(), latest.get(path))
            name = f"{Path(path).stem}-{trial}-{number}.json"
            file = Path(os.environ.get("RESULTS", home), name).resolve()
            latest[path] = gate(home / str(number), base, head, file)


if __name__ == "__main__":
    main()
