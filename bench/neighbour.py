"""A bursty neighbour: one hog of CPU and memory for each core, starting and stopping at random."""

import multiprocessing
import os
import random
import time
from collections.abc import Iterator
from contextlib import contextmanager


def hog(seed: int) -> None:
    generator = random.Random(seed)
    block = bytearray(32 << 20)
    while True:
        time.sleep(generator.expovariate(1 / 0.5))
        until = time.monotonic() + generator.expovariate(1 / 0.3)
        while time.monotonic() < until:
            block.reverse()


@contextmanager
def neighbour(present: bool) -> Iterator[None]:
    cores = range((os.cpu_count() or 1) if present else 0)
    hogs = [multiprocessing.Process(target=hog, args=(seed,), daemon=True) for seed in cores]
    for process in hogs:
        process.start()
    try:
        yield
    finally:
        for process in hogs:
            process.terminate()
