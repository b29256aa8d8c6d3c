"""Whole gates on GPU programs that know nothing of noisegate, with default settings and cold
compile caches: `gpu_programs.py TRIAL:SCRIPT...`. A script uses JAX, or uses PyTorch and marks each
step with `torch.cuda.nvtx.range("step")`. The trials are:

    comment   a comment is added, which must pass
    kernel    each step also runs one large kernel, which head gives 3% more to do
    stall     head's host waits for 5% of a step in each; it follows another trial of that script

With RESULTS set to a folder, each gate's result file is kept there, with its timed log."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any

from common import NOISEGATE, commit, metric, scratch
from gpu import summary

ELEMENTS = 1 << 27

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
    action = "torch.lgamma(planted_input, out=planted_output)"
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


def gate(repository: Path, base: str, head: str, file: Path) -> Any:
    benchmark = {"name": "b", "run": "python3 bench.py", "gpu": True}
    benchmark |= {} if "import jax" in base else {"range": "step"}
    config = json.dumps({"benchmarks": [benchmark]})
    commit(repository, {"noisegate.yml": config, "bench.py": base})
    commit(repository, {"bench.py": head})
    command, start = [NOISEGATE, "run", "--json", str(file)], time.perf_counter()
    streams: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, cwd=repository, text=True, **streams) as process:
        log = [f"{time.perf_counter() - start:6.1f} {line}" for line in process.stdout or []]
    file.with_suffix(".log").write_text("".join(log))
    return json.loads(file.read_text())


def main() -> None:
    latest: dict[str, Any] = {}
    with scratch() as home:
        for number, wish in enumerate(sys.argv[1:]):
            trial, path = wish.split(":", 1)
            base, head = sides(trial, Path(path).read_text(), latest.get(path))
            name, start = f"{Path(path).stem}-{trial}-{number}", time.perf_counter()
            file = Path(os.environ.get("RESULTS", home), f"{name}.json").resolve()
            document = latest[path] = gate(home / str(number), base, head, file)
            print(f"{name}, {time.perf_counter() - start:.0f} s: {summary(document)}", flush=True)


if __name__ == "__main__":
    main()
