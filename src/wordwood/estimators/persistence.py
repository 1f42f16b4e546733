"""`save` and `load`, which turn estimators and image pipelines into model files and back."""

from typing import Any

import numpy as np
from sklearn.pipeline import Pipeline, make_pipeline

from wordwood import registry
from wordwood.detection.detector import Detector, is_detector
from wordwood.errors import InputError
from wordwood.estimators.base import DIAGNOSTICS, ModelEstimator, TakesImages
from wordwood.estimators.fitted import FittedClassifier, FittedImageClassifier, FittedRegressor
from wordwood.estimators.image_encoder import ImageEncoder
from wordwood.files import StrPath
from wordwood.models.blank import BlankTrackingImages
from wordwood.models.reviewing_predictor import ReviewingPredictor
from wordwood.models.saved import MODEL, SavedModel


class ImagePipeline(Pipeline):
    """An ImageEncoder and a classifier. It takes images as paths or arrays.

    Colour arrays are RGB. `cv2.imread` gives BGR, so convert its result with
    `cv2.cvtColor(image, cv2.COLOR_BGR2RGB)`.
    """

    def review(self, X: Any) -> np.ndarray:
        """Return, for each image, why a person should look at its answer, or ""."""
        encoder = self[0]
        images = BlankTrackingImages(encoder.images(X))
        reviews = self[-1]._reviews(encoder.rows(images))
        images.flag_blanks(reviews)
        return reviews


def save(fitted: Any, path: StrPath) -> None:
    """Write a fitted model as a single file, which `load` and `wordwood predict` read.

    Parameters
    ----------
    fitted : estimator
        A wordwood estimator, a Pipeline of an ImageEncoder and such an estimator, or a search such
        as GridSearchCV whose best estimator is either.
    path : str or path
        The file to write. It is HDF5, and its name usually ends in `.h5`.
    """
    encoder, estimator = _encoder_and_estimator(getattr(fitted, "best_estimator_", fitted))
    saved = estimator._saved_model()
    if encoder is not None:
        saved.norm = encoder.norm_
        saved.encoder = encoder.encoder_.state()
        saved.about["layout"] |= encoder.reading_.layout()
    saved.save(path)


def load(path: StrPath) -> Any:
    """Open any wordwood model.

    Colour arrays are RGB. `cv2.imread` gives BGR, so convert its result with
    `cv2.cvtColor(image, cv2.COLOR_BGR2RGB)` before you give it to the model.

    Parameters
    ----------
    path : str or path
        A file that `save` or `wordwood export` wrote, or a `model` that a study's summary names.

    Returns
    -------
    model : estimator, Pipeline or Detector
        A model with an encoder comes back as a Pipeline that takes images or their paths.
    """
    if is_detector(path):
        return Detector.load(path)
    predictor = ReviewingPredictor.checked(path)
    with MODEL.open(path):  # It reports a fault below as damage to the file.
        estimator = _fitted_estimator(predictor)
        norm = predictor.saved.norm
        if predictor.encoder is None:
            estimator._norm = norm
            return estimator
        encoder = ImageEncoder.from_encoder(predictor.encoder, norm, predictor.reading)
        return ImagePipeline(make_pipeline(encoder, estimator).steps)


def _encoder_and_estimator(fitted: Any) -> tuple[ImageEncoder | None, ModelEstimator]:
    """Take apart what `save` is given, and refuse what a model file cannot hold."""
    steps = [step for _, step in fitted.steps] if isinstance(fitted, Pipeline) else [fitted]
    if isinstance(steps[-1], ModelEstimator):
        if len(steps) == 1:
            return None, steps[0]
        # A subclass may transform images in a way that the file would not record.
        if len(steps) == 2 and type(steps[0]) is ImageEncoder:
            return steps[0], steps[1]
    raise InputError("save takes a wordwood estimator, alone or after one ImageEncoder")


def _fitted_estimator(predictor: ReviewingPredictor) -> ModelEstimator:
    """Return an estimator with all the attributes that fitting would have given it."""
    saved = predictor.saved
    layout = predictor.layout
    estimator = _unfitted_estimator(predictor)
    estimator.model_ = saved.model
    estimator.n_features_in_ = saved.model.n_features
    estimator.reviewer_ = predictor.reviewer
    estimator._learnt = saved.learnt
    if predictor.normal is not None:
        keys = layout.keys() & {"normal", "good_parts_only"}
        estimator._normal_layout = {key: layout[key] for key in sorted(keys)}
    estimator.categories_ = dict(
        zip(layout.get("categorical", []), layout.get("categories", []), strict=True)
    )
    if isinstance(estimator, TakesImages):
        estimator.reading_ = predictor.reading
    if isinstance(estimator, FittedClassifier):
        estimator.set_classes(saved.classes)
    elif predictor.target.has_classes:
        estimator.classes_ = _saved_labels(saved)
    if layout.get("columns") and saved.encoder is None:
        estimator.feature_names_in_ = np.array(layout["columns"], object)
    for attribute, key in DIAGNOSTICS.items():
        if key in saved.diagnostics:
            setattr(estimator, attribute, saved.diagnostics[key])
    return estimator


def _unfitted_estimator(predictor: ReviewingPredictor) -> ModelEstimator:
    """Build the estimator that saved the file or, for a study's model, one that only predicts."""
    description = predictor.saved.about.get("estimator", {})
    home = registry.estimators().get(description.get("name"))
    if home is not None:
        estimator = registry.member(*home)(**description["parameters"])
        if isinstance(getattr(estimator, "class_weight", None), list):  # It was stored as pairs.
            estimator.class_weight = dict(estimator.class_weight)
        return estimator
    if predictor.model.takes_images:
        return FittedImageClassifier()
    return FittedClassifier() if predictor.target.has_classes else FittedRegressor()


def _saved_labels(saved: SavedModel) -> np.ndarray:
    """Return the labels of an estimator that saved itself, in the type that they had."""
    description = saved.about["estimator"]
    labels = np.array(description.get("labels", saved.classes), description.get("label_type"))
    if len(labels) != len(saved.classes):
        raise ValueError("its labels and its classes disagree")
    return labels
