"""Three Triton operators on contiguous matrices."""

from .rms_norm import rms_norm
from .softmax import softmax
from .swish import swish

__all__ = ["rms_norm", "softmax", "swish"]
