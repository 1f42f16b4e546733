"""`save` and `load`: estimators and image pipelines as model files."""

import json
from importlib import import_module
from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.utils.validation import check_is_fitted

from wordwood.datasets.reading import DEFAULT
from wordwood.detection.detector import Detector, is_detector
from wordwood.errors import InputError
from wordwood.estimators.base import ModelEstimator, TakesImages
from wordwood.estimators.fitted import FittedClassifier, FittedImageClassifier, FittedRegressor
from wordwood.models.saved import MODEL, SavedModel
from wordwood.store import StrPath

_ESTIMATORS = (
    "RandomForestClassifier",
    "ExtraTreesClassifier",
    "ExtraTreesRegressor",
    "AdaBoostClassifier",
    "SubwindowsClassifier",
)
_DIAGNOSTICS = {"feature_importances_": "importances", "levels_": "levels"}


def save(fitted: Any, path: StrPath) -> None:
    """Write a wordwood estimator, or a Pipeline of an ImageEncoder and one, as a single file."""
    fitted = getattr(fitted, "best_estimator_", fitted)
    *before, estimator = (
        [step for _, step in fitted.steps] if isinstance(fitted, Pipeline) else [fitted]
    )
    if not isinstance(estimator, ModelEstimator) or [type(s).__name__ for s in before] not in (
        [],
        ["ImageEncoder"],
    ):
        raise InputError("save takes a wordwood estimator, alone or after one ImageEncoder")
    check_is_fitted(estimator, "model_")
    labels = getattr(estimator, "model_classes", getattr(estimator, "classes_", np.empty(0)))
    layout = {
        "n_features": estimator.model_.n_features,
        "categorical": list(estimator.categories_),
        "categories": list(estimator.categories_.values()),
    }
    layout |= getattr(before[0] if before else estimator, "reading_", DEFAULT).layout()
    if hasattr(estimator, "feature_names_in_"):
        layout["columns"] = estimator.feature_names_in_.tolist()
    described = {
        "name": type(estimator).__name__,
        "parameters": estimator.get_params(),
        "labels": labels.tolist(),
        "label_type": labels.dtype.str,
    }
    SavedModel(
        estimator.model_,
        [str(label) for label in labels],
        before[0].norm_ if before else estimator._norm,
        before[0].encoder_.state() if before else None,
        {"method": estimator.model_.type, "estimator": _plain(described), "layout": layout},
        diagnostics={
            key: getattr(estimator, name)
            for name, key in _DIAGNOSTICS.items()
            if hasattr(estimator, name)
        },
    ).save(path)


def load(path: StrPath) -> Any:
    """Open any wordwood model: from `save`, from a study's summary, exported, or a detector.

    A model with a vocabulary comes back as a Pipeline that takes images or their paths.
    """
    if is_detector(path):
        return Detector.load(path)
    saved = SavedModel.load(path)
    with MODEL.open(path):  # so that a fault below is reported as damage to this file
        estimator = _estimator(saved)
        if saved.encoder is None:
            estimator._norm = saved.norm
            return estimator
        from wordwood.encoding.encoder import load_encoder
        from wordwood.estimators.image_encoder import ImageEncoder

        encoder = load_encoder(saved.encoder)
        if encoder.n_features != saved.model.n_features:
            raise ValueError("its encoder and its model disagree in their number of features")
        return make_pipeline(
            ImageEncoder.from_encoder(encoder, saved.norm, saved.reading), estimator
        )


def _estimator(saved: SavedModel) -> ModelEstimator:
    described, layout = saved.about.get("estimator", {}), saved.about.get("layout", {})
    estimator: Any
    if described.get("name") in _ESTIMATORS:
        estimator = getattr(import_module("wordwood"), described["name"])(**described["parameters"])
    elif not saved.model.n_features:
        estimator = FittedImageClassifier()
    else:
        estimator = FittedClassifier() if saved.classes else FittedRegressor()
    estimator.model_, estimator.n_features_in_ = saved.model, saved.model.n_features
    estimator.categories_ = dict(
        zip(layout.get("categorical", []), layout.get("categories", []), strict=True)
    )
    if isinstance(estimator, TakesImages):
        estimator.reading_ = saved.reading
    if isinstance(estimator, FittedClassifier):
        estimator.set_classes(saved.classes)
    elif saved.classes:
        estimator.classes_ = np.array(
            described.get("labels", saved.classes), described.get("label_type")
        )
        if len(estimator.classes_) != len(saved.classes):
            raise ValueError("its labels and its classes disagree")
    if layout.get("columns") and saved.encoder is None:
        estimator.feature_names_in_ = np.array(layout["columns"], object)
    for name, key in _DIAGNOSTICS.items():
        if key in saved.diagnostics:
            setattr(estimator, name, saved.diagnostics[key])
    return estimator


def _plain(values: dict[str, Any]) -> dict[str, Any]:
    """As JSON values; a RandomState becomes None."""
    return json.loads(
        json.dumps(values, default=lambda v: v.item() if isinstance(v, np.generic) else None)
    )
