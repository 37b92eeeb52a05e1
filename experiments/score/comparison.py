"""Which tracker is better, by how much, and where."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from figtrack.core.errors import InputError
from figtrack.experiments.score.table import Scoreboard
from figtrack.metrics.means import interval
from figtrack.metrics.measures import OfMasks
from figtrack.metrics.scores import headline, score_named

FALLBACKS = ("mask_overlap", "j_mean", "box_overlap")
LEAST_VIDEOS = 5  # a bootstrap over fewer says little


def widest(boards: Sequence[Scoreboard]) -> Scoreboard:
    """Pick the run that others are held against: the first with the most clips, among the up-to-date ones."""
    return max(boards, key=lambda board: (not board.run.caveats, len(board.run.clips)))


def comparable(boards: Sequence[Scoreboard]) -> list[Scoreboard]:
    """Keep the runs whose means can stand side by side: on the same clips, scored by the same code, and not failed."""
    best = widest(boards).run
    alike = (b for b in boards if set(b.run.clips) == set(best.clips) and b.run.scored_by == best.scored_by)
    return [board for board in alike if not board.run.failures]


def require_comparable(boards: Sequence[Scoreboard]) -> None:
    """Raise `InputError` unless all the runs' means can stand side by side."""
    if unlike := [board.run for board in boards if board not in comparable(boards)]:
        causes = "; ".join(f"{run.label}: {run.status or ', '.join(run.caveats) or run.heading}" for run in unlike)
        raise InputError(
            f"Not all runs are finished on the same sequences ({causes}). "
            "Finish them, or choose with --trackers, --split or --sequences."
        )


def reservations(boards: Sequence[Scoreboard], scores: Sequence[str]) -> list[str]:
    """Say in sentences where the data does not suit these scores."""
    board = widest(boards)
    return [*_partly_scored(board, scores), *(_too_short_for_eao(board) if "eao" in scores else [])]


def _too_short_for_eao(board: Scoreboard) -> list[str]:
    """Say in a sentence if EAO's interval holds lengths that no run reaches."""
    low, high = board.rules.eao_interval
    longest = max((int(rows.step.max(initial=0)) + 1 for rows in board.rows.values()), default=high)
    if longest >= high:
        return []
    return [
        f"The longest run has {longest} frames, but EAO averages over lengths from {low} to {high}. Beyond its runs, a "
        "tracker that never fails gets 0, as in VOT's toolkit. To rank by EAO, give a shorter --eao-interval."
    ]


def _partly_scored(board: Scoreboard, scores: Sequence[str]) -> list[str]:
    """Say in a sentence which of these means leave out targets that have no true masks, if any do."""
    scored = [name for name in board.rows if name not in board.unscored]
    with_masks = sum(bool((board.rows[name].true_area >= 0).any()) for name in scored)
    of_masks = [score_named(name) for name in scores if name != "fps" and board.has(name)]
    titles = [score.title for score in of_masks if any(isinstance(need, OfMasks) for need in score.needs)]
    if not titles or with_masks == len(scored):
        return []
    return [f"Only {with_masks} of the {len(scored)} targets have true masks, and count for {', '.join(titles)}."]


def preferred_scores(board: Scoreboard) -> list[str]:
    """List the scores to rank by, best first: the dataset's own, and then those that any results may have."""
    return list(dict.fromkeys([*headline(board.rules)[:1], *FALLBACKS]))


def main_score(boards: Sequence[Scoreboard]) -> str:
    """Choose the score to rank by."""
    choices = preferred_scores(boards[0])
    return next((score for score in choices if any(board.has(score) for board in boards)), choices[0])


@dataclass(frozen=True)
class Difference:
    """One tracker's score minus another's, on the targets that both have.

    Attributes:
        mean: The difference of the two scores, in 0–1.
        low: The lower end of its 95% interval, from a paired bootstrap over videos.
        high: The upper end.
        per_target: The difference on each target, largest first.
    """

    first: str
    second: str
    score: str
    mean: float
    low: float
    high: float
    videos: int
    per_target: dict[str, float] = field(repr=False)

    @property
    def decided(self) -> bool:
        """Whether the interval excludes zero, on enough videos to trust it."""
        return (self.low > 0 or self.high < 0) and self.videos >= LEAST_VIDEOS

    @property
    def _sign(self) -> int:
        """1 if the first is ahead, and −1 if the second is."""
        return 1 if (self.mean >= 0) == score_named(self.score).higher_is_better else -1

    @property
    def verdict(self) -> str:
        ahead, behind = (self.first, self.second)[:: self._sign]
        if self.decided:
            return f"{ahead} is better than {behind}."
        if self.videos < LEAST_VIDEOS:
            return f"Too few sequences to tell {ahead} from {behind}."
        return f"Neither {ahead} nor {behind} is clearly better."

    @property
    def evidence(self) -> str:
        scale = math.copysign(100, self.mean)
        low, high = sorted((scale * self.low, scale * self.high))
        wins = sum(scale * difference > 0 for difference in self.per_target.values())
        return (
            f"{(self.first, self.second)[:: self._sign][0]} leads by {scale * self.mean:.1f} points of "
            f"{score_named(self.score).title} (95% interval {low:+.1f} to {high:+.1f}), "
            f"and is ahead on {wins} of {len(self.per_target)} targets."
        )

    def __str__(self) -> str:
        return f"{self.verdict} {self.evidence}"


def difference(first: Scoreboard, second: Scoreboard, score: str | None = None) -> Difference:
    """Compare two runs by a score, or by the best one that both have. Raises `InputError` if they cannot be."""
    pair = f"{first.label} and {second.label}"
    if first.run.scored_by != second.run.scored_by:
        raise InputError(f"{pair} were scored by different code. Put their dataset back, or run them again.")
    shared = [name for name in first.targets if name in second.run.targets]
    for choice in ([score] if score else preferred_scores(first)) if shared else ():
        ours, theirs = first.weighted(choice, shared), second.weighted(choice, shared)
        if found := interval(ours, minus=theirs):
            gaps = zip(shared, (ours.each() - theirs.each()).tolist(), strict=True)
            per_target = dict(sorted((gap for gap in gaps if not math.isnan(gap[1])), key=lambda gap: -gap[1]))
            videos = len({first.run.targets[name].sequence for name in per_target})
            return Difference(first.label, second.label, choice, found.mean, found.low, found.high, videos, per_target)
    raise InputError(f"{pair} have no {score or 'score'} on the same targets, or one of them failed.")
