"""Tables and plots for the user's own paper."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from figtrack import InputError, evaluate, load_results
from support import compile_latex, davis_tree, figtrack, plugin, write

NAME = "[my]_best&5%"
STATIC = np.mean([14 / 18, 12 / 20, 10 / 22, 8 / 24])


@pytest.fixture
def results(tmp_path):
    davis_tree(tmp_path / "davis", ["bear", "dog"], suffix=".png")
    write(tmp_path / "davis/Annotations/db_info.yml", "sequences: [{name: dog, attributes: [OCC, FM]}]")
    return evaluate({"static": "static", NAME: plugin(tmp_path / "mine.py"), "csrt": "csrt"}, "davis", "davis", jobs=0)


def test_latex_has_the_chosen_trackers_and_scores_with_the_best_in_bold(results):
    words = ["--trackers", f"{NAME},static", "--scores", "jf_mean,box_overlap,j_decay", "--intervals"]
    figtrack("export", "--to", "table.tex", *words)
    text = Path("table.tex").read_text()
    assert r"\textbf{100.0} {\scriptsize [100.0, 100.0]}" in text
    assert r"\textbf{0.0}" in text  # less decay is better
    assert not any(word in text for word in ("csrt", "tuned", "fps"))
    rows = [line.split() for line in compile_latex(text).splitlines() if "[" in line]
    assert [row[-6] for row in rows] == ["100.0", "54.1"]


def test_by_target_and_by_attribute(results):
    by_target = pd.read_csv(results.export("targets.csv", "box_overlap", trackers="static", by="target"))
    assert by_target.to_numpy().tolist() == [[name, "static", pytest.approx(STATIC)] for name in ("bear", "dog")]
    lines = results.export("attributes.md", ["mask_overlap"], by="attribute").read_text().splitlines()
    cells = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines[2:5]]
    assert cells == [["fast motion (1)", "static", "63.3"], ["", r"\[my\]\_best&5%", "**100.0**"], ["", "csrt", "n/a"]]


def test_a_plot_is_vector_graphics_at_a_columns_width(results):
    figure = results.plot("success-mask", trackers=["static", NAME])
    [axes] = figure.axes
    assert [text.get_text() for text in axes.get_legend().get_texts()] == [f"{NAME} [95.2]", "static [61.9]"]
    assert axes.lines[0].get_ydata().tolist() == [1] * 20 + [0]
    figtrack("export", "--to", "plot.pdf", "--plot", "precision", "--trackers", "static")
    pdf = Path("plot.pdf").read_bytes()
    assert (b"/MediaBox [ 0 0 234 " in pdf, b"/Subtype /Image" in pdf) == (True, False)
    assert "static [100.0]" in results.export("plot.svg", plot="precision").read_text()


@pytest.mark.parametrize(
    ("file", "choices", "message"),
    [
        ("table.xlsx", {}, "Choose from: .tex"),
        ("table.tex", {"scores": "jf"}, "Unknown score 'jf'"),
        ("table.tex", {"plot": "precision"}, "does not fit"),
        ("table.tex", {"trackers": "statik"}, "Did you mean 'static'"),
        ("plot.pdf", {"plot": "success-mask", "trackers": "csrt"}, "None of these results has"),
        ("run.zip", {}, "one tracker"),
        ("run.zip", {"trackers": "static"}, r"incomplete \(partial, 2 of 50\)"),
    ],
)
def test_what_does_not_fit_is_refused(file, choices, message, results):
    with pytest.raises(InputError, match=message):
        results.export(file, **choices)
    assert not Path(file).exists()


def test_means_over_different_sequences_never_share_a_table(results):
    evaluate("meanshift", "davis", "davis", sequences="dog", jobs=0)
    with pytest.raises(InputError, match="meanshift: partial, 1 of 50"):
        load_results().export("table.md")
    assert "meanshift" in load_results(sequences="dog").export("table.md").read_text()
