"""A fusion of the best models of different features."""

from wordwood.registry import Method

METHOD = Method(takes="choices", models={"fusion": "model.Fusion"})
