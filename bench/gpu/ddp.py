"""A small DDP step, for gating a job of several ranks.

    noisegate compare --gpu --range step \
        'torchrun --nproc-per-node 2 bench/gpu/ddp.py' \
        'torchrun --nproc-per-node 2 bench/gpu/ddp.py --rank 1 --rows 1.2'

That should fail and name rank 1, and `--rows 0.5` should pass. NCCL refuses two ranks on one card,
so they then use Gloo, whose waiting is on the host.
"""

import argparse
import os

import torch
import torch.distributed as distributed
from torch.nn.parallel import DistributedDataParallel

WIDTH, ROWS, LAYERS = 512, 65536, 4
WARM_UPS, STEPS = 3, 10


def train(device: torch.device, rows: int) -> None:
    torch.manual_seed(0)
    layers = [torch.nn.Linear(WIDTH, WIDTH) for _ in range(LAYERS)]
    model = DistributedDataParallel(torch.nn.Sequential(*layers).to(device))
    optimizer = torch.optim.SGD(model.parameters(), lr=1e-3)
    batch = torch.randn(rows, WIDTH, device=device)
    for name in ["warm-up"] * WARM_UPS + ["step"] * STEPS:
        with torch.cuda.nvtx.range(name):
            optimizer.zero_grad()
            model(batch).square().mean().backward()
            optimizer.step()
    torch.cuda.synchronize()


def main() -> None:
    parser = argparse.ArgumentParser(description="A small DDP step; start it with torchrun.")
    parser.add_argument("--rank", type=int, default=0, help="the rank that --rows applies to")
    parser.add_argument("--rows", type=float, default=1, help="its batch, as a multiple")
    arguments = parser.parse_args()

    rank, cards = int(os.environ["LOCAL_RANK"]), torch.cuda.device_count()
    device = torch.device("cuda", rank % cards)
    torch.cuda.set_device(device)
    enough = cards >= int(os.environ["LOCAL_WORLD_SIZE"])
    distributed.init_process_group("nccl" if enough else "gloo")
    train(device, int(ROWS * (arguments.rows if rank == arguments.rank else 1)))
    distributed.destroy_process_group()


if __name__ == "__main__":
    main()
