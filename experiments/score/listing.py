"""Finding the files of results that were made elsewhere, as each toolkit lays them out."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import count, takewhile
from pathlib import Path

import numpy as np

from figtrack.core.boxfile import BOX_SUFFIXES
from figtrack.core.errors import InputError
from figtrack.core.files import files_in, folders_in, loosely, nearest_folders, number_in
from figtrack.core.images import images_in
from figtrack.core.masks.reading import AsNeeded
from figtrack.core.rules import ProtocolName, Rules
from figtrack.datasets.model import Clip, Dataset
from figtrack.datasets.reading import pair_by_name
from figtrack.experiments.episodes import Episode
from figtrack.experiments.score.measuring import Examination
from figtrack.experiments.score.predictions import Files, MaskFolder, Predictions, mask_folder_names, saved_predictions
from figtrack.experiments.score.theirmasks import TheirLegend
from figtrack.experiments.score.toolkits import OtbRuns, VotRuns, anchor_file_stem
from figtrack.experiments.store.folders import RunFolder
from figtrack.experiments.store.queries import Run

SEARCH_DEPTH = 3
USUAL_FOLDERS = ("masks", "baseline")  # the one to take, where several beside each other hold results


class Listing:
    """A results folder's mask folders and files, by loose name."""

    def __init__(self, folder: Path, rules: Rules, label: str = "") -> None:
        self.folder, self._rules, self._label = folder, rules, label
        self._own_run = RunFolder(folder) if (folder / "run.json").is_file() else None
        children = folders_in(folder)
        self._folders = {self._key(path): path for child in children for path in (child, *folders_in(child))}
        files = (path for home in (folder, *children) for path in files_in(home, (*BOX_SUFFIXES, ".bin", ".mat")))
        self._files = {self._key(path.with_suffix("")): path for path in files}
        # A toolkit's file is named `<sequence>_…`: in OTB's folder of MATLAB files, or in its sequence's own folder.
        self._matlab = [path for path in self._files.values() if path.suffix.lower() == ".mat"]
        self._owners = {loosely(path.stem.rpartition("_")[0]) for path in self._matlab}
        in_homes = (path for path in self._files.values() if path.parent != folder)
        self._owners |= {loosely(path.parent.name) for path in in_homes if path.name.startswith(f"{path.parent.name}_")}

    def _key(self, path: Path) -> str:
        return loosely(path.relative_to(self.folder).as_posix())

    @property
    def protocol(self) -> ProtocolName:
        """The protocol that these results seem to be of."""
        if self._own_run and (manifest := self._own_run.manifest()):
            return manifest.scope.rules.protocol
        return "multi-start" if any(re.fullmatch(r"(.+)-\1-(.+-)?\d{8}", key) for key in self._files) else "one-pass"

    def mentions(self, clip: Clip) -> bool:
        """Say whether anything here is named after a clip."""
        if self._own_run:
            return True
        names = [loosely(name) for name in (clip.name, *clip.names.values(), *clip.also_called)]
        has_files = any(name in self._files or name in self._owners for name in names)
        return has_files or any(self._mask_folder(name, clip) for name in (clip.name, *clip.names.values()))

    def results(self, clip: Clip, episode: Episode) -> list[Predictions]:
        """Find an episode's results: none, one, or one for each repetition."""
        if self._own_run:
            saved = saved_predictions(self._own_run.outputs(episode.name), clip, episode)
            return [saved] if all(path.exists() for path in saved.box_files.values()) else []
        if matlab := self._matlab_file(clip):
            return [OtbRuns.of(clip, episode, matlab, self._rules.protocol)]
        if self._rules.protocol == "multi-start":
            files = self._each(clip, episode, f"{{home}}/{anchor_file_stem('{stem}', episode)}")
            return [VotRuns(clip, episode, files)] if files else []
        if self._rules.protocol != "one-pass":
            return []
        if masks := self._masks(clip, episode):
            return [Files(clip, episode, masks, {})]
        from_zero = self._rules.boxes_from_zero and not (self.folder.parent / "run.json").exists()
        if files := self._each(clip, episode, "{name}") or self._each(clip, episode, "{alias}"):
            return [Files(clip, episode, (), files, from_zero)]
        repeated = takewhile(bool, (self._each(clip, episode, f"{{home}}/{{stem}}_{n:03d}") for n in count(1)))
        runs = [(replace(episode, name=f"{n:03d}" if n > 1 else ""), files) for n, files in enumerate(repeated, 1)]
        if self._rules.vot_overlap:
            return [VotRuns(clip, *run) for run in runs]
        return [Files(clip, repetition, (), files, from_zero) for repetition, files in runs]

    def _each(self, clip: Clip, episode: Episode, pattern: str) -> dict[int, Path]:
        """Find a file for each of an episode's targets, or none at all."""
        found = {}
        for target in episode.starts:
            name, alias = clip.names[target], next(iter(clip.also_called), "")
            key = pattern.format(name=name, alias=alias, home=name.partition("/")[0], stem=name)
            if loosely(key) not in self._files:
                return {}
            found[target] = self._files[loosely(key)]
        return found

    def _matlab_file(self, clip: Clip) -> Path | None:
        """OTB's toolkit keeps all trackers' results in one folder, as `<sequence>_<tracker>.mat`."""
        for name in map(loosely, (clip.name, *clip.also_called)):
            named = [p for p in self._matlab if loosely(p.stem.rpartition("_")[0]) == name]
            chosen = [path for path in named if path.stem.lower().endswith(f"_{self._label.lower()}")] or named
            if len(chosen) > 1:
                trackers = ", ".join(path.stem.rpartition("_")[2] for path in chosen)
                raise InputError(f"{self.folder} holds the results of {trackers}. Choose one with --label.")
            if chosen:
                return chosen[0]
        return None

    def _mask_folder(self, name: str, clip: Clip) -> Path | None:
        """Find a folder of masks. The only object's may lie in a sub-folder, as in SA-V, or lack one."""
        names = (name, *clip.also_called) if name == clip.name else (name,)
        folder = next((self._folders[loosely(one)] for one in names if loosely(one) in self._folders), None)
        if folder and not images_in(folder):
            inner = [child for child in folders_in(folder) if images_in(child)]
            return inner[0] if len(inner) == 1 and not clip.objects else None
        return folder

    def _masks(self, clip: Clip, episode: Episode) -> list[MaskFolder]:
        found = []
        for name, labels in mask_folder_names(clip, episode).items():
            folder = self._mask_folder(name, clip)
            if folder is None or not (paths := dict(sorted(pair_by_name(clip.frames.names, folder).masks.items()))):
                return []
            found.append(MaskFolder(paths, labels, AsNeeded([*paths.values()], TheirLegend(clip, paths))))
        return found

    def missing(self, examination: Examination, found: Sequence[Predictions]) -> Iterator[str]:
        """Say what an episode's results lack."""
        clip, episode = examination.clip, examination.episode
        if not found:
            which = f" for the episode {episode.name}" if episode.name else ""
            yield f"{self.folder / clip.name} has no results{which}. Add them, or choose with --sequences."
        for folder in (folder for one in found if isinstance(one, Files) for folder in one.masks):
            started = np.arange(len(episode.frames)) >= min(
                episode.frames.index(episode.starts[t]) for t in folder.labels
            )
            needed = np.any([examination.inner(target) for target in folder.labels], axis=0) & started
            yield from _gaps(folder.paths, np.array(episode.frames)[needed].tolist(), clip.frames.names)


def _gaps(paths: Mapping[int, Path], needed: Sequence[int], names: Sequence[str]) -> Iterator[str]:
    folder = next(iter(paths.values())).parent
    for index in needed:
        if index not in paths or not paths[index].exists():
            yield f"{folder / names[index]}.png is missing. Only the first and last frames may be left out."
    first, last = (number_in(name) or 0 for name in (names[0], names[-1]))
    for stray in pair_by_name(names, folder).strays:  # with the other end missing, every mask is off by one
        other_end = {last + 1: 0, first - 1: len(names) - 1}.get(number_in(stray.stem) or 0)
        if other_end is not None and other_end not in paths:
            yield f"{stray} is outside the frames {names[0]}–{names[-1]}. Number the masks as the frames are."


def find_listing(folder: Path, dataset: Dataset, label: str) -> Listing:
    """Open a folder of results, or the one below it that holds them, as after unpacking an archive."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder. Give the folder that holds the results.")
    listing = cache(lambda one: Listing(one, dataset.rules, label))
    found = nearest_folders(folder, lambda one: any(map(listing(one).mentions, dataset.clips)), SEARCH_DEPTH)
    found = [one for one in found if one.name in USUAL_FOLDERS] or found
    if len(found) > 1:
        raise InputError(f"Both {found[0]} and {found[1]} hold results. Give one as --predictions.")
    return listing(found[0] if found else folder)


def predictions_of(run: Run, clip: Clip, episode: Episode, repetition: str | None = None) -> Predictions:
    """Open the files behind a stored run's episode. Raises `InputError` if results from elsewhere have gone."""
    if not run.manifest.predictions:
        return saved_predictions(run.folder.outputs(episode.name), clip, episode)
    label = run.manifest.asked_label or run.label
    listing = _listing_of(run.manifest.predictions, run.scope.rules, label, run.records[0].batch)
    for found in listing.results(clip, episode):
        if repetition in (None, found.episode.name):
            return found
    raise InputError(f"{listing.folder} no longer has the results of {clip.name}.")


@cache
def _listing_of(folder: str, rules: Rules, label: str, _batch: str) -> Listing:
    return Listing(Path(folder), rules, label)
