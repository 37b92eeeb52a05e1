"""Each benchmark's scores equal its makers'.

The figures are what the makers' own scorers gave for these synthetic inputs; docs/datasets.md names the scorers.
"""

import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import made
from figtrack import InputError, evaluate, score
from figtrack.datasets.synthetic import Scene
from figtrack.experiments.protocols import PROTOCOLS
from figtrack.experiments.spec import DatasetSpec
from made import Wandering, WanderingMask
from support import picture, save, square, video_of, write


def holds(results, **expected):
    assert results.summary.iloc[0][list(expected)].to_dict() == pytest.approx(expected, abs=1e-6)


def unpacked(results):
    zipfile.ZipFile(results.export("all.zip")).extractall("exported")
    return "exported"


@pytest.mark.parametrize(
    ("tracker", "expected"),
    [
        (Wandering, {"accuracy": 0.276987486, "robustness": 0.679365079, "eao": 0.232954531}),
        (WanderingMask, {"accuracy": 0.268898222, "robustness": 0.671672772, "eao": 0.226947091}),
    ],
)
def test_vot(tracker, expected):
    data = {"dataset": "vot", "root": made.vot_sequences(Path("vot")), "eao_interval": (10, 70), "jobs": 0}
    results = evaluate(tracker, protocol="multi-start", **data)
    holds(results, **expected)
    holds(score(unpacked(results), **data), **expected)
    assert "occlusion" in results.export("by.csv", by="attribute").read_text()


def test_eao_says_when_the_clips_are_too_short_for_its_interval(caplog):
    Scene(length=12).save(Path("clips/a"))
    data = {"dataset": "folder", "root": "clips", "protocol": "multi-start", "jobs": 0}
    assert evaluate("static", eao_interval=(2, 12), **data).summary["eao"]["static"] > 0
    assert "The longest run" not in caplog.text
    results = evaluate("static", eao_interval=(2, 13), **data)
    assert "The longest run has 12 frames" in caplog.text
    assert "The longest run has 12 frames" in results.export("table.md").read_text(encoding="utf-8")


def test_vots_with_an_absent_target():
    root = made.vot_sequences(Path("vots"), objects=2)
    expected = {"quality": 0.247540941, "accuracy": 0.376783626, "robustness": 0.670070268}
    expected |= {"nre": 0.152695433, "dre": 0.177234300, "adq": 0.153846154}
    results = evaluate(Wandering, "vot", root, jobs=0)
    holds(results, **expected)
    holds(score(unpacked(results), "vot", root, jobs=0), **expected)


def test_got10k():
    root, expected = made.got10k_split(Path("got/val")), {"ao": 0.643704074, "sr50": 0.757575758, "sr75": 0.530303030}
    results = evaluate(Wandering, "got10k", root, jobs=0)
    holds(results, **expected)
    holds(score(unpacked(results), "got10k", root, jobs=0), **expected)


def test_got10k_s_test_split_is_tracked_and_exported_without_a_score():
    results = evaluate(Wandering, "got10k", made.got10k_split(Path("got/test"), whole=False), "test", jobs=0)
    assert results.summary["ao"].isna().all()
    home = Path(unpacked(results), "GOT-10k_Test_000001")
    boxes = np.loadtxt(home / "GOT-10k_Test_000001_001.txt", delimiter=",")
    assert (len(boxes), *boxes[:2].tolist()) == (70, [4, 10, 16, 16], [4.75, 9.5, 16.5, 16])
    assert len(np.loadtxt(home / "GOT-10k_Test_000001_time.txt")) == 70
    part = evaluate(Wandering, "got10k", "got", "test", "GOT-10k_Test_000002", jobs=0, out="part")
    with pytest.raises(InputError, match="partial, 1 of 2"):
        part.export("part.zip")
    assert not Path("part.zip").exists()


def test_lasot():
    results = evaluate(Wandering, "lasot", made.lasot_tree(Path("lasot")), jobs=0)
    holds(results, box_auc=0.268253968, precision=0.778571429, normalised_precision=0.214285714)


@pytest.mark.parametrize(
    ("protocol", "auc", "precision"),
    [("one-pass", 0.249470899, 0.85), ("tre", 0.360084784, 0.940449438), ("sre", 0.242299698, 0.843386243)],
)
def test_otb(protocol, auc, precision):
    results = evaluate(Wandering, "otb", made.otb_tree(Path("otb")), protocol=protocol, jobs=0)
    holds(results, box_auc=auc, precision=precision)


def test_sav():
    results = evaluate(WanderingMask, "sav", made.sav_split(Path("sav/sav_val")), init="mask", jobs=0)
    holds(results, j_mean=0.253827333, f_mean=0.289069859)
    holds(score(unpacked(results), "sav", "sav", jobs=0), j_mean=0.253827333, f_mean=0.289069859)


def test_lvos():
    root = made.label_map_split(Path("lvos/valid"), digits=8, step=5)
    write(root / "valid/unseen_videos.txt", "dog\n")
    expected = {"jf_mean": 0.443753, "j_seen": 0.510608, "f_seen": 0.454347, "j_unseen": 0.416748, "f_unseen": 0.393309}
    results = evaluate(WanderingMask, "lvos", root, init="mask", jobs=0)
    holds(results, **expected)
    holds(score(unpacked(results), "lvos", root, jobs=0), **expected)


def test_mose_and_davis_test_dev():
    expected = {"j_mean": 0.436267899, "f_mean": 0.405637510, "j_recall": 0.4375, "j_decay": 0.108806531}
    root = made.label_map_split(Path("mose/valid"), late=0)
    holds(evaluate(WanderingMask, "mose", root, init="mask", jobs=0), **expected)
    for tree in ("JPEGImages", "Annotations"):
        shutil.copytree(root / "valid" / tree, f"davis/{tree}/480p")
    write(Path("davis/ImageSets/2017/test-dev.txt"), "cat\ndog\n")
    holds(evaluate(WanderingMask, "davis2017", "davis", "test-dev", init="mask", jobs=0), **expected)


def test_youtube_vos_with_prompts_alone_is_tracked_and_exported_with_its_late_object():
    root = made.label_map_split(Path("yt/valid"), prompts_only=True)
    results = evaluate("static", "ytvos", root, init="mask", jobs=0)
    assert len(results.targets) == 4
    assert results.summary["j_mean"].isna().all()
    maps = [np.asarray(Image.open(path)) for path in sorted(Path(unpacked(results), "Annotations/cat").iterdir())]
    assert [2 in labels for labels in maps] == [False] * 4 + [True] * 6


def test_youtube_vos_averages_seen_and_unseen_kinds():
    root = made.label_map_split(Path("yt/valid"))
    write(root / "train/meta.json", json.dumps({"videos": {"x": {"objects": {"1": {"category": "cat1"}}}}}))
    results = evaluate(WanderingMask, "ytvos", root, init="mask", jobs=0)
    j, f = (results.targets[name].tolist() for name in ("j_mean", "f_mean"))
    groups = {"j_seen": j[0], "f_seen": f[0], "j_unseen": np.mean(j[1:]), "f_unseen": np.mean(f[1:])}
    holds(results, **groups, jf_mean=np.mean(list(groups.values())))


def test_a_video_runs_backward_from_an_anchor_as_its_frames_do():
    masks = [square(4 + index // 2) for index in range(60)]
    for index, mask in enumerate(masks):
        save(Path(f"images/a/frames/{index:05d}.png"), picture(mask))
        for home in ("images", "video"):
            save(Path(f"{home}/a/masks/{index:05d}.png"), mask)
    video_of(Path("video/a/a.mkv"), [picture(mask) for mask in masks])
    frames = [
        evaluate("meanshift", "folder", root, protocol="multi-start", jobs=0).frames for root in ("images", "video")
    ]
    assert set(frames[0]["episode"]) == {"anchor-00000", "anchor-00050", "anchor-00059"}
    assert frames[0].equals(frames[1])


@pytest.mark.parametrize(
    "how", ["stored", "tracker/template_figtrack.py:Template", pytest.param("trax", marks=pytest.mark.needs("trax"))]
)
def test_vot_on_real_clips(how, real, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    home = real / "benchmarks"
    expected = json.loads((home / "vot/expected.json").read_text())
    data = {"dataset": "vot", "root": home / "vot", "protocol": "multi-start", "eao_interval": (20, 100)}
    if how == "stored":
        results = score(home / "vot/results/template", **data)
        holds(score(home / "vot/results/template", "vot", home / "vot"), eao=expected["overall"]["eao_vot2020"])
    else:
        results = evaluate(str(home / ("vot/trackers.ini:template" if how == "trax" else how)), **data)
    names = ["accuracy", "robustness", "eao"]
    holds(results, **{name: expected["overall"][name] for name in names})
    for (_, sequence), row in results.targets[names].iterrows():
        assert row.tolist() == pytest.approx([expected["sequences"][sequence][name] for name in names], abs=1e-6)


@pytest.mark.parametrize("repetitions", ["once", "thrice"])
def test_got10k_on_real_tracks(repetitions, real):
    home = real / "benchmarks/got10k"
    expected = json.loads((home / "expected.json").read_text())["trackers"][repetitions]
    results = score(home / "results/GOT-10k" / repetitions, "got10k", home, jobs=0)
    holds(results, **expected["overall"])
    for (_, sequence), row in results.targets[["ao", "sr50", "sr75"]].iterrows():
        assert row.to_dict() == pytest.approx(expected["sequences"][sequence], abs=1e-6)


def test_lasot_from_its_toolkit_s_annotations(real):
    home = real / "benchmarks/lasot"
    results = score(home / "annos", "lasot", home, jobs=0)
    assert len(results.targets) == 3
    assert 0.8 < results.summary["box_auc"].item() < 20 / 21  # the makers count an absent target as a miss
    assert "out of view" in results.export("by.csv", by="attribute").read_text()


def test_tre_starts_where_the_published_runs_do(real):
    published = json.loads((real / "benchmarks/otb/tre-starts.json").read_text())
    for path in (real / "otb-boxes").iterdir():
        write(Path("otb", path.stem, "groundtruth_rect.txt"), path.read_text())
    clips = DatasetSpec("otb", Path("otb"), "2013").scan().clips
    starts = {
        clip.name: [int(clip.frames.paths[episode.frames.start].stem) for episode in PROTOCOLS["tre"](clip)]
        for clip in clips
    }
    assert len(starts) == 51
    assert starts == published
