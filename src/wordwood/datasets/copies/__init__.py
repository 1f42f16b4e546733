"""Finds near copies among images, and the sets of them that a split must keep whole."""
