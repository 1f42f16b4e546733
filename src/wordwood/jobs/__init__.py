"""Artefacts that are named by what made them, and the jobs that make them."""
