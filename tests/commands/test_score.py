import shutil

import numpy as np
import pytest

from support import contents, davis_tree, figtrack, picture, results, save, save_palette, square, write


@pytest.fixture
def score(tmp_path):
    davis_tree(tmp_path / "davis")
    for name in ("bear", "dog"):
        for index in range(5):
            save(tmp_path / f"theirs/{name}/{index:05d}.png", square(12 + 2 * index))  # IoU 1/3
    words = ["score", "--dataset", "davis", "--root", "davis", "--predictions", "theirs", "--json"]
    return lambda *more, **options: figtrack(*words, *more, **options)


def test_any_encoding_gives_the_same_score_and_the_folder_is_untouched(score, tmp_path):
    for index, mode in enumerate(["RGB", "LA", "1"]):
        save(tmp_path / f"theirs/bear/{index:05d}.png", square(12 + 2 * index), mode)
    save(tmp_path / "theirs/bear/00003.png", square(18).astype(np.uint8))
    save_palette(tmp_path / "theirs/dog/00001.png", square(14))
    save_palette(tmp_path / "davis/Annotations/480p/dog/00002.png", square(8))
    (tmp_path / "theirs/dog/00003.png").unlink()
    save(tmp_path / "theirs/dog/00003.jpg", square(18), quality=80)
    for name in (".DS_Store", "._00001.png", "Thumbs.db"):
        write(tmp_path / "theirs/bear" / name, "junk")
    before = contents(tmp_path / "theirs")
    summary = results(score())["theirs"]["summary"]
    assert (summary["mask_overlap"], summary["j_mean"], summary["fps"]) == pytest.approx((1 / 3, 1 / 3, None))
    assert contents(tmp_path / "theirs") == before
    assert "inside the predictions" in score("--out", "theirs/scores", status=2).stderr


def test_without_first_and_last_frames(score, tmp_path):
    for path in [*tmp_path.glob("theirs/*/00000.png"), *tmp_path.glob("theirs/*/00004.png")]:
        path.unlink()
    summary = results(score())["theirs"]["summary"]
    assert (summary["j_mean"], summary["mask_overlap"], summary["box_auc"]) == pytest.approx((1 / 3, None, None))


def test_all_that_is_missing_is_listed(score, tmp_path):
    shutil.rmtree(tmp_path / "theirs/bear")
    (tmp_path / "theirs/dog/00001.png").unlink()
    (tmp_path / "theirs/dog/00003.png").unlink()
    message = score(status=2).stderr
    assert all(text in message for text in ("bear has no results", "dog/00001.png", "dog/00003.png"))


def test_results_numbered_from_one_are_refused(score, tmp_path):
    (tmp_path / "theirs/dog/00000.png").rename(tmp_path / "theirs/dog/00005.png")
    assert "00005.png is outside the frames" in score(status=2).stderr


def test_another_size_is_named_with_both_sizes(score, tmp_path):
    save(tmp_path / "theirs/dog/00002.png", np.zeros((24, 32), bool))
    message = score(status=2).stderr
    assert all(text in message for text in ("theirs/dog/00002.png is 32×24", "is 64×48"))


def test_scored_results_join_the_report_but_never_replace_a_run(score, tmp_path):
    score("--label", "Rival")
    figtrack("eval", "--dataset", "davis", "--root", "davis", "--trackers", "static")
    assert "Rival is better" not in (page := (tmp_path / "results/runs/davis/box/report.html").read_text())
    assert "static from Rival" in page
    assert "already holds a tracker's run" in score("--label", "static", status=2).stderr


def test_box_files_with_absent_frames(tmp_path):
    for number in range(1, 5):
        save(tmp_path / f"otb/Boy/img/{number:04d}.jpg", picture(square(4)))
    write(tmp_path / "otb/Boy/groundtruth_rect.txt", "1,1,10,10\nNaN,NaN,NaN,NaN\n1,1,10,10\n1,1,10,10\n")
    write(tmp_path / "theirs/boy.txt", "1 1 10 10\r\n30\t30\t5\t5\r\n1, 1, 10, 5\r\n0,0,0,0\r\n")
    words = ["score", "--dataset", "otb", "--root", "otb", "--predictions", "theirs", "--json"]
    summary = results(figtrack(*words))["theirs"]["summary"]
    assert (summary["box_overlap"], summary["precision"], summary["j_mean"]) == pytest.approx((0.25, 2 / 3, None))
    write(tmp_path / "theirs/boy.txt", "1,1,10,10\n")
    assert "1 boxes for 4 frames" in figtrack(*words, status=2).stderr


def test_a_target_that_lacks_a_score_is_not_dropped_from_the_mean(score, tmp_path):
    (tmp_path / "theirs/dog/00000.png").unlink()
    entry = results(score())["theirs"]
    assert (entry["targets"]["bear"]["mask_overlap"], entry["summary"]["mask_overlap"]) == pytest.approx((1 / 3, None))


def test_scores_of_files_that_have_changed_are_not_mixed_in(score, tmp_path):
    score()
    save(tmp_path / "theirs/dog/00002.png", square(8))
    score("--sequences", "bear")
    figtrack("report")
    assert "partial, 1 of 50" in (tmp_path / "results/runs/davis/box/report.html").read_text()


def test_masks_of_another_size_against_true_boxes(tmp_path):
    save(tmp_path / "otb/Boy/img/0001.jpg", picture(square(4)))
    write(tmp_path / "otb/Boy/groundtruth_rect.txt", "1,1,10,10")
    save(tmp_path / "theirs/Boy/0001.png", np.ones((24, 32), bool))
    assert (
        "is 32×24" in figtrack("score", "--dataset", "otb", "--root", "otb", "--predictions", "theirs", status=2).stderr
    )
