"""A tracker that speaks TraX. It knows nothing of figtrack, and runs in an environment of its own."""

import numpy as np
import trax
from PIL import Image

REACH = 12  # pixels that the target may move in a frame


def best_place(frame, patch, x, y):
    """Where near (x, y) the frame is most like the patch."""
    left, top = max(x - REACH, 0), max(y - REACH, 0)
    window = frame[top : y + patch.shape[0] + REACH, left : x + patch.shape[1] + REACH]
    places = np.lib.stride_tricks.sliding_window_view(window, patch.shape)
    costs = np.abs(places[..., ::2, ::2] - patch[::2, ::2]).sum(axis=(2, 3))
    down, across = np.unravel_index(costs.argmin(), costs.shape)
    return left + int(across), top + int(down)


with trax.Server([trax.Region.RECTANGLE], [trax.Image.PATH]) as server:
    while (request := server.wait()).type != trax.TraxStatus.QUIT:
        frame = np.asarray(Image.open(request.image["color"].path()).convert("L"), np.int16)
        if request.type == trax.TraxStatus.INITIALIZE:
            x, y, width, height = (max(round(value), 0) for value in request.objects[0][0].bounds())
            patch = frame[y : y + height, x : x + width]
        else:
            x, y = best_place(frame, patch, x, y)
        server.status([(trax.Rectangle.create(x, y, width, height), {})])
