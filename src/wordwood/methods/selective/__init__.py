"""Forests that keep only the trees that they need."""

from wordwood.registry import Method

METHOD = Method(others=("selective", "unselected"))
