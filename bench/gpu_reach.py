"""Gates three changes that passing untouched cases could miss: a helper in another file, a constant
that is passed as an argument, and other input data. Each costs a tenth. It needs a GPU, PyTorch and
Triton. Two more cases, which nothing changes, are timed by the other harnesses."""

import json
import os
import time
from pathlib import Path

from common import commit, result, scratch
from gpu import summary

HELPER = """\
import triton, triton.language as tl
@triton.jit
def mix(x):
    for _ in range(%d):
        x = tl.sin(x)
    return x
"""

KERNELS = """\
import torch, triton, triton.language as tl
from helper import mix

@triton.jit
def mixed(X):
    at = X + tl.program_id(0) * 256 + tl.arange(0, 256)
    tl.store(at, mix(tl.load(at)))

@triton.jit(do_not_specialize=["steps"])
def repeated(X, Counts, steps):
    at = X + tl.program_id(0) * 256 + tl.arange(0, 256)
    x = tl.load(at)
    for _ in range(steps + tl.load(Counts + tl.program_id(0))):
        x = tl.cos(x)
    tl.store(at, x)
"""

SCRIPT = """\
import torch, triton.testing
from torch.utils.benchmark import Timer
import data, kernels, settings

x = torch.rand(4096 * 256, device="cuda")
none, counts, steps = data.counts() * 0, data.counts(), settings.STEPS
def helper(): kernels.mixed[(4096,)](x)
def constant(): kernels.repeated[(4096,)](x, none, steps)
def inputs(): kernels.repeated[(4096,)](x, counts, 0)
def graph(): kernels.repeated[(4096,)](x, none, 300)

print(triton.testing.do_bench(helper))
print(triton.testing.do_bench(constant))
print(triton.testing.do_bench(inputs))
print(triton.testing.do_bench_cudagraph(graph))
print(Timer("graph()", globals=globals(), label="timer").blocked_autorange().median)
"""

DATA = "import torch\ndef counts(): return torch.full([4096], %d, device='cuda')\n"


def files(steps: int) -> dict[str, str]:
    return {"helper.py": HELPER % steps, "settings.py": f"STEPS = {steps}", "data.py": DATA % steps}


def main() -> None:
    config = json.dumps({"benchmarks": [{"name": "b", "run": "python3 bench.py", "gpu": True}]})
    with scratch() as home:
        fixed = {"noisegate.yml": config, "kernels.py": KERNELS, "bench.py": SCRIPT}
        commit(home / "library", fixed | files(200))
        commit(home / "library", files(220))
        began = time.perf_counter()
        document = result(["run"], home / "library")
        print(f"{time.perf_counter() - began:.0f} s: {summary(document)}")
        Path(os.environ.get("RESULTS", home), "reach.json").write_text(json.dumps(document))


if __name__ == "__main__":
    main()
