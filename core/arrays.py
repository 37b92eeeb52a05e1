"""Names for the array types that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Frame = NDArray[np.uint8]  # RGB, (H, W, 3)
Mask = NDArray[np.bool_]  # (H, W)
Shape = tuple[int, ...]  # an image's shape: height and width come first
