"""Reading what format 1 stored as if format 2 had. The files themselves are left as they are."""

from pathlib import Path
from typing import Any

import numpy as np

from figtrack.core.arrays import Array, structured

NEVER_CURRENT = {"format:1": "unobserved"}  # format 1 did not record what a tracker read


def manifest_from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    tracker, predictions = content["tracker"], content["predictions"]
    file, _, class_name = tracker["name"].rpartition(":")
    files = [source for source in tracker["sources"] if file and Path(source).name == Path(file).name]
    origin = predictions or (f"{files[0]}:{class_name}" if files else tracker["name"])
    inputs = {f"path:{predictions}": tracker["files"]["predictions"]} if predictions else NEVER_CURRENT
    return content | {"tracker": tracker | {"origin": origin, "fingerprint": content["fingerprint"], "inputs": inputs}}


def record_from_format_1(content: dict[str, Any], made: float, version: str, inputs: Any) -> dict[str, Any]:
    """Convert a record. Format 1 kept the tracker's `version` and `inputs` in the run's manifest."""
    targets, tables = content["targets"], content["tables"]
    rows = [_rows(place, columns, content["frames"]) for place, columns in enumerate(tables)]
    return content | {
        "attributes": dict.fromkeys(targets, content["attributes"]),
        "steps": content["frames"] * len(targets),
        "version": version,
        "inputs": inputs,
        "reusable": False,
        "batch": content["tracker"],
        "made": made,
        "table": np.concatenate(rows) if rows else None,
    }


def _rows(place: int, old: dict[str, list[Any]], length: int) -> Array:
    frame, present = np.array(old["frame"], int), np.array(old["present"], bool)
    measured = {name: np.array(old[name], float) for name in ("mask_iou", "boundary_f", "box_iou", "centre_error")}
    columns = {
        "target": np.full(len(frame), place),
        "frame": frame,
        "step": frame,
        "inner": (frame > 0) & (frame < length - 1),
        "present": present,
        "hidden": np.zeros(len(frame), bool),
        "true_area": np.array(old["true_area"], int),
        **measured,
        "otb_iou": np.where(frame == 0, 1.0, measured["box_iou"]),
        "otb_error": np.where(frame == 0, 0.0, measured["centre_error"]),
    }
    return structured(columns)
