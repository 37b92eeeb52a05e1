"""What is kept on disk about a run, where it lies, and whether it is still current."""
