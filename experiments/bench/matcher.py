"""The tracker that the benchmark gives to both toolkits. As a script it speaks TraX, without figtrack."""

from typing import Any

import cv2

REACH = 16  # pixels that the target may move in a frame


class Matcher:
    """Looks for the first frame's patch near its last place."""

    def __init__(self, frame: Any, box: Any) -> None:
        self._x, self._y, self._width, self._height = (max(round(value), 0) for value in box)
        self._patch = frame[self._y : self._y + self._height, self._x : self._x + self._width, 1].copy()

    @property
    def box(self) -> tuple[int, int, int, int]:
        return self._x, self._y, self._width, self._height

    def update(self, frame: Any) -> None:
        left, top = max(self._x - REACH, 0), max(self._y - REACH, 0)
        window = frame[top : self._y + self._height + REACH, left : self._x + self._width + REACH, 1]
        across, down = cv2.minMaxLoc(cv2.matchTemplate(window, self._patch, cv2.TM_SQDIFF))[2]
        self._x, self._y = left + across, top + down


def serve() -> None:
    import trax

    with trax.Server([trax.Region.RECTANGLE], [trax.Image.PATH]) as server:
        while (request := server.wait()).type != trax.TraxStatus.QUIT:
            frame = cv2.imread(request.image["color"].path())
            if request.type == trax.TraxStatus.INITIALIZE:
                matcher = Matcher(frame, request.objects[0][0].bounds())
            else:
                matcher.update(frame)
            server.status([(trax.Rectangle.create(*matcher.box), {})])


if __name__ == "__main__":
    serve()
