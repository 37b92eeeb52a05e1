import shutil

import numpy as np
import pytest

from support import clip_of, contents, davis_tree, figtrack, picture, results, save, save_palette, square, write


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
    # OTB's scorer counts the frame without truth as a hit of precision, and repeats the box before for the last.
    assert (summary["box_overlap"], summary["precision"], summary["j_mean"]) == pytest.approx((0.25, 1, None))
    assert summary["box_auc"] == pytest.approx((20 + 0 + 10 + 10) / 21 / 4)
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


def scores_of(tmp_path, dataset="folder", root="clips"):
    import figtrack as library

    return library.score(tmp_path / "theirs", dataset, tmp_path / root, jobs=0).targets.loc["theirs"]


def test_black_on_white_results_are_read_as_seen_but_a_flood_is_not(tmp_path):
    clip_of(tmp_path / "clips/a", [square(4)] * 3)
    for index in range(3):
        save(tmp_path / f"theirs/a/{index:05d}.png", ~square(6))
    assert scores_of(tmp_path)["j_mean"]["a"] == pytest.approx(14 / 18)
    for index, mask in enumerate([square(4), ~square(40, side=4), ~square(40, side=4)]):
        save(tmp_path / f"theirs/a/{index:05d}.png", mask)
    assert scores_of(tmp_path)["j_mean"]["a"] == pytest.approx(256 / (48 * 64 - 16))


@pytest.mark.parametrize("form", ["colours", "indices"])
def test_results_find_their_objects_by_colour_or_by_number(form, tmp_path):
    labels, colours = square(4) * 1 + square(30) * 2, np.uint8([[0, 0, 0], [250, 20, 20], [10, 10, 240]])
    clip_of(tmp_path / "clips/a", [labels] * 3, lambda path, mask: save(path, colours[mask]))
    for index in range(3):
        moved, path = square(4) * 1 + square(38) * 2, tmp_path / f"theirs/a/{index:05d}.png"
        save(path, colours[moved]) if form == "colours" else save_palette(path, moved)
    assert scores_of(tmp_path)["j_mean"].to_dict() == pytest.approx({"a/1": 1, "a/2": 1 / 3})


def test_a_late_object_that_the_results_never_find(tmp_path):
    two = square(0) * 1 + square(20) * 2
    clip_of(tmp_path / "clips/a", [two, two, *[two + square(40) * 3] * 3], save_palette)
    for index in range(5):
        save_palette(tmp_path / f"theirs/a/{index:05d}.png", two)
    assert scores_of(tmp_path)["j_mean"].to_dict() == {"a/1": 1, "a/2": 1, "a/3": 0}


def test_a_label_that_the_truth_lacks_is_refused_by_name(tmp_path):
    for index in range(3):
        save(tmp_path / f"clips/JPEGImages/480p/judo/{index:05d}.jpg", picture(square(4)))
        save_palette(tmp_path / f"clips/Annotations/480p/judo/{index:05d}.png", square(4))
        save_palette(tmp_path / f"theirs/judo/{index:05d}.png", square(4) + square(30) * 2 * (index == 1))
    with pytest.raises(ValueError, match="judo: the masks show index 2"):
        scores_of(tmp_path, "davis2017")


def test_the_only_object_may_lie_in_a_sub_folder_and_the_truth_as_results_is_pointed_out(tmp_path, caplog):
    clip_of(tmp_path / "clips/a", [square(4)] * 3)
    shutil.copytree(tmp_path / "clips/a/masks", tmp_path / "theirs/a/000")
    assert scores_of(tmp_path)["j_mean"]["a"] == 1
    assert "equals the truth" in caplog.text
    assert "95.2" in caplog.text


@pytest.mark.parametrize("name", ["Human4", "Human4-2", "Human4_2", "human4.2"])
def test_otbs_human4_under_each_of_its_names(name, tmp_path):
    write(tmp_path / "clips/Human4/groundtruth_rect.1.txt", "")
    write(tmp_path / "clips/Human4/groundtruth_rect.2.txt", "1,1,10,10\n" * 3)
    write(tmp_path / f"theirs/{name}.txt", "1,1,10,5\n" * 3)
    assert scores_of(tmp_path, "otb")["box_overlap"]["Human4"] == 0.5


def test_flagged_frames_are_absent(tmp_path):
    for index in range(4):
        save(tmp_path / f"clips/a/img/{index}.png", picture(square(4)))
    write(tmp_path / "clips/a/groundtruth.txt", "5,11,16,16\n" * 4)
    write(tmp_path / "clips/a/out_of_view.txt", "0,1,0,0")
    write(tmp_path / "clips/a/full_occlusion.txt", "0,0,1,0")
    write(tmp_path / "theirs/a.txt", "5,11,16,16\n40,30,5,5\n40,30,5,5\n5,11,16,8\n")
    assert scores_of(tmp_path)["box_overlap"]["a"] == 0.5
