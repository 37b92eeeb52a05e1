"""Against the scores that the benchmarks' makers give other people's results."""

import csv
import shutil

import pytest

from figtrack import Region, score
from figtrack.core.boxfile import read_box_file
from support import scoreboard


def expected(real, name, **where):
    with (real / "expected" / name).open() as file:
        rows = [row for row in csv.DictReader(file) if where.items() <= row.items()]
    assert rows
    return rows


@pytest.mark.parametrize("method", ["fst", "nlc"])
def test_davis_2016(method, real):
    results = score(real / "predictions/davis2016" / method, "davis", real / "davis2016", jobs=0)
    frames = results.frames.set_index(["target", "frame"]).to_dict("index")
    for row in expected(real, "davis2016-per-frame.csv", method=method):
        ours = frames[row["sequence"], int(row["frame"])]
        assert (ours["mask_iou"], ours["boundary_f"]) == pytest.approx((float(row["J"]), float(row["F"])), abs=1e-9)
    for row in expected(real, "davis2016-per-sequence.csv", method=method):
        theirs = {name.lower(): float(value) for name, value in row.items() if "_" in name}
        ours = results.targets.loc[method, row["sequence"]]
        assert {name: ours[name] for name in theirs} == pytest.approx(theirs, abs=1e-9)


def test_davis_2017(real):
    results = score(real / "predictions/davis2017/osvos", "davis2017", real / "davis2017", jobs=0)
    for row in expected(real, "davis2017.csv"):
        ours = results.targets.loc["osvos", f"{row['sequence']}/{row['object']}"]
        assert (round(ours["j_mean"], 4), round(ours["f_mean"], 4)) == (float(row["J_mean"]), float(row["F_mean"]))


@pytest.mark.parametrize("tracker", ["STRUCK", "MEEM"])
def test_otb_2013(tracker, real):
    targets = []
    for path in (real / "otb-boxes").iterdir():
        # The reference pairs Tiger1's results with the first true boxes, though they start at frame 6.
        files = real / "predictions/otb" / tracker / path.name, path
        ours, true = (list(map(Region, read_box_file(file).in_order().values())) for file in files)
        targets.append((ours, true[: len(ours)]))
    [row], ours = expected(real, "otb2013.csv", tracker=tracker), scoreboard(targets).summary
    assert ours["box_auc"] == pytest.approx(float(row["success_auc"]), abs=1e-9)
    assert ours["precision"] == pytest.approx(float(row["precision_20px"]), abs=1e-9)


def test_the_product_aligns_tiger1_rightly(real, tmp_path):
    for path in (real / "otb-boxes").iterdir():
        sequence, _, number = path.stem.partition("-")
        (tmp_path / "otb" / sequence).mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, tmp_path / "otb" / sequence / f"groundtruth_rect{number and '.'}{number}.txt")
    results = score(real / "predictions/otb/MEEM", "otb", tmp_path / "otb", "2013", jobs=0)
    assert results.runs[0].complete
    assert round(results.targets.loc["MEEM", "Tiger1"]["box_auc"], 3) == 0.642
