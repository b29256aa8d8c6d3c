"""Over 200 of PyTorch's kernels in each step: a script for bench/gpu_programs.py. The samples of
its gates are in tests/fixtures/noise/gpu-kernels.txt."""

import torch
import torch.nn.functional as functional

UNARY = """abs neg sign sin cos tan sinh cosh tanh asin acos atan asinh atanh exp expm1 log log2
    log10 log1p sqrt rsqrt reciprocal sigmoid erf ceil floor round trunc frac relu sum mean std
    amax amin argmax prod""".split()
ACTIVATIONS = "gelu silu mish elu softplus hardswish hardsigmoid leaky_relu".split()
BINARY = "add mul div maximum minimum atan2 hypot fmod remainder pow lt eq".split()

torch.manual_seed(0)
types = torch.float16, torch.bfloat16, torch.float32, torch.float64
inputs = [torch.rand(4096, 2048, device="cuda").to(dtype) for dtype in types]


def step() -> None:
    for data in inputs:
        for name in UNARY:
            getattr(torch, name)(data)
        for name in ACTIVATIONS:
            getattr(functional, name)(data)
        for name in BINARY:
            getattr(torch, name)(data, data)
        data.softmax(-1)
        data.cumsum(-1)
        data @ data[:2048]


step()
for _ in range(10):
    with torch.cuda.nvtx.range("step"):
        step()
torch.cuda.synchronize()
