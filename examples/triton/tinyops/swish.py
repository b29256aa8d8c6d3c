"""Multiplies each element by its sigmoid."""

# A Triton kernel's arguments and decorators have no Python types.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators

import torch
import triton
import triton.language as tl


@triton.jit
def swish_kernel(source, target, count, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    x = tl.load(source + at, mask=at < count).to(tl.float32)
    tl.store(target + at, x * tl.sigmoid(x), mask=at < count)


def swish(x: torch.Tensor) -> torch.Tensor:
    y = torch.empty_like(x)
    swish_kernel[(triton.cdiv(x.numel(), 1024),)](x, y, x.numel(), BLOCK=1024)
    return y
