"""Discrete AdaBoost and SAMME."""

from wordwood.registry import Method

METHOD = Method(models={"adaboost": "model.Boosted"}, estimators=("AdaBoostClassifier",))
