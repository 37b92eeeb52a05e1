"""Defaults that the command line shows in its help, before it imports anything heavy."""

from pathlib import Path

RUNS = Path("results/runs")
TIME_LIMIT = 300.0  # seconds for one frame
