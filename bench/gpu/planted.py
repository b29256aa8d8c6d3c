"""Triton and PyTorch kernels that get slower in a known way when the file `planted` holds 1."""

# A Triton kernel's arguments and decorators have no Python types.
# mypy: allow-untyped-defs, allow-incomplete-defs, allow-untyped-decorators

from pathlib import Path

import torch
import triton
import triton.language as tl

PLANTED = Path("planted").read_text().strip() == "1"
SIDE = 2048


@triton.jit
def triton_dot(a, b, c, SIDE: tl.constexpr, PRECISION: tl.constexpr):
    rows = (tl.program_id(0) * 64 + tl.arange(0, 64))[:, None] * SIDE
    columns = (tl.program_id(1) * 64 + tl.arange(0, 64))[None, :]
    total = tl.zeros((64, 64), tl.float32)
    for start in range(0, SIDE, 32):
        inner = start + tl.arange(0, 32)
        left = tl.load(a + rows + inner[None, :])
        right = tl.load(b + inner[:, None] * SIDE + columns)
        total = tl.dot(left, right, total, input_precision=PRECISION)
    tl.store(c + rows + columns, total)


@triton.jit
def triton_strided(source, target, STRIDE: tl.constexpr):
    at = tl.program_id(0) * 1024 + tl.arange(0, 1024)
    tl.store(target + at, tl.load(source + at * STRIDE))


@triton.jit
def triton_spills(source, target):
    at = tl.program_id(0) * 32768 + tl.arange(0, 32768)
    x = tl.exp(tl.load(source + at))
    tl.store(target + at, x / tl.sum(x))


a, b, c = (torch.empty(SIDE, SIDE, device="cuda") for _ in range(3))
source, target = (torch.empty(1 << 26, device="cuda") for _ in range(2))
torch.backends.cuda.matmul.allow_tf32 = not PLANTED
for _ in range(5):
    triton_dot[(SIDE // 64, SIDE // 64)](a, b, c, SIDE, "ieee" if PLANTED else "tf32")
    triton_strided[(1 << 13,)](source, target, 8 if PLANTED else 1)
    triton_spills[(1 << 11,)](source, target, num_warps=2 if PLANTED else 16)
    torch.mm(a, b, out=c)
torch.cuda.synchronize()
