"""How scores and trackers are shown, the same everywhere."""

import math
import zlib
from dataclasses import dataclass

TITLES = {
    "mask_overlap": "mask overlap",
    "box_overlap": "box overlap",
    "mask_auc": "mask AUC",
    "box_auc": "box AUC",
    "precision": "precision",
    "j_mean": "J",
    "f_mean": "F",
    "fps": "fps",
}
RULES = (
    "Overlap: mean IoU as in the AMCT paper; masks include the first frame (except on NR), boxes do not.",
    "AUC, and precision at 20 px: as in OTB. J and F: as in DAVIS, without the first and last frame.",
    "Scores are in percent, averaged over targets. fps: inside the tracker, on one thread.",
)


def shown(value: float, score: str = "") -> str:
    if math.isnan(value):
        return "n/a"
    if score == "fps":
        return f"{value:.2f}" if value < 1 else f"{value:.1f}" if value < 100 else f"{value:.0f}"
    return f"{100 * value:.1f}"


@dataclass(frozen=True)
class Style:
    colour: str
    dashes: tuple[int, ...] = ()


# Colours from the Okabe–Ito and Tol palettes, which are safe for colour-blind readers. Variants differ by dash.
_STYLES = {
    "amct": Style("#0072B2"),
    "amct-nr": Style("#56B4E9", (1, 1)),
    "amct-na": Style("#56B4E9", (4, 2)),
    "amct-cnn": Style("#009E73"),
    "amct+densecrf": Style("#882255"),
    "crf": Style("#D55E00"),
    "meanshift": Style("#E69F00", (4, 2)),
    "csrt": Style("#CC79A7"),
    "static": Style("#888888", (1, 1)),
    "sam2": Style("#332288"),
    "hybrid": Style("#117733"),
    "hybrid-fast": Style("#117733", (4, 2)),
}
_OTHER_COLOURS = ("#44AA99", "#AA4499", "#999933", "#CC6677", "#DDAA33", "#6699CC", "#997700", "#661100")
_OTHER_DASHES = ((), (6, 2), (6, 2, 1, 2), (2, 2), (6, 2, 1, 2, 1, 2))


def style_of(label: str) -> Style:
    """Depends on the label alone, so a tracker looks the same in every plot and report."""
    dashes, colour = divmod(zlib.crc32(label.encode(errors="replace")), len(_OTHER_COLOURS))
    return _STYLES.get(label, Style(_OTHER_COLOURS[colour], _OTHER_DASHES[dashes % len(_OTHER_DASHES)]))
