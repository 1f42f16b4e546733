"""Forests of hyperplane tests: `forest.split: oblique`."""
