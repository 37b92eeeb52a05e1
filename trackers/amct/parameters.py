"""AMCT's parameters. docs/trackers.md lists where the defaults leave the paper's."""

from dataclasses import dataclass
from typing import Literal

from figtrack.trackers.base import parameter


@dataclass(frozen=True)
class AmctParameters:
    pixels: int = parameter(40_000, "working pixels in the search region", ge=256, le=2_000_000)
    flow_pixels: int = parameter(12_000, "working pixels for optical flow", ge=1024, le=2_000_000)
    margin: float = parameter(0.5, "search margin on each side, as a share of the target's size", gt=0)
    shrinking: float = parameter(1.0, "the most that the search region shrinks in a frame, as a share", gt=0, le=1)
    superpixels: int = parameter(600, "most superpixels in the search region", ge=4, le=5000)
    compactness: float = parameter(20.0, "SLIC's weight of distance against Lab colour", gt=0)

    regressor: bool = parameter(True, "weigh edges by SVR scores (Eq. 6), not by colour (Eq. 11)")
    svr_cost: float = parameter(10.0, "C (Eq. 3)", gt=0)
    svr_epsilon: float = parameter(0.1, "ε (Eq. 3)", ge=0, lt=1)
    svr_gamma: float = parameter(1.0, "γ (Eq. 4), in standard deviations of colour", ge=0.1)
    score_sigma: float = parameter(0.25, "σ_r (Eq. 6), on scores clipped to ±1", gt=0)
    colour_sigma: float = parameter(0.05, "σ_c (Eq. 11), on Lab distances rescaled to 0–1", gt=0)
    temporal_weight: float = parameter(0.5, "factor on the weight of inter-frame edges", gt=0)

    absorbing: float = parameter(3.0, "πa / πt (Eq. 8); 1 gives Figure 2c", gt=0)
    modified_time: bool = parameter(True, "count visits to the previous figure only (Eq. 9); off gives Figure 3c")
    longest_time: float = parameter(255.0, "steps at which absorption times are clipped", gt=0)
    threshold: float = parameter(0.8, "the figure's least absorption time, as a share of the mean", gt=0)

    appearance: bool = parameter(True, "choose among connected parts by colour histogram (Section 5.2)")
    merge_hops: Literal[1, 2] = parameter(2, "hops within which parts are connected; 1 gives Figure 4, left")
    least_part: float = parameter(0.1, "a part under this share of the largest cannot be chosen", ge=0, le=1)
    histogram_rate: float = parameter(0.1, "w_c (Eq. 10), per frame", ge=0, le=1)

    first_margin: float = parameter(0.25, "margin around a first box, as a share of its size", gt=0)
    first_absorbing: float = parameter(5.0, "πa / πt in the first frame (Section 5.3)", gt=0)
    first_longest_time: float = parameter(2000.0, "`longest_time` in the first frame", gt=0)
    first_threshold: float = parameter(0.8, "`threshold` in the first frame", gt=0)
