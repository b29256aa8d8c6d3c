"""Divides each row by its root mean square."""

# A Triton kernel's arguments and decorators have no Python types.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators

import torch
import triton
import triton.language as tl


@triton.jit
def rms_norm_kernel(source, target, columns, BLOCK: tl.constexpr):
    at = tl.program_id(0) * columns + tl.arange(0, BLOCK)
    inside = tl.arange(0, BLOCK) < columns
    x = tl.load(source + at, mask=inside, other=0.0).to(tl.float32)
    mean_square = tl.sum(x * x, axis=0) / columns
    tl.store(target + at, x * tl.rsqrt(mean_square + 1e-6), mask=inside)


def rms_norm(x: torch.Tensor) -> torch.Tensor:
    rows, columns = x.shape
    y = torch.empty_like(x)
    rms_norm_kernel[(rows,)](x, y, columns, BLOCK=triton.next_power_of_2(columns))
    return y
