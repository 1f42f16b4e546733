"""Turns a config into the artefacts that a run needs. The workflow only schedules them."""
