"""Opens an NVTX range for each line of the project that runs, and has PyTorch open one for each
operator. runner/explain/origins.c reads them, from a run that is not timed."""

from __future__ import annotations

import os
import sys
from types import FrameType
from typing import Any

TREE = os.environ["NOISEGATE_ORIGINS"] + os.sep
paths: dict[str, str] = {}  # of each file that ran; "" unless it is the project's
ranges: dict[FrameType, int] = {}
nvtx: Any = None  # PyTorch's, once it has started CUDA


def begin() -> None:
    """Starting CUDA ourselves would break a program that goes on to fork, or to choose its GPU."""
    global nvtx
    torch: Any = sys.modules.get("torch")
    if hasattr(getattr(torch, "cuda", None), "is_initialized") and torch.cuda.is_initialized():
        nvtx = torch.cuda.nvtx
        torch.autograd.profiler.emit_nvtx().__enter__()


def on_line(frame: FrameType, event: str, _: object) -> Any:
    """These ranges belong to the process, so they also cover the backward pass's threads."""
    if not nvtx:
        begin()
    if frame in ranges and event != "exception":
        nvtx.range_end(ranges.pop(frame))
    if nvtx and event in ("call", "line"):
        place = f"{paths[frame.f_code.co_filename]}:{frame.f_lineno}"
        ranges[frame] = nvtx.range_start(f"noisegate at {place}")
    return on_line


def on_call(frame: FrameType, event: str, argument: object) -> Any:
    name = frame.f_code.co_filename
    if name not in paths:
        path = os.path.abspath(name)
        own = path.startswith(TREE) and "-packages" + os.sep not in path and os.path.isfile(path)
        paths[name] = path if own else ""
    return on_line(frame, event, argument) if paths[name] else None


sys.settrace(on_call)
