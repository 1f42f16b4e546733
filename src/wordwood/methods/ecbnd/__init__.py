"""Ensembles of class-balanced nested dichotomies."""

from wordwood.registry import Method

METHOD = Method(models={"ecbnd": "model.Dichotomies"}, variants=("ecbnd_sb", "ecbnd_fba"))
