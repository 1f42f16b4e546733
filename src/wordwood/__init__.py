"""Image classification with visual words and tree ensembles."""

from importlib import import_module
from typing import Any

# Imported on first use: a workflow job often takes less time than scikit-learn takes to load.
_HOMES = {
    "AdaBoostClassifier": "estimators.adaboost",
    "Detector": "detection.detector",
    "ExtraTreesClassifier": "estimators.extra_trees",
    "ExtraTreesRegressor": "estimators.extra_trees",
    "ImageEncoder": "estimators.image_encoder",
    "InputError": "errors",
    "RandomForestClassifier": "estimators.forest",
    "SubwindowsClassifier": "estimators.subwindows",
    "Vocabulary": "encoding.vocabulary",
    "dense_sift": "features.sift",
    "load": "estimators.persistence",
    "read_image": "datasets.decoding",
    "save": "estimators.persistence",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wordwood' has no attribute {name!r}")
    return getattr(import_module(f"wordwood.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
