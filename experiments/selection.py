"""Choosing stored runs to compare."""

import sys
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path

from figtrack.core.errors import InputError, unknown_name
from figtrack.core.files import folders_in
from figtrack.core.names import between_commas
from figtrack.datasets.model import Init
from figtrack.experiments.evaluate import blank_records
from figtrack.experiments.results import Result, on_same_data, stored_results, within
from figtrack.experiments.running.records import Record, Scope
from figtrack.experiments.spec import DatasetSpec


@dataclass(frozen=True)
class Selection:
    """Each field narrows the choice, unless it is None."""

    dataset: str | None
    init: Init | None
    labels: str | None  # between commas, which one label may hold too
    root: Path | None
    split: str | None
    sequences: Sequence[str] | None

    @property
    def names_data(self) -> bool:
        return bool(self.root or self.split or self.sequences)


def stored_comparisons(out: Path, selection: Selection) -> list[list[Result]]:
    """The chosen results of each dataset and start mode."""
    homes = [home for home in folders_in(out) if selection.dataset in (None, home.name)]
    if selection.names_data and len(homes) > 1:
        names = ", ".join(home.name for home in homes)
        raise InputError(
            f"{out} holds runs on {names}. Say with --dataset which one --root, --split or --sequences is of."
        )
    modes = [mode for home in homes for mode in folders_in(home) if selection.init in (None, mode.name)]
    stored = [stored_results(mode) for mode in modes]
    wanted = _labels(selection.labels, {result.label for results in stored for result in results})
    narrowed = (_narrowed(results, selection) for results in stored if results)
    chosen = [_comparable([result for result in results if result.label in wanted], data) for results, data in narrowed]
    if not any(chosen):
        raise InputError(f"{out} holds no such runs. Run `figtrack eval` first, or give the --out that it was given.")
    return [results for results in chosen if results]


def _labels(text: str | None, stored: Collection[str]) -> Collection[str]:
    if text is None or not stored:
        return stored
    wanted = {text} if text in stored else set(between_commas(text))
    for label in wanted.difference(stored):
        raise unknown_name("stored run", label, stored)
    return wanted


def _narrowed(results: list[Result], selection: Selection) -> tuple[list[Result], list[Record]]:
    """The results on the chosen clips and, if a root was named, what those clips are there."""
    if not selection.names_data:
        return results, []
    made_on = results[0].manifest.scope
    if selection.root and not selection.dataset:
        raise InputError(f"Say which dataset is in {selection.root} with --dataset.")
    split = selection.split or (None if selection.sequences else made_on.split)
    dataset = DatasetSpec(made_on.dataset, selection.root or Path(made_on.root), split, selection.sequences).scan()
    scope = Scope.of(dataset)
    return [within(result, scope) for result in results], blank_records(dataset) if selection.root else []


def _comparable(results: list[Result], data: list[Record]) -> list[Result]:
    comparable = on_same_data(results, data)
    for result, kept in zip(results, comparable, strict=True):
        if dropped := len(result.records) - len(kept.records):
            print(f"{result.label}: {dropped} sequences were run on other data, and are left out.", file=sys.stderr)
    return [result for result in comparable if result.records]
