"""Against the scores that the benchmarks' makers give other people's results."""

import csv
import shutil

import numpy as np
import pytest

from figtrack import Region, load_dataset
from figtrack.core.boxfile import read_boxes
from figtrack.core.rules import Rules
from figtrack.experiments.outside import score_outside
from figtrack.metrics.scores import ROW, average, score_frame, score_target


def expected(real, name, **where):
    with (real / "expected" / name).open() as file:
        rows = [row for row in csv.DictReader(file) if where.items() <= row.items()]
    assert rows
    return rows


def scored(dataset, predictions, out):
    return score_outside(dataset, predictions, None, "box", out, jobs=1)


@pytest.mark.parametrize("method", ["fst", "nlc"])
def test_davis_2016(method, real, tmp_path):
    result = scored(load_dataset("davis", real / "davis2016"), real / "predictions/davis2016" / method, tmp_path)
    for row in expected(real, "davis2016-per-frame.csv", method=method):
        ours = result.targets[row["sequence"]].table[int(row["frame"])]
        assert (ours["mask_iou"], ours["boundary_f"]) == pytest.approx((float(row["J"]), float(row["F"])), abs=1e-9)
    for row in expected(real, "davis2016-per-sequence.csv", method=method):
        theirs = {name.lower(): float(value) for name, value in row.items() if "_" in name}
        ours = result.targets[row["sequence"]].values
        assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=1e-9)


def test_davis_2017(real, tmp_path):
    result = scored(load_dataset("davis2017", real / "davis2017"), real / "predictions/davis2017/osvos", tmp_path)
    for row in expected(real, "davis2017.csv"):
        ours = result.targets[f"{row['sequence']}/{row['object']}"].values
        assert (round(ours["j_mean"], 4), round(ours["f_mean"], 4)) == (float(row["J_mean"]), float(row["F_mean"]))


@pytest.mark.parametrize("tracker", ["STRUCK", "MEEM"])
def test_otb_2013(tracker, real):
    targets = []
    for path in (real / "otb-boxes").iterdir():
        # The reference pairs Tiger1's results with the first true boxes, though they start at frame 6.
        pairs = zip(read_boxes(real / "predictions/otb" / tracker / path.name), read_boxes(path), strict=False)
        rows = [score_frame(index, Region(ours), Region(true)) for index, (ours, true) in enumerate(pairs)]
        targets.append(score_target(np.array(rows, ROW), len(rows), Rules()))
    [row], ours = expected(real, "otb2013.csv", tracker=tracker), average(targets).values
    assert ours["box_auc"] == pytest.approx(float(row["success_auc"]), abs=1e-9)
    assert ours["precision"] == pytest.approx(float(row["precision_20px"]), abs=1e-9)


def test_the_product_aligns_tiger1_rightly(real, tmp_path):
    for path in (real / "otb-boxes").iterdir():
        sequence, _, number = path.stem.partition("-")
        (tmp_path / "otb" / sequence).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, tmp_path / "otb" / sequence / f"groundtruth_rect{number and '.'}{number}.txt")
    result = scored(load_dataset("otb", tmp_path / "otb", "2013"), real / "predictions/otb/MEEM", tmp_path / "out")
    assert result.complete
    assert round(result.targets["Tiger1"].values["box_auc"], 3) == 0.642
