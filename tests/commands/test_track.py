import json
import struct

import cv2
import numpy as np
import pytest
from PIL import Image

from figtrack.datasets.synthetic import Scene
from figtrack.metrics.overlap import mask_iou
from support import contents, figtrack, moving_square, plugin, save, square, write


@pytest.fixture
def frames(tmp_path):
    moving_square(tmp_path / "frames", tmp_path / "truth")
    return tmp_path / "frames"


def video(path, codec, length):
    scene = Scene(length=length)
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 30, scene.size)
    for frame, _ in scene:
        writer.write(frame[..., ::-1].copy())
    writer.release()
    return scene


def test_a_video_from_a_mask_with_soft_masks(tmp_path):
    scene = video(tmp_path / "my clip.mp4", "mp4v", 8)
    save(tmp_path / "first.png", scene.render(0)[1])
    done = figtrack("track", "my clip.mp4", "--mask", "first.png", "--tracker", "crf", "--soft", "--out", "out")
    assert done.stderr == ""
    mask, soft = (np.array(Image.open(tmp_path / f"out/{kind}/00007.png")) for kind in ("masks", "soft"))
    assert mask_iou(mask > 0, scene.render(7)[1]) > 0.7
    assert np.array_equal(soft > 127, mask > 0)
    assert len(np.unique(soft)) > 2
    assert len((tmp_path / "out/boxes.txt").read_text().splitlines()) == 8
    overlay = cv2.VideoCapture(str(tmp_path / "out/overlay.webm"))
    assert (overlay.get(cv2.CAP_PROP_FRAME_COUNT), overlay.get(cv2.CAP_PROP_FPS)) == (8, 30)


def test_a_box_is_clipped_and_nothing_is_overwritten(frames, tmp_path):
    write(tmp_path / "out/notes.txt", "mine")
    words = ["track", frames, "--box", "-5, 40, 15, 20", "--tracker", "static", "--out", "out"]
    figtrack(*words)
    assert (tmp_path / "out/boxes.txt").read_text() == "1,41,10,8\n" * 5
    before = contents(tmp_path / "out")
    assert "exists already" in figtrack(*words, status=2).stderr
    assert contents(tmp_path / "out") == before


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["frames", "--box", "100,100,5,5"], "covers no part of the 64×48 frame"),
        (["frames", "--box", "1,2,3"], "four numbers"),
        (["frames", "--box", "1,1,5,5", "--mask", "empty.png"], "either --box"),
        (["frames", "--box", "1,1,5,5", "--start", "5"], "count from 0 to 4"),
        (["frames", "--box", "1,1,5,5", "--correct", "9:1:1,1,5,5"], "the tracked frames are 0 to 4"),
        (["frames", "--box", "1,1,5,5", "--correct", "0:1:1,1,5,5"], "marked twice"),
        (["frames", "--box", "1,1,5,5", "--correct", "2,1,1,5,5"], "FRAME:ID:X,Y,W,H"),
        (["frames", "--mask", "empty.png"], "empty.png is empty"),
        (["text.mp4", "--box", "1,1,5,5"], "text.mp4 is not a video"),
        (["absent.mp4", "--box", "1,1,5,5"], "does not exist"),
    ],
)
def test_bad_input(words, message, frames, tmp_path):
    save(tmp_path / "empty.png", square(0, side=0))
    write(tmp_path / "text.mp4", "words")
    assert message in figtrack("track", *words, "--out", "out", status=2).stderr
    assert not (tmp_path / "out").exists()


def test_frames_that_change_size_keep_what_was_tracked(frames, tmp_path):
    save(frames / "00003.png", np.zeros((20, 30), np.uint8))
    done = figtrack("track", frames, "--box", "4,10,16,16", "--tracker", "static", "--out", "out", status=2)
    assert "00003.png is 30×20 but the first frame is 64×48" in done.stderr
    assert len(contents(tmp_path / "out/masks")) == len((tmp_path / "out/boxes.txt").read_text().split()) == 3


@pytest.mark.parametrize(("name", "codec"), [("clip.avi", "MJPG"), ("clip.mkv", "mp4v")])
def test_a_cut_short_video_keeps_what_was_tracked(name, codec, tmp_path):
    video(tmp_path / name, codec, 30)
    data = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) // 2])
    done = figtrack("track", name, "--box", "4,10,16,16", "--tracker", "static", "--out", "out", status=2)
    assert f"{name} is cut short" in done.stderr
    assert 8 < len(contents(tmp_path / "out/masks")) < 22


def test_a_video_trimmed_by_an_edit_list_is_whole(tmp_path):
    video(tmp_path / "clip.mp4", "mp4v", 30)
    data = bytearray((tmp_path / "clip.mp4").read_bytes())
    entry, header = data.rindex(b"elst") + 12, data.rindex(b"mdhd") + 16
    [ticks] = struct.unpack_from(">I", data, header)
    struct.pack_into(">II", data, entry, 500, ticks // 2)  # half a second, from half a second in
    (tmp_path / "clip.mp4").write_bytes(data)
    assert (
        "15 frames" in figtrack("track", "clip.mp4", "--box", "4,4,9,9", "--tracker", "static", "--out", "out").stdout
    )


def test_a_tracker_that_cannot_start_leaves_nothing_in_the_way(frames, tmp_path):
    name = plugin(tmp_path / "mine.py", at_top="Tracker = type('Base', (Tracker,), {'__init__': lambda _: 1 / 0})")
    done = figtrack("track", frames, "--box", "4,10,16,16", "--tracker", name, "--out", "out", status=1)
    assert "ZeroDivisionError" in done.stderr
    assert not (tmp_path / "out").exists()


def saved(path):
    with Image.open(path) as image:
        return np.array(image)


def test_several_boxes_between_two_frames_with_a_correction_and_a_late_target(frames, tmp_path):
    save(tmp_path / "fix.png", square(22, 30, 8))
    words = ["--box", "4,10,16,16", "--box", "40,10,8,8", "--correct", "3:2:fix.png", "--correct", "2:7:50,30,4,4"]
    figtrack("track", frames, *words, "--start", 1, "--end", 3, "--tracker", "static")
    assert sorted(path.name for path in (tmp_path / "tracked/masks").iterdir()) == [
        "00001.png",
        "00002.png",
        "00003.png",
    ]
    assert np.array_equal(saved("tracked/masks/00001.png"), square(4) + 2 * square(40, 10, 8))
    assert np.array_equal(saved("tracked/masks/00003.png"), square(4) + 2 * square(22, 30, 8) + 7 * square(50, 30, 4))
    assert (tmp_path / "tracked/boxes/7.txt").read_text() == "0,0,0,0\n51,31,4,4\n51,31,4,4\n"


def test_a_mask_of_two_colours_backward_with_coco_and_cutouts(frames, tmp_path):
    save(tmp_path / "two.png", np.uint8([[0, 0, 0], [255, 0, 0], [0, 0, 255]])[square(12) + 2 * square(40, 30, 3)])
    figtrack(
        "track", frames, "--mask", "two.png", "--start", 4, "--end", 3, "--tracker", "static", "--coco", "--cutouts"
    )
    cutout = saved("tracked/cutouts/1/00004.png")
    assert np.array_equal(cutout, square(12)[..., None] * np.uint8([220, 40, 30, 255]))
    coco = json.loads((tmp_path / "tracked/coco.json").read_text())
    assert [(one["image_id"], one["track_id"], one["area"]) for one in coco["annotations"]] == [
        *[(4, 1, 256), (4, 2, 9)],
        *[(3, 1, 256), (3, 2, 9)],
    ]
    # As pycocotools 2.0 encodes that square.
    assert coco["annotations"][1]["segmentation"] == {"size": [48, 64], "counts": "nl13]1000bn0"}


def test_a_box_trackers_soft_mask_is_its_box(frames, tmp_path):
    figtrack("track", frames, "--box", "4,10,16,16", "--tracker", "csrt", "--soft")
    assert np.array_equal(saved("tracked/soft/00000.png"), square(4) * 255)


def test_without_a_target_it_saves_a_frame_with_axes_and_says_what_to_type(frames, tmp_path):
    message = figtrack("track", "frames", "--start", 2, status=2).stderr
    [picture] = (tmp_path / "tracked").iterdir()
    assert picture.name in message
    assert saved(picture).shape[1] > 1000
    assert "3 frames" in figtrack(*message.splitlines()[-1].split()[1:], "--tracker", "static").stdout
