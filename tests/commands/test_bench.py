"""That the benchmark runs and adds up. Its figures are not judged here."""

import re

from support import figtrack


def test_trackers_beside_the_reference_with_their_stages():
    printed = figtrack("bench", "--dataset", "demo", "--only", "trackers", "--trackers", "amct", "--frames", 3).stdout
    assert re.search(r"^csrt .* 1\.00×$", printed, re.MULTILINE)
    total = float(re.search(r"^amct +([\d.]+)", printed, re.MULTILINE)[1])
    stages = dict(re.findall(r"(\w+) ([\d.]+)", printed.partition("amct, ms per frame:")[2]))
    assert {"flow", "superpixels", "regressor", "absorption"} < set(stages)
    assert abs(sum(map(float, stages.values())) - total) < 0.5
