"""Keeping freed memory at hand."""

import numpy as np

LARGEST_KEPT = 31 << 20  # bytes: glibc's limit is 32 MiB


def keep_freed_blocks() -> None:
    """Once glibc has freed a large block, it reuses smaller ones instead of mapping and faulting each in anew."""
    np.empty(LARGEST_KEPT, np.uint8)
