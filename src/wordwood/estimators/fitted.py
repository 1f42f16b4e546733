"""Estimators around the models that a study trained. They predict, and cannot be fitted again."""

import os
from collections.abc import Iterable
from typing import Any, NoReturn

import numpy as np
from sklearn.utils.metaestimators import available_if

from wordwood.errors import InputError
from wordwood.estimators.base import Classifier, ModelEstimator, Regressor
from wordwood.machine import thread_count


class _Fitted(ModelEstimator):
    def __init__(self, n_jobs: int | None = None) -> None:
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any) -> NoReturn:
        raise InputError("a study's model is trained by `wordwood run`, and only predicts here")


class FittedClassifier(Classifier, _Fitted):
    def decision_function(self, X: Any) -> np.ndarray:
        """The scores that the study stored, a column a class."""
        return self._scores(X)

    @available_if(lambda self: self.model_.type != "svm")
    def predict_proba(self, X: Any) -> np.ndarray:
        return self._scores(X)


class FittedRegressor(Regressor, _Fitted):
    pass


class FittedImageClassifier(FittedClassifier):
    """Takes images, as arrays or paths."""

    def _scores(self, X: Any) -> np.ndarray:
        images = as_images(X, self.model_.colour, self.model_.max_side)
        return self.model_.scores(images, thread_count(self.n_jobs))


def as_images(given: Iterable[Any], colour: bool, max_side: int | None) -> list[np.ndarray]:
    from wordwood.datasets.decoding import read_image

    return [
        read_image(image, colour, max_side)
        if isinstance(image, str | os.PathLike)
        else np.asarray(image)
        for image in given
    ]
