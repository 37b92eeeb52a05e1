import shutil

import yaml

from support import figtrack, plugin, write


def test_it_catches_a_tracker_made_worse_on_purpose(clips, tmp_path):
    assert "--update" in figtrack("regress", *clips, status=2).stderr
    figtrack("regress", *clips, "--trackers", plugin(tmp_path / "mine.py"), "--update")
    assert "0 of 6 scores fell" in figtrack("regress", *clips).stdout

    plugin(tmp_path / "mine.py", "if self.start_x == 8: frame = np.roll(frame, 2, axis=1)")
    worse = [line for line in figtrack("regress", *clips, status=1).stdout.splitlines() if line.startswith("Worse")]
    assert worse == [
        "Worse: Mine on b: mask overlap 100.0 -> 82.2 (-17.8)",
        "Worse: Mine on b: box overlap 100.0 -> 77.8 (-22.2)",
    ]
    figtrack("regress", *clips, "--tolerance", 0.25)
    figtrack("regress", *clips, "--update")
    figtrack("regress", *clips)


def test_nothing_passes_by_going_missing(clips, tmp_path):
    figtrack("regress", *clips, "--trackers", plugin(tmp_path / "mine.py"), "--update")
    baseline = (tmp_path / "results/baselines/folder.json").read_bytes()
    assert "no score of static" in figtrack("regress", *clips, "--trackers", "static", status=2).stderr
    plugin(tmp_path / "mine.py", "raise ValueError")
    figtrack("regress", *clips, "--update", status=1)
    assert (tmp_path / "results/baselines/folder.json").read_bytes() == baseline
    shutil.rmtree(tmp_path / "clips/b")
    assert "'b'" in figtrack("regress", *clips, status=2).stderr


def test_tuning_finds_a_known_optimum_for_a_plugin_and_repeats(clips, tmp_path):
    write(
        tmp_path / "drift.py",
        """
        from dataclasses import dataclass
        from figtrack import Box, Region, Tracker

        class Drift(Tracker):
            output = "box"

            @dataclass(frozen=True)
            class Parameters:
                speed: float = 0.5

            def start(self, frame, target):
                self.x = target.box.x
                return target

            def update(self, frame):
                self.x += self.parameters.speed
                return Region.from_box(Box(self.x, 10, 16, 16))
        """,
    )
    write(
        tmp_path / "fit.yaml",
        """
        trackers: [{name: "drift.py:Drift", search: {speed: [-1, 4]}}]
        datasets: [{name: folder, root: clips}]
        tuning: {generations: 12, population: 8, batch: 1, score: box_overlap}
        """,
    )
    printed = figtrack("tune", "fit.yaml").stdout
    [fitted] = yaml.safe_load(printed)
    assert abs(fitted["parameters"]["speed"] - 2) < 0.15  # the squares move 2 pixels a frame
    assert figtrack("tune", "fit.yaml", "--jobs", 1).stdout == printed


def test_a_narrow_update_keeps_the_rest_of_the_baseline(clips, tmp_path):
    figtrack("regress", *clips, "--trackers", "static", "--update")
    figtrack("regress", *clips, "--trackers", plugin(tmp_path / "mine.py"), "--update")
    figtrack("regress", *clips, "--sequences", "a", "--update")
    assert "0 of 12 scores fell" in figtrack("regress", *clips).stdout
    assert "from a box" in figtrack("regress", *clips, "--init", "mask", status=2).stderr
