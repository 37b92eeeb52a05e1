"""What can be run: the text of `figtrack list`."""

import dataclasses
import textwrap

from figtrack.datasets.registry import BUILT_IN as OUR_DATASETS
from figtrack.datasets.registry import known_datasets, layout_of
from figtrack.experiments.report.text import aligned
from figtrack.experiments.run.identity import identify
from figtrack.experiments.run.options import Options
from figtrack.experiments.spec import TrackerSpec
from figtrack.trackers.registry import BUILT_IN, DENSE_CRF, installed_plugins, missing_extras, resolve


def overview() -> str:
    """List the trackers and the datasets. No plugin or network is imported, so nothing broken can stop this."""
    entries = [(name, entry.summary) for name, entry in BUILT_IN.items()]
    entries.append((f"NAME{DENSE_CRF}", "any mask tracker, sharpened by a dense CRF"))
    trackers = [
        [name, f"{text} (needs: {command})" if (command := missing_extras(name)) else text] for name, text in entries
    ]
    trackers += [[name, f"plugin: {entry.value}"] for name, entry in installed_plugins().items()]
    datasets = [
        [name, layout_of(name).title, ", ".join(layout_of(name).splits)]
        if name in OUR_DATASETS
        else [name, f"plugin: {entry.value}", ""]
        for name, entry in known_datasets().items()
    ]
    defaults = [
        textwrap.fill(
            f"{name}: "
            + ", ".join(f"{key}={value}" for key, value in dataclasses.asdict(resolve(name, {})[1]).items()),
            width=110,
            subsequent_indent="    ",
        )
        for name in ("amct", "crf", "meanshift")
    ]
    return "\n\n".join(
        [
            aligned(trackers, ["tracker", ""], labels=2),
            "Parameters (`figtrack list TRACKER` explains any tracker's):\n" + "\n".join(defaults),
            aligned(datasets, ["dataset", "", "splits"], labels=3),
        ]
    )


def parameters_of(name: str) -> str:
    """Describe a tracker's parameters."""
    spec = TrackerSpec(name)
    identify([spec], Options()).of(spec)  # a plugin that crashes on import does so in a worker
    settings = resolve(name, {})[1]
    rows = [
        [field.name, str(getattr(settings, field.name)), field.metadata.get("description", "")]
        for field in dataclasses.fields(settings)
    ]
    return aligned(rows, ["parameter", "default", ""], labels=3) if rows else f"{name} has no parameters."
