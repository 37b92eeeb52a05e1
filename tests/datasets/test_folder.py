"""The user's own sequences, as people lay them out."""

import numpy as np
import pytest
from PIL import Image

from figtrack import InputError, load_dataset
from figtrack.datasets.check import quick_problems
from support import clip_of, figtrack, moving_square, picture, save, save_palette, square, video_of, write

FRAMES = [picture(square(4 + 2 * index)) for index in range(3)]
BOXES = "5,11,16,16\n7,11,16,16\n9,11,16,16\n"
MOVING = {0: 4, 1: 6, 2: 8}


def lefts(root):
    return {t.name: {index: truth.box.x for index, truth in t.truth.items()} for t in load_dataset("folder", root)}


@pytest.mark.parametrize(("frames", "truth"), [("JPEGImages", "Annotations"), ("JPEGImages/480p", "Annotations/480p")])
def test_masks_in_a_tree_of_their_own(frames, truth, tmp_path):
    for name in "ab":
        moving_square(tmp_path / frames / name, tmp_path / truth / name, length=3)
    assert lefts(tmp_path) == {"a": MOVING, "b": MOVING}


def test_videos_and_box_files_in_two_trees(tmp_path):
    for name in "ab":
        video_of(tmp_path / f"videos/{name}.mkv", FRAMES)
        write(tmp_path / f"anno/{name}.txt", BOXES)
    assert lefts(tmp_path) == {"a": MOVING, "b": MOVING}
    write(tmp_path / "anno/c.txt", BOXES)
    with pytest.raises(InputError, match="videos/c has no frames"):
        lefts(tmp_path)


def test_whatever_looks_like_a_sequence_is_taken_or_named(tmp_path):
    video_of(tmp_path / "camera/cam.MTS", FRAMES, "mpeg2video", sound_seconds=1)
    video_of(tmp_path / "group/odd/clip.dat", FRAMES, format="matroska")
    video_of(tmp_path / "beside.mkv", FRAMES)
    video_of(tmp_path / "stray.mkv", FRAMES)
    for path in ("camera/groundtruth.txt", "group/odd/gt.txt", "beside.txt"):
        write(tmp_path / path, BOXES)
    assert lefts(tmp_path) == dict.fromkeys(["beside", "camera", "group/odd"], MOVING)
    assert "stray.mkv is left out" in load_dataset("folder", tmp_path).left_out[0]
    write(tmp_path / "broken/groundtruth.txt", BOXES)
    write(tmp_path / "broken/clip.r3d", "no video")
    with pytest.raises(InputError, match="broken has no frames"):
        lefts(tmp_path)


def test_masks_with_an_ending_after_their_frames_name(tmp_path):
    for index, frame in enumerate(FRAMES):
        save(tmp_path / f"a/frames/{index:05d}.png", frame)
        save(tmp_path / f"a/masks/{index:05d}_object0.png", square(4 + 2 * index))
    assert lefts(tmp_path) == {"a": MOVING}
    save(tmp_path / "a/masks/00001_object1.png", square(30))
    assert lefts(tmp_path) == {"a/object0": MOVING, "a/object1": {0: 30}}


@pytest.mark.parametrize("turn", [3, 6])
def test_tagged_frames_need_masks_that_say_which_way_they_lie(turn, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = turn
    save(tmp_path / "a/frames/0.jpg", FRAMES[0], exif=exif, quality=98, subsampling=0)
    save(tmp_path / "a/masks/0.png", square(4), exif=exif)
    [target] = dataset = load_dataset("folder", tmp_path)
    assert np.array_equal(target.truth[0].mask, target.frames[0][..., 0] > 128)
    assert quick_problems(dataset, "box") == []
    save(tmp_path / "a/masks/0.png", square(4))
    assert "EXIF orientation" in quick_problems(load_dataset("folder", tmp_path), "box")[0]


def test_the_check_says_what_it_understood(tmp_path):
    one, both = square(4) * 1, square(4) + 2 * square(30)
    clip_of(tmp_path / "clips/late", [one, both, both], save_palette)
    clip_of(tmp_path / "clips/ink", [~square(4)] * 2)
    video_of(tmp_path / "clips/ball/clip.mkv", FRAMES)
    write(tmp_path / "clips/ball/boxes.csv", "frame,xmin,ymin,xmax,ymax\n1,7,11,23,27\n2,9,11,25,27")
    printed = figtrack("data", "check", "folder", "--root", "clips").stdout
    for understood in (
        "corners in boxes.csv, by frame",
        "target ball starts at frame 00001; 2 annotated frames",
        "white is the ground, black is the target",
        "index 2 (#008000) is object 2",
        "target late/2 starts at frame 00001",
    ):
        assert understood in printed
