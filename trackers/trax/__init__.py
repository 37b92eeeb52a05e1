"""Trackers in another environment or language, over VOT's TraX protocol. Needs the extra `trax`."""
