"""Mask files: decoding one (`picture`), counting a clip's shades (`census`), and what they mean (`legend`)."""
