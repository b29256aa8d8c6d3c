"""An autotuned Triton kernel under do_bench, whose call is one case."""

# A Triton kernel's arguments and decorators have no Python types.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators

import torch
import triton
import triton.language as tl

COUNT = 1 << 22
ROUNDS = 1024


@triton.autotune([triton.Config({"BLOCK": block}) for block in (32, 64, 1024)], key=["count"])
@triton.jit
def iterate(source, target, count, ROUNDS: tl.constexpr, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(source + at, mask=at < count)
    for _ in range(ROUNDS):
        x = x * 0.5 + 1.0
    tl.store(target + at, x, mask=at < count)


source = torch.rand(COUNT, device="cuda")
target = torch.empty_like(source)


def launch() -> None:
    iterate[lambda meta: (triton.cdiv(COUNT, meta["BLOCK"]),)](source, target, COUNT, ROUNDS)


print(f"{triton.testing.do_bench(launch):.4f} ms")
