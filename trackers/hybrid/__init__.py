"""SAM 2 on key frames, with optical flow and colour between them. Needs the extra `deep`."""
