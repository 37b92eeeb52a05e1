"""Running trackers over datasets, and everything made from the scores."""
