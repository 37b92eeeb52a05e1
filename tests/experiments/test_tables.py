import csv
import shutil

import pytest

from figtrack.datasets.layout import published_splits
from figtrack.experiments.run.cases import scoring_code
from support import CHECKOUT, compile_latex, contents, davis_tree, figtrack, plugin, write


def cells(tmp_path, number, dataset="DAVIS"):
    rows = list(csv.reader((tmp_path / f"results/table{number}.csv").read_text().splitlines()))
    return {(method, kind): tuple(rest) for row, method, kind, *rest in rows if row == dataset}


@pytest.fixture
def tables(tmp_path):
    plugin(tmp_path / "mine.py")
    write(tmp_path / "e.yaml", "trackers: ['mine.py:Mine', csrt]\ndatasets: [{name: davis, root: davis}, nr]")
    return lambda *more, **options: figtrack("tables", "e.yaml", *more, **options)


def test_a_partial_run_is_marked_and_not_ranked(tables, tmp_path):
    davis_tree(tmp_path / "davis", suffix=".png")
    tables()
    row = cells(tmp_path, 1)
    assert row["Mine", "measured"] == ("100.0", "", "(partial, 2 of 50)")
    assert row["csrt", "measured"][0] == "n/a"
    assert (row["AMCT+CNN", "published"], row["AMCT", "published"]) == (("65.1", "1", ""), ("59.2", "2", ""))
    assert cells(tmp_path, 1, "NR")["Mine", "measured"][0] == "not run"
    paper, partial = (tmp_path / "results/table1.md").read_text().split("## Table 1b")
    assert "100.0" not in paper
    assert "DAVIS (partial, 2 of 50)" in partial
    assert all((tmp_path / "results" / name).exists() for name in ("figure6.png", "figure6.pdf", "runs/figure7.png"))


def test_a_complete_run_outlasts_its_data_its_code_and_a_partial_run(tables, tmp_path):
    splits = published_splits("davis")
    davis_tree(tmp_path / "davis", splits["train"] + splits["val"], length=3, suffix=".png")
    figtrack("score", "--dataset", "davis", "--root", "davis", "--predictions", "davis/Annotations", "--label", "ogbdt")
    tables()
    row = cells(tmp_path, 1)
    assert row["Mine", "measured"] == row["OGBDT", "measured"] == ("100.0", "1", "")
    assert row["OGBDT", "published"] == ("44.9", "", "")

    paper, further = (tmp_path / "results/table1.md").read_text().split("## Table 1a")
    assert ("**100.0** (44.9)" in paper, "Mine" in paper, "Mine" in further, "not run" in paper) == (
        True,
        False,
        True,
        False,
    )
    assert paper.split("\n")[2].count("|") == 10  # a column for the datasets, and the paper's eight methods

    kept = contents(tmp_path / "results/targets")
    for folder in ("davis", "results/runs"):
        shutil.rmtree(tmp_path / folder)
    plugin(tmp_path / "mine.py", "return Region.empty()")
    assert "**100.0**†" in tables().stdout
    davis_tree(tmp_path / "davis", suffix=".png")
    tables()
    assert cells(tmp_path, 1)["Mine", "measured"] == ("100.0", "1", "code has changed")
    assert contents(tmp_path / "results/targets") == kept


def test_names_stay_text(tmp_path):
    davis_tree(tmp_path / "davis", suffix=".png")
    write(
        tmp_path / "e.yaml",
        "trackers: [{name: static, label: '=a_b<c&d%|追$'}]\ndatasets: [{name: davis, root: davis}]",
    )
    figtrack("tables", "e.yaml")
    assert r"=a\_b\textless{}c\&d\%\textbar{}追\$" in (tmp_path / "results/table1.tex").read_text()
    assert r"=a\_b\<c&d%\|追\$" in (tmp_path / "results/table1.md").read_text()
    assert cells(tmp_path, 1)["'=a_b<c&d%|追$", "measured"][0] != "not run"


def test_the_committed_tables_follow_from_the_committed_scores(tmp_path):
    shutil.copytree(CHECKOUT / "results/targets", tmp_path / "results/targets")
    figtrack("tables", "--no-run")
    for number in (1, 2, 3):
        ours, committed = (
            {key: cell[:2] for key, cell in cells(root, number).items()} for root in (tmp_path, CHECKOUT)
        )
        assert ours == committed
    printed = compile_latex("".join((tmp_path / f"results/table{number}.tex").read_text() for number in (1, 2, 3)))
    assert f"{cells(tmp_path, 1)['AMCT', 'measured'][0]} (59.2)" in printed


def test_a_change_of_the_scoring_code_marks_the_tables(tables, tmp_path):
    davis_tree(tmp_path / "davis", suffix=".png")
    assert "†" not in tables().stdout
    path = tmp_path / "results/targets/davis/box/csrt.csv"
    path.write_text(path.read_text().replace(scoring_code(), "older"))
    assert "†" in tables("--no-run").stdout
