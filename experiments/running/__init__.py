"""From an experiment to stored, scored runs."""
