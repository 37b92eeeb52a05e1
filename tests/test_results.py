"""The docs' scores are those of the committed per-target CSVs."""

import csv
from statistics import mean

import pytest
import yaml

from support import CHECKOUT

RESULTS = CHECKOUT / "results"
PAGE = (CHECKOUT / "docs/results.md").read_text(encoding="utf-8")
SPLITS = yaml.safe_load((CHECKOUT / "datasets/splits.yaml").read_text())


def cell(path, score, names=None):
    with path.open() as file:
        values = [row[score] for row in csv.DictReader(file) if names is None or row["target"] in names]
    return f"{100 * mean(map(float, values)):.1f}" if all(values) else "n/a"


def per_target_files(pattern):
    return [path for path in sorted(RESULTS.glob(pattern)) if not path.name.endswith(".curves.csv")]


@pytest.mark.parametrize("path", per_target_files("targets/davis/*/*.csv"), ids=lambda p: f"{p.parent.name}-{p.stem}")
def test_davis(path):
    train, val = (SPLITS["davis"][split] for split in ("train", "val"))
    cells = [cell(path, score, names) for score in ("mask_overlap", "box_overlap") for names in (None, train, val)]
    cells += [cell(path, score, val) for score in ("j_mean", "f_mean")]
    assert f"| `{path.stem}` | {path.parent.name} | {' | '.join(cells)} |" in PAGE


@pytest.mark.parametrize("path", per_target_files("learned/davis-val/*.csv"), ids=lambda path: path.stem)
def test_learned_trackers_on_val(path):
    cells = [cell(path, score) for score in ("j_mean", "f_mean", "mask_overlap", "box_overlap")]
    assert f"| `{path.stem}` | {' | '.join(cells)} |" in PAGE
