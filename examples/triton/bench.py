"""Times each operator at three sizes. Each call of do_bench is one case."""

import torch
from tinyops import rms_norm, softmax, swish
from triton.testing import do_bench

for columns in (1024, 2048, 4096):
    x = torch.randn(8192, columns, device="cuda", dtype=torch.float16)
    print("rms_norm", columns, do_bench(lambda: rms_norm(x)), "ms")
    print("softmax", columns, do_bench(lambda: softmax(x)), "ms")
    print("swish", columns, do_bench(lambda: swish(x)), "ms")
