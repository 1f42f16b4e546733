"""What the estimators share: checking input, and turning a fitted model's scores into answers."""

import numbers
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from wordwood.datasets.reading import Reading
from wordwood.encoding.normalise import normalise
from wordwood.errors import InputError
from wordwood.estimators.categories import Categories, find_categories, numbered
from wordwood.machine import thread_count
from wordwood.seeds import derive
from wordwood.store import StrPath

COUNT = Interval(numbers.Integral, 1, None, closed="left")
_DTYPES = [np.float64, np.float32, np.uint8]


class ModelEstimator(BaseEstimator):
    """Once fitted, holds `model_`, and `categories_`: the names in each categorical column."""

    model_: Any
    categories_: Categories
    n_jobs: int | None
    random_state: Any
    _norm = "none"  # of a loaded model that normalises ready features itself

    def save(self, path: StrPath) -> None:
        """Write a versioned HDF5 file, which `wordwood.load` and `wordwood predict` read."""
        from wordwood.estimators.persistence import save

        save(self, path)

    def _training_data(
        self, X: Any, y: Any, sample_weight: ArrayLike | None
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray | None]:
        """(rows, targets, weights), where targets are class numbers or floats."""
        self.categories_ = find_categories(X)
        numeric = isinstance(self, RegressorMixin)
        rows, y = validate_data(
            self, numbered(X, self.categories_), y, dtype=_DTYPES, order="C", y_numeric=numeric
        )
        weights = None
        if sample_weight is not None:
            weights = _check_sample_weight(
                sample_weight, rows, dtype=float, ensure_non_negative=True
            )
        if numeric:
            targets = y.astype(float)
        else:
            check_classification_targets(y)
            self.classes_, targets = np.unique(y, return_inverse=True)
        if weights is not None and not weights.any():
            raise InputError("all sample weights are zero")
        if weights is not None and not weights.all():  # such rows must not even shape the bins
            rows, targets, weights = (array[weights > 0] for array in (rows, targets, weights))
        return rows, targets, weights

    def _rows(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "model_")
        rows = validate_data(
            self, numbered(X, self.categories_), dtype=_DTYPES, order="C", reset=False
        )
        return rows if self._norm == "none" else normalise(rows, self._norm)

    def _scores(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.model_.scores(rows, thread_count(self.n_jobs))

    def _seed(self) -> int:
        """A whole-number `random_state` gives the trees of the pipeline with that `seed`."""
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        return derive(int(seed), "trees")


class Classifier(ClassifierMixin, ModelEstimator):
    def predict(self, X: Any) -> np.ndarray:
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]


class TakesImages(ModelEstimator):
    """Takes images, as paths or arrays."""

    reading_: Reading

    def _scores(self, X: Any) -> np.ndarray:
        from wordwood.estimators.pictures import Pictures

        check_is_fitted(self, "model_")
        images = Pictures(X, self.model_.colour, self.model_.max_side, self.reading_)
        return self.model_.scores(images, thread_count(self.n_jobs))


class Regressor(RegressorMixin, ModelEstimator):
    def predict(self, X: Any) -> np.ndarray:
        return self._scores(X)[:, 0]
