"""Metrics and summaries, derived from stored scores."""
