"""Finding every problem in a dataset at once."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

from figtrack.core.arrays import Shape
from figtrack.core.errors import InputError
from figtrack.core.images import image_shape, read_frame, size_mismatch
from figtrack.core.masks import read_masks
from figtrack.core.video import ImageFrames
from figtrack.datasets.model import Clip, Dataset, Init


def truth_problems(dataset: Dataset) -> list[str]:
    """What listing the files showed."""
    return [*dataset.unreadable, *(problem for clip in dataset.clips for problem in clip.problems)]


def quick_problems(dataset: Dataset, init: Init) -> list[str]:
    """What can be seen before tracking, from the list of files and each clip's first frame."""
    found = truth_problems(dataset)
    for clip in dataset.clips:
        found += [f"{path} is missing or empty. Restore it." for path in _files(clip) if not _has_content(path)]
        if _has_content(clip.frames.files[0]):
            found += _failure(partial(_check_start, clip, init))
    return found


def all_problems(dataset: Dataset) -> list[str]:
    """The quick problems, and those that only decoding every file shows."""
    with ThreadPoolExecutor() as threads:
        decoded = threads.map(_failure, (check for clip in dataset.clips for check in _file_checks(clip)))
        return list(dict.fromkeys([*quick_problems(dataset, "box"), *(text for found in decoded for text in found)]))


def _files(clip: Clip) -> list[Path]:
    return [*clip.frames.files, *clip.masks.values()]


def _has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def _failure(check: Callable[[], object]) -> list[str]:
    try:
        check()
    except InputError as error:
        return [str(error)]
    return []


def _check_start(clip: Clip, init: Init) -> None:
    if 0 in clip.masks:
        _check_size(clip.masks[0], image_shape(clip.masks[0]), clip)
    for prompt in clip.prompts(init):
        if prompt.box is None or prompt.box.clipped(clip.frames.shape) is None:
            raise InputError(f"{clip.name}: the first region lies outside {clip.frames.files[0]}. Correct the truth.")


def _check_size(path: Path, shape: Shape, clip: Clip) -> None:
    if not _failure(lambda: clip.frames.shape) and shape[:2] != clip.frames.shape:
        raise size_mismatch(path, shape, clip.frames.shape, "the first frame")


def _file_checks(clip: Clip) -> Iterator[Callable[[], object]]:
    def check_frame(path: Path) -> None:
        _check_size(path, read_frame(path).shape, clip)

    def check_mask(path: Path) -> None:
        _check_size(path, read_masks(path, clip.objects)[0].shape, clip)

    if isinstance(clip.frames, ImageFrames):
        yield from (partial(check_frame, path) for path in clip.frames.files if _has_content(path))
    else:
        yield lambda: deque(clip.frames, maxlen=0)
    yield from (partial(check_mask, path) for path in clip.masks.values() if _has_content(path))
