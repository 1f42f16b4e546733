"""Extremely randomised trees."""

from wordwood.registry import Method

METHOD = Method(numbers=True, estimators=("ExtraTreesClassifier", "ExtraTreesRegressor"))
