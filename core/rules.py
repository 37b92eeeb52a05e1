"""Where datasets differ in how mask overlap is scored."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rules:
    """The defaults are those of DAVIS."""

    first_mask_counts: bool = True
    empty_truth_scores_zero: bool = False  # otherwise such a frame is left out
