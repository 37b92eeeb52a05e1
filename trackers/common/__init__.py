"""The parts that several trackers share."""
