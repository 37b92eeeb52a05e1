"""Pure functions from arrays to scores. docs/scores.md states the rules."""
