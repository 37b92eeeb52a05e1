"""VOT's scores of one target: those of the multi-start protocol (2020–2022), and those of VOTS (from 2023)."""

import numpy as np

from figtrack.core.arrays import Array
from figtrack.metrics.rows import DOES_NOT_APPLY, Part, Rows, over
from figtrack.metrics.vot import expected_overlaps, frames_before_failure

LEAST_ABSENCE = 10  # frames: ADQ is of objects that are absent for longer
NEXT_TO_NOTHING = 1e-12


def _overlaps(rows: Rows) -> Array:
    """The toolkit stores no region for the start frame, so it scores 0."""
    return np.where(rows.first, 0, rows.vot_overlap)


def _runs(rows: Rows) -> list[tuple[Array, int]]:
    """List each run's overlaps, with its number of frames before a failure."""
    return [(_overlaps(run), frames_before_failure(_overlaps(run), run.vot_visible == 1)) for run in rows.episodes()]


def accuracy(rows: Rows) -> Part:
    """Average the overlap of the tracked frames."""
    if rows.rules.protocol == "multi-start":
        tracked = np.concatenate([overlaps[:count] for overlaps, count in _runs(rows)])
        return over(tracked, weight=len(tracked)) if len(tracked) else Part(0.0, NEXT_TO_NOTHING)
    return over(_when_visible(rows, _overlaps(rows)), lambda o: o.sum() / max(np.sum(o > 0), 1), group=rows.sequence)


def robustness(rows: Rows) -> Part:
    """Take the share of frames that are tracked."""
    if rows.rules.protocol == "multi-start":
        runs = _runs(rows)
        return over(_overlaps(rows), lambda o: sum(count for _, count in runs) / len(o), weight=rows.length)
    return over(_when_visible(rows, np.sign(_overlaps(rows))), group=rows.sequence)


def eao(rows: Rows) -> Part:
    """Give the expected overlap at each length of the interval, with the number of runs that have a say there."""
    if np.isnan(_overlaps(rows)).any():
        return Part(np.nan)
    lengths = np.arange(*rows.rules.eao_interval)
    sums, counts = np.sum([expected_overlaps(overlaps, count, lengths) for overlaps, count in _runs(rows)], axis=0)
    return Part(sums / np.maximum(counts, 1), counts + NEXT_TO_NOTHING)  # where no run has a say, the curve is 0


def quality(rows: Rows) -> Part:
    """Average the overlap of all frames. An absence that is rightly reported scores 1."""
    return over(_overlaps(rows)[~rows.hidden], group=rows.sequence)


def not_reported(rows: Rows) -> Part:
    """Take the share of frames in which a visible target is reported absent."""
    return over(_when_visible(rows, (1 - np.sign(_overlaps(rows))) * (1 - _reported(rows))), group=rows.sequence)


def drifted(rows: Rows) -> Part:
    """Take the share of frames in which a visible target is reported elsewhere."""
    return over(_when_visible(rows, (1 - np.sign(_overlaps(rows))) * _reported(rows)), group=rows.sequence)


def absence_detection(rows: Rows) -> Part:
    """Take the share of frames in which an absent target is reported absent."""
    noticed = (1 - _reported(rows))[~rows.hidden & (rows.vot_visible == 0)]
    return over(noticed, group=rows.sequence) if len(noticed) > LEAST_ABSENCE else DOES_NOT_APPLY


def _reported(rows: Rows) -> Array:
    return np.where(rows.first, 0, rows.vot_reported)


def _when_visible(rows: Rows, values: Array) -> Array:
    return np.asarray(values[~rows.hidden & (rows.vot_visible != 0)])
