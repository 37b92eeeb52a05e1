import av
import numpy as np
import pytest

from figtrack import InputError
from figtrack.core import videofile
from figtrack.core.images import images_in
from figtrack.core.video import open_frames
from support import video_of, write

NOISY = [np.random.default_rng(seed).integers(0, 256, (48, 64, 3), np.uint8) for seed in range(60)]
KINDS = {"mp4": "libx264", "mkv": "libx264", "webm": "libvpx", "avi": "mpeg4", "MTS": "libx264", "mpg": "mpeg1video"}


def test_frames_come_back_exactly(tmp_path):
    frames = open_frames(video_of(tmp_path / "a clip:1.mkv", NOISY[:5], rate=30))
    assert (np.array_equal(list(frames), NOISY[:5]), frames.rate, frames.shape) == (True, 30, (48, 64))


@pytest.mark.parametrize("kind", KINDS)
def test_any_order_gives_the_frames_of_one_pass(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(videofile, "LEAST_JUMP", 3)
    monkeypatch.setattr(videofile, "BACKWARD_BLOCK", 7 * NOISY[0].size)
    frames = open_frames(video_of(tmp_path / f"clip.{kind}", NOISY, KINDS[kind]))
    in_order = np.array(list(frames))
    assert len(in_order) == 60
    assert np.array_equal(list(frames.read(range(59, -1, -1))), in_order[::-1])
    assert np.array_equal(list(frames.between(10, 60).read([0, 17, 18, 49])), in_order[[10, 27, 28, 59]])


def test_sound_that_outlasts_the_picture_is_no_cut(tmp_path):
    assert len(list(open_frames(video_of(tmp_path / "clip.webm", NOISY[:10], "libvpx", sound_seconds=3)))) == 10


@pytest.mark.parametrize("kind", ["mp4", "mkv", "webm", "avi"])
def test_a_file_that_is_cut_short_is_caught(kind, tmp_path):
    options = {"options": {"movflags": "faststart"}} if kind == "mp4" else {}
    path = video_of(tmp_path / f"clip.{kind}", NOISY, KINDS[kind], **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 4 // 5])
    with pytest.raises(InputError, match="cut short"):
        list(open_frames(path))


def test_a_phones_video_is_turned_upright(tmp_path):
    path = video_of(tmp_path / "clip.mp4", NOISY[:2], "libx264")
    stored, data = open_frames(path)[0], bytearray(path.read_bytes())
    matrix = data.index(b"tkhd") + 44  # a quarter turn clockwise
    data[matrix : matrix + 20] = np.array([0, 1 << 16, 0, -(1 << 16), 0], ">i4").tobytes()
    (tmp_path / "turned.mp4").write_bytes(data)
    with av.open(tmp_path / "turned.mp4") as file:
        assert next(file.decode(video=0)).rotation == -90
    assert np.array_equal(open_frames(tmp_path / "turned.mp4")[0], np.rot90(stored, -1))


def test_text_is_no_video(tmp_path):
    with pytest.raises(InputError, match="not a video"):
        open_frames(write(tmp_path / "boxes.txt", "1,2,3,4\n" * 500))


@pytest.mark.parametrize("names", [["0.0", "0.25", "0.5", "1.0", "10.125"], ["1.1", "1.2", "1.9", "1.10", "2.1"]])
def test_frames_with_a_point_in_their_names(names, tmp_path):
    for name in names:
        (tmp_path / f"t{name}.png").touch()
    assert [path.stem[1:] for path in images_in(tmp_path)] == names
