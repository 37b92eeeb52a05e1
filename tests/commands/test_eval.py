import csv
import json

import numpy as np
import pytest
from PIL import Image

from support import (
    CHECKOUT,
    contents,
    davis_tree,
    figtrack,
    picture,
    plugin,
    results,
    save,
    save_palette,
    square,
    without_speed,
    write,
)

# A square of side 16 that has moved 2, 4, 6 and 8 pixels from a box that stands still.
STATIC = [(16 - moved) / (16 + moved) for moved in (2, 4, 6, 8)]


def test_scores_and_files_of_a_partial_dataset(tmp_path):
    words = ["eval", "--dataset", "davis", "--root", davis_tree(tmp_path / "davis"), "--trackers", "static,csrt"]
    assert "DAVIS 2016 (partial, 2 of 50), from a box" in figtrack(*words).stdout
    static, csrt = results(figtrack(*words, "--json")).values()
    assert static["summary"]["mask_overlap"] == pytest.approx(np.mean([1, *STATIC]))
    assert static["targets"]["dog"]["box_overlap"] == pytest.approx(np.mean(STATIC))
    assert static["summary"]["j_mean"] == pytest.approx(np.mean(STATIC[:-1]))
    assert (static["complete"], static["status"], csrt["summary"]["mask_overlap"]) == (False, "partial, 2 of 50", None)

    folder = tmp_path / "results/runs/davis/box"
    assert np.array_equal(Image.open(folder / "static/masks/dog/00004.png"), square(4) * 255)
    assert (folder / "static/boxes/dog.txt").read_text() == "5,11,16,16\n" * 5
    rows = csv.DictReader((folder / "static/targets.csv").read_text().splitlines())
    assert [(row["target"], row["status"]) for row in rows] == [
        ("bear", "partial, 2 of 50"),
        ("dog", "partial, 2 of 50"),
    ]
    assert {path.name for path in folder.glob("[!.]*.*")} == {
        "success-mask.png",
        "success-box.png",
        "precision.png",
        "report.html",
    }
    run = json.loads((folder / "csrt/run.json").read_text())
    assert (run["format"], run["tracker"]["libraries"]["numpy"]) == (2, np.__version__)
    assert json.loads((folder / "csrt/records/dog.json").read_text())["processor"]


def test_results_do_not_depend_on_the_number_of_jobs(tmp_path):
    words = ["eval", "--sequences", "walk,pan", "--json"]
    none, one, two = (results(figtrack(*words, "--jobs", jobs, "--out", jobs, "--no-report")) for jobs in "012")
    assert list(one) == ["amct", "crf"]
    assert [without_speed(entry) for entry in one.values()] == [without_speed(entry) for entry in two.values()]
    assert [without_speed(entry) for entry in one.values()] == [without_speed(entry) for entry in none.values()]
    assert (
        contents(tmp_path / "0", "0*.png") == contents(tmp_path / "1", "0*.png") == contents(tmp_path / "2", "0*.png")
    )


def test_objects_that_share_a_label_map_are_merged_before_scoring(tmp_path):
    labels = square(4, side=24) * 1
    labels[square(12, 18, 8)] = 2
    for index in range(3):
        save(tmp_path / f"JPEGImages/480p/judo/{index:05d}.jpg", picture(labels > 0))
        save_palette(tmp_path / f"Annotations/480p/judo/{index:05d}.png", labels)
    done = figtrack("eval", "--dataset", "davis2017", "--root", tmp_path, "--trackers", "static", "--json")
    assert [scores["j_mean"] for scores in results(done)["static"]["targets"].values()] == [1, 1]
    assert np.array_equal(Image.open(tmp_path / "results/runs/davis2017/box/static/masks/judo/00001.png"), labels)


def test_the_more_confident_object_wins_a_pixel():
    from figtrack import Region
    from figtrack.experiments.run.loop import merged

    large, small = square(4, side=24), square(8, side=8)
    regions = {3: Region.from_mask(large, large * 0.9), 7: Region.from_mask(small, small * 0.6)}
    assert np.array_equal(merged(regions), large * 3)


def test_bad_data_is_refused_before_anything_is_tracked(tmp_path):
    for name in ("bear/00001.png", "dog/00003.png"):
        (davis_tree(tmp_path / "davis", [name.split("/")[0]]) / "Annotations/480p" / name).unlink()
    message = figtrack("eval", "--dataset", "davis", "--root", "davis", status=2).stderr
    assert "bear/00001.png" in message
    assert "dog/00003.png" in message
    assert not (tmp_path / "results").exists()


def test_a_corrupt_frame_is_bad_input_and_not_the_trackers_fault(clips, tmp_path):
    write(tmp_path / "clips/b/frames/00003.png", "not a picture")
    assert "00003.png is truncated" in figtrack("eval", *clips, "--trackers", "static", status=2).stderr
    assert "00003.png is truncated" in figtrack("data", "check", *clips, status=2).stderr


def test_a_tracker_that_prints_and_scribbles_spoils_nothing(clips, tmp_path):
    noisy = plugin(tmp_path / "noisy.py", "print('hello'); os.write(1, b'from C'); frame[:] = 0", "print('loading')")
    quiet = plugin(tmp_path / "quiet.py")
    scores = results(figtrack("eval", *clips, "--trackers", f"{noisy},{quiet}", "--json"))
    assert [entry["summary"]["mask_overlap"] for entry in scores.values()] == pytest.approx([0.2, 1])


def test_parameters_on_the_command_line_and_in_an_experiment(clips):
    done = figtrack("eval", *clips, "--trackers", "meanshift,static", "--set", "meanshift.bins=4", "--json")
    assert list(results(done)) == ["meanshift(bins=4)", "static"]
    assert (
        "Did you mean 'bins'" in figtrack("eval", *clips, "--trackers", "meanshift", "--set", "bin=4", status=2).stderr
    )
    entries = json.loads(figtrack("eval", "--experiment", CHECKOUT / "examples/sweep.yaml", *clips, "--json").stdout)
    labels = ["TemplateTracker", "amct(superpixels=150)", "amct(superpixels=600)"]
    assert [(e["init"], e["tracker"]) for e in entries["results"]] == [(i, t) for i in ("box", "mask") for t in labels]


def test_a_broken_installed_plugin_harms_no_other(clips, tmp_path):
    write(tmp_path / "site/bad-1.dist-info/METADATA", "Name: bad\nVersion: 1\n")
    write(tmp_path / "site/bad-1.dist-info/entry_points.txt", "[figtrack.trackers]\nbad = bad:X\ngood = good:Mine\n")
    write(tmp_path / "site/bad.py", "raise RuntimeError('no licence server')")
    plugin(tmp_path / "site/good.py")
    listing = figtrack("list", PYTHONPATH="site").stdout
    assert all(word in listing for word in ("bad:X", "amct-cnn", "superpixels=600", "segtrackv2"))
    done = figtrack("eval", *clips, "--trackers", "bad,good", "--json", status=1, PYTHONPATH="site")
    assert "no licence server" in done.stderr
    assert [entry["complete"] for entry in results(done).values()] == [False, True]


def test_list_explains_parameters():
    assert "σ_r in Eq. 6" in figtrack("list", "amct").stdout


def test_an_experiment_file_needs_no_datasets_if_the_command_names_one(clips, tmp_path):
    write(tmp_path / "e.yaml", "trackers: [static]")
    assert "`datasets` is missing" in figtrack("eval", "--experiment", "e.yaml", status=2).stderr
    assert list(results(figtrack("eval", "--experiment", "e.yaml", *clips, "--json", "--no-report"))) == ["static"]


def test_a_setting_may_not_contradict_a_label(tmp_path):
    write(tmp_path / "e.yaml", "trackers: [{name: meanshift, label: m, sweep: {bins: [4, 8]}}]\ndatasets: demo")
    words = ["eval", "--experiment", "e.yaml", "--set", "meanshift.bins=2"]
    assert "contradicts the label" in figtrack(*words, status=2).stderr


@pytest.mark.parametrize("output", ["box", "mask"])
def test_scores_taken_while_tracking_are_those_of_the_saved_files(output, tmp_path):
    labels = square(4, side=24) * 1
    labels[square(20, 18, 16)] = 2
    for index in range(4):
        save(tmp_path / f"JPEGImages/480p/judo/{index:05d}.jpg", picture(labels > 0))
        save_palette(tmp_path / f"Annotations/480p/judo/{index:05d}.png", labels)
    drifting = "return Region.from_box(Box(self.start_x + self.index / 3, 11.1234567, 20.005, 19 + 1 / 7))"
    name = plugin(
        tmp_path / "drift.py", drifting, at_top=f"Tracker = type('Base', (Tracker,), {{'output': {output!r}}})"
    )
    data = ["--dataset", "davis2017", "--root", tmp_path, "--json"]
    ours = results(figtrack("eval", *data, "--trackers", name))["Mine"]
    saved = results(figtrack("score", *data, "--predictions", "results/runs/davis2017/box/Mine", "--label", "saved"))
    assert 0 < ours["summary"]["box_overlap"] < 1
    assert without_speed(ours) == without_speed(saved["saved"])


def test_report_does_not_guess_which_dataset_a_root_holds(clips, tmp_path):
    figtrack("eval", *clips, "--trackers", "static")
    assert "--dataset" in figtrack("report", "--root", "elsewhere", status=2).stderr
    figtrack("eval", "--dataset", "davis", "--root", davis_tree(tmp_path / "davis"), "--trackers", "static")
    assert "runs on davis, folder" in figtrack("report", "--sequences", "a", status=2).stderr
    assert "folder" in figtrack("report", "--dataset", "folder", "--sequences", "a").stdout


def test_report_leaves_out_runs_on_other_frames_than_the_given_roots(clips, tmp_path):
    figtrack("eval", *clips, "--trackers", "static")
    save(tmp_path / "clips/b/frames/00003.png", picture(square(30)))
    assert "1 sequences were run on other data" in figtrack("report", *clips).stderr


def test_a_tracker_that_raises_an_interrupt_fails_alone(clips, tmp_path):
    name = plugin(tmp_path / "rude.py", "raise KeyboardInterrupt")
    done = figtrack("eval", *clips, "--trackers", f"{name},static", "--json", status=1)
    assert [entry["complete"] for entry in results(done).values()] == [False, True]
