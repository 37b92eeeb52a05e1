"""A sequence of frames, streamed from image files or from a video file."""

import os
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from figtrack.core.arrays import Frame, Shape
from figtrack.core.errors import InputError
from figtrack.core.images import check_size, image_shape, images_in, read_frame, size_mismatch

VIDEO_SUFFIXES = (".mp4", ".avi", ".mov", ".mkv", ".webm", ".m4v", ".mpg", ".mpeg", ".wmv")
TRIMMABLE = (".mp4", ".mov", ".m4v")  # an edit list can hide packets, so only decoding counts the frames
DEFAULT_RATE = 24.0  # frames per second, for a folder of images

os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")  # failures are reported here, in one message
os.environ.setdefault("OPENCV_FFMPEG_READ_ATTEMPTS", "100000")


class Frames(ABC):
    """Iterating decodes one frame at a time. Bad data raises `InputError` when it is reached."""

    @property
    @abstractmethod
    def names(self) -> Sequence[str]:
        """Each frame's stem, under which its mask is saved."""

    @property
    @abstractmethod
    def files(self) -> Sequence[Path]: ...

    @property
    @abstractmethod
    def shape(self) -> Shape:
        """The first frame's height and width."""

    @property
    def rate(self) -> float:
        return DEFAULT_RATE

    @abstractmethod
    def between(self, start: int, stop: int) -> "Frames": ...

    @abstractmethod
    def read(self, indices: Iterable[int]) -> Iterator[Frame]:
        """The frames at these rising positions."""

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Frame]:
        return self.read(range(len(self)))

    def __getitem__(self, index: int) -> Frame:
        return next(self.read([range(len(self))[index]]))


@dataclass(frozen=True)
class ImageFrames(Frames):
    paths: tuple[Path, ...]

    @cached_property
    def names(self) -> Sequence[str]:
        return [path.stem for path in self.paths]

    @property
    def files(self) -> Sequence[Path]:
        return self.paths

    @cached_property
    def shape(self) -> Shape:
        return image_shape(self.paths[0])

    def between(self, start: int, stop: int) -> Frames:
        return ImageFrames(self.paths[start:stop])

    def read(self, indices: Iterable[int]) -> Iterator[Frame]:
        for index in indices:
            frame = read_frame(self.paths[index])
            if frame.shape[:2] != self.shape:
                raise size_mismatch(self.paths[index], frame.shape, self.shape, "the first frame")
            yield frame


@dataclass(frozen=True)
class VideoFrames(Frames):
    path: Path
    span: range
    size: tuple[int, int]
    frame_rate: float
    promised: int  # frames that the file's header announces, if it seems to end early; else 0

    @classmethod
    def open(cls, path: Path) -> "VideoFrames":
        with _capture(path) as capture:
            width, height = (int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
            check_size(path, width, height)
            announced, rate = int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), capture.get(cv2.CAP_PROP_FPS)
            rate = rate if 0 < rate <= 1000 else DEFAULT_RATE
            if path.suffix.lower() in TRIMMABLE:
                count, whole = sum(iter(capture.grab, False)), _has_whole_atoms(path)
            else:  # the header may only estimate the length, so count the packets, which needs no decoding
                capture.set(cv2.CAP_PROP_FORMAT, -1)
                times = [capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 for _ in iter(capture.grab, False)]
                count = len(times)
                reached = max(count, max(times, default=0) * rate + 1)  # by time too: the frame rate may vary
                whole = announced - reached <= 2 + 0.01 * announced
        if count == 0:
            raise InputError(f"{path} holds no frames. Check that it plays, or convert it to MP4.")
        return cls(path, range(count), (height, width), rate, announced if count < announced and not whole else 0)

    @cached_property
    def names(self) -> Sequence[str]:
        return [f"{index:05d}" for index in self.span]

    @property
    def files(self) -> Sequence[Path]:
        return [self.path]

    @property
    def shape(self) -> Shape:
        return self.size

    @property
    def rate(self) -> float:
        return self.frame_rate

    def between(self, start: int, stop: int) -> Frames:
        return VideoFrames(self.path, self.span[start:stop], self.size, self.frame_rate, self.promised)

    def __iter__(self) -> Iterator[Frame]:
        yield from super().__iter__()
        if self.promised:
            raise self._cut_short(self.span.stop)

    def read(self, indices: Iterable[int]) -> Iterator[Frame]:
        with _capture(self.path) as capture:
            decoded = 0
            for index in indices:
                while decoded <= self.span[index]:
                    if not capture.grab():
                        raise self._cut_short(decoded)
                    decoded += 1
                frame = capture.retrieve()[1]
                if frame.shape[:2] != self.size:
                    raise size_mismatch(f"Frame {decoded - 1} of {self.path}", frame.shape, self.size, "the first")
                yield np.asarray(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB), np.uint8)

    def _cut_short(self, count: int) -> InputError:
        total = self.promised or self.span.stop
        return InputError(f"{self.path} is cut short: it ends after {count} of {total} frames. Copy it again.")


def _has_whole_atoms(path: Path) -> bool:
    """Whether an MP4's top-level parts end inside the file. Frame counts cannot tell a trimmed one from a cut one."""
    end, position = path.stat().st_size, 0
    with path.open("rb") as file:
        while position + 8 <= end:
            file.seek(position)
            header = file.read(16)
            size = int.from_bytes(header[:4])
            position += max(int.from_bytes(header[8:]) if size == 1 else size or end - position, 8)
    return position <= end


@contextmanager
def _capture(path: Path) -> Iterator[cv2.VideoCapture]:
    level = cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    capture = cv2.VideoCapture(str(path.resolve()), cv2.CAP_FFMPEG)  # absolute, so never taken for a URL
    cv2.utils.logging.setLogLevel(level)
    try:
        if not capture.isOpened():
            raise InputError(f"{path} is not a video, or is cut short or corrupt. Check that it plays.")
        yield capture
    finally:
        capture.release()


def open_frames(path: Path) -> Frames:
    """A video file, or a folder of images."""
    if not path.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    if not path.is_dir():
        return VideoFrames.open(path)
    frames = ImageFrames(tuple(images_in(path)))
    if not frames.paths:
        raise InputError(f"{path} holds no images. Give a video file or a folder of frames.")
    seen: dict[str, Path] = {}
    for image in frames.paths:
        if seen.setdefault(image.stem, image) != image:
            raise InputError(f"{seen[image.stem]} and {image.name} are both frame {image.stem!r}. Remove one.")
    return frames
