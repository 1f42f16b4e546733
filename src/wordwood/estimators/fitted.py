"""Estimators around the models that a study trained. They predict, and cannot be fitted again."""

from typing import Any, NoReturn

import numpy as np
from sklearn.utils.metaestimators import available_if

from wordwood.errors import InputError
from wordwood.estimators.base import Classifier, ImageClassifier, ModelEstimator, Regressor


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


class FittedImageClassifier(ImageClassifier, _Fitted):
    pass
