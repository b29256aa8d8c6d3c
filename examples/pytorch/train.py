"""Training steps of a transformer's feed-forward block. The range leaves out the warm-up."""

import torch
from torch import nn

WIDTH = 2048
HIDDEN = 8192
TOKENS = 4096

torch.manual_seed(0)
block = nn.Sequential(
    nn.RMSNorm(WIDTH, device="cuda"),
    nn.Linear(WIDTH, HIDDEN, bias=False, device="cuda"),
    nn.GELU(),
    nn.Linear(HIDDEN, WIDTH, bias=False, device="cuda"),
)
tokens = torch.randn(TOKENS, WIDTH, device="cuda")


def step() -> None:
    block.zero_grad()
    block(tokens).square().mean().backward()


for _ in range(3):
    step()
for _ in range(20):
    with torch.cuda.nvtx.range("step"):
        step()
torch.cuda.synchronize()
