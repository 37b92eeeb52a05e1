"""Names for the array types that pass between modules."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Frame = NDArray[np.uint8]  # RGB, (H, W, 3)
Mask = NDArray[np.bool_]  # (H, W)
Shape = tuple[int, ...]  # an image's shape: height and width come first


def structured(columns: Mapping[str, Array]) -> Array:
    """Join columns of one length into an array of records."""
    table = np.empty(len(next(iter(columns.values()))), [(name, values.dtype) for name, values in columns.items()])
    for name, values in columns.items():
        table[name] = values
    return table
