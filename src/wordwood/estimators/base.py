"""What the estimators share: checking input, and turning a fitted model's scores into answers."""

import json
import numbers
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.class_weight import compute_class_weight
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from wordwood.datasets.reading import Reading
from wordwood.datasets.weights import class_weights
from wordwood.errors import InputError
from wordwood.estimators.categories import Categories, encode_categories, find_categories
from wordwood.estimators.given_images import GivenImages
from wordwood.estimators.sklearn_private import (
    Interval,
    StrOptions,
    check_parameters,
    check_sample_weight,
)
from wordwood.estimators.sparse import in_dense_parts, to_dense
from wordwood.features.normalise import normalise
from wordwood.files import StrPath
from wordwood.machine import thread_count
from wordwood.models.blank import BlankTrackingImages
from wordwood.models.review import Reviewer, reviewed_answers
from wordwood.models.saved import SavedModel
from wordwood.store import State
from wordwood.trees.growing import tree_seed

# Constraints on parameters, for an estimator's `_parameter_constraints`.
COUNT = Interval(numbers.Integral, 1, None, closed="left")
CLASS_WEIGHT = [dict, StrOptions({"balanced", "balanced_subsample"}), None]

# The fitted attributes that a model file keeps among its diagnostics, and their keys there.
DIAGNOSTICS = {"feature_importances_": "importances", "levels_": "levels"}

# Rows of these types are used as they are. Any others are converted to the first.
_DTYPES = [np.float64, np.float32, np.uint8]
_DTYPE_SET = {np.dtype(dtype) for dtype in _DTYPES}


class TrainingData(NamedTuple):
    """The checked arguments of `fit`."""

    rows: np.ndarray
    targets: np.ndarray  # indices into `classes_`, or the numbers to predict
    weights: np.ndarray | None  # all above 0


class ModelEstimator(BaseEstimator):
    """The base of the estimators whose fitted state is a wordwood model.

    Attributes
    ----------
    model_ : Model
        The fitted model.
    categories_ : dict
        The names of the categories of each categorical column, by the column's index.
    reviewer_ : Reviewer or None
        The calibration and thresholds of a loaded model that a study selected.
    """

    model_: Any
    categories_: Categories
    reviewer_: Reviewer | None = None
    n_jobs: int | None
    random_state: Any

    # A loaded model of ready features may have to normalise its rows itself.
    _norm = "none"
    # The entries of a loaded model's layout that say which class holds the good parts.
    _normal_layout: Mapping[str, Any] = MappingProxyType({})
    # A loaded model of a study remembers its training samples, also when it is saved again.
    _learnt: State | None = None
    # Trees notice a value that is not finite as they walk, so their rows need no pass beforehand.
    _MODEL_CHECKS_VALUES: ClassVar[bool] = False
    # Further arguments of scikit-learn's `validate_data`.
    _VALIDATION_OPTIONS: ClassVar[dict[str, Any]] = {}

    def save(self, path: StrPath) -> None:
        """Write a versioned HDF5 file, which `wordwood.load` and `wordwood predict` read.

        Parameters
        ----------
        path : str or path
            The file to write. Its name usually ends in `.h5`.
        """
        self._saved_model().save(path)

    def _saved_model(self) -> SavedModel:
        """Return all that the model file holds."""
        check_is_fitted(self, "model_")
        labels = self._model_labels()
        about = {
            "method": self.model_.type,
            "estimator": self._description(labels),
            "layout": self._layout(),
        }
        diagnostics = {
            key: getattr(self, attribute)
            for attribute, key in DIAGNOSTICS.items()
            if hasattr(self, attribute)
        }
        return SavedModel(
            model=self.model_,
            classes=[str(label) for label in labels],
            norm=self._norm,
            about=about,
            diagnostics=diagnostics,
            reviewer=self.reviewer_.state() if self.reviewer_ else None,
            learnt=self._learnt,
        )

    def _model_labels(self) -> np.ndarray:
        """Return the label of each column of the model's scores. A regressor has none."""
        return np.empty(0)

    def _layout(self) -> dict[str, Any]:
        """Describe the training data, in the form of `Samples.layout`."""
        layout = {
            "n_features": self.model_.n_features,
            "categorical": list(self.categories_),
            "categories": list(self.categories_.values()),
            **self._normal_layout,
        }
        if hasattr(self, "feature_names_in_"):
            layout["columns"] = self.feature_names_in_.tolist()
        return layout

    def _description(self, labels: np.ndarray) -> dict[str, Any]:
        """Return, as JSON values, what `load` needs to build this very estimator again."""
        parameters = self.get_params()
        if isinstance(parameters.get("class_weight"), dict):
            # The keys of a JSON object are text, and labels need not be.
            parameters["class_weight"] = list(parameters["class_weight"].items())
        description = {
            "name": type(self).__name__,
            "parameters": parameters,
            "labels": labels.tolist(),
            "label_type": labels.dtype.str,
        }
        return json.loads(json.dumps(description, default=_json_stand_in))

    def _class_weights(self, labels: np.ndarray) -> np.ndarray | None:
        """Return the weight of each class that `class_weight` asks for, if it asks for any."""
        class_weight = getattr(self, "class_weight", None)
        if class_weight is None:
            return None
        if not isinstance(class_weight, dict):
            return class_weights(labels, len(self.classes_), "balanced")
        weights = compute_class_weight(class_weight, classes=self.classes_, y=self.classes_[labels])
        if not (weights > 0).all():
            raise InputError("class_weight: every weight must be above 0")
        return weights

    def _training_data(self, X: Any, y: Any, sample_weight: ArrayLike | None) -> TrainingData:
        """Check the parameters and the arguments of `fit`, and note their columns and classes."""
        check_parameters(self)
        self.categories_ = find_categories(X)
        is_regressor = isinstance(self, RegressorMixin)
        rows, y = validate_data(
            self,
            encode_categories(X, self.categories_),
            y,
            dtype=_DTYPES,
            order="C",
            y_numeric=is_regressor,
            **self._VALIDATION_OPTIONS,
        )
        rows = to_dense(rows)
        if is_regressor:
            targets = y.astype(float)
        else:
            check_classification_targets(y)
            self.classes_, targets = np.unique(y, return_inverse=True)
        if sample_weight is None:
            return TrainingData(rows, targets, None)

        weights = check_sample_weight(sample_weight, rows, dtype=float, ensure_non_negative=True)
        if not weights.any():
            raise InputError("all sample weights are zero")
        if weights.all():
            return TrainingData(rows, targets, weights)
        # A row without weight must not even shape the bins of the features.
        has_weight = weights > 0
        return TrainingData(rows[has_weight], targets[has_weight], weights[has_weight])

    def _rows(self, X: Any) -> np.ndarray:
        """Check new samples, and return them as normalised rows. A sparse matrix stays sparse."""
        # scikit-learn's checks take far longer than one row's walk down the trees, so an array
        # that they would leave as it is skips them.
        if (
            type(X) is np.ndarray
            and self._MODEL_CHECKS_VALUES
            and X.dtype in _DTYPE_SET
            and X.ndim == 2
            and X.shape[1] == getattr(self, "n_features_in_", None)
            and X.size
            and not self.categories_
            and not hasattr(self, "feature_names_in_")
            and self._norm == "none"
        ):
            return X
        check_is_fitted(self, "model_")
        rows = validate_data(
            self,
            encode_categories(X, self.categories_),
            dtype=_DTYPES,
            order="C",
            reset=False,
            **self._VALIDATION_OPTIONS,
        )
        return rows if self._norm == "none" else normalise(rows, self._norm)

    def _model_input(self, X: Any) -> Any:
        """Check new samples, and return them as the model takes them."""
        return self._rows(X)

    def _scores(self, X: Any) -> np.ndarray:
        data = self._model_input(X)
        return in_dense_parts(self.model_.scores, data, thread_count(self.n_jobs))

    def _reviews(self, X: Any) -> np.ndarray:
        """Return the reason to review each sample's answer, or ""."""
        data = self._model_input(X)
        threads = thread_count(self.n_jobs)
        if not self.model_.takes_images:
            return reviewed_answers(self.model_, self.reviewer_, to_dense(data), threads).reviews
        images = BlankTrackingImages(data)
        reviews = reviewed_answers(self.model_, self.reviewer_, images, threads).reviews
        images.flag_blanks(reviews)
        return reviews

    def _seed(self) -> int:
        """Return the trees' seed. An integer `random_state` acts as the config's `seed` does."""
        seed = self.random_state
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31)
        return tree_seed(int(seed))


class Classifier(ClassifierMixin, ModelEstimator):
    """The base of the estimators that predict a class.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in sorted order.
    """

    def predict(self, X: Any) -> np.ndarray:
        """Return the label with the highest score, unless a study's `review.catch` overrules it."""
        scores = self._scores(X)
        best = self.reviewer_.labels(scores) if self.reviewer_ else scores.argmax(axis=1)
        return self._model_labels()[best]

    def review(self, X: Any) -> np.ndarray:
        """Return, for each sample, why a person should look at its answer.

        The reason is "blank", "unfamiliar" or "unsure", and "" if there is none. Only a model that
        a study selected gives "unfamiliar" and "unsure".
        """
        return self._reviews(X)

    def _model_labels(self) -> np.ndarray:
        return self.classes_


class Regressor(RegressorMixin, ModelEstimator):
    """The base of the estimators that predict a number."""

    def predict(self, X: Any) -> np.ndarray:
        """Return the predicted number for each sample."""
        return self._scores(X)[:, 0]


class TakesImages(ModelEstimator):
    """The base of the estimators that take images, as paths or arrays.

    Colour arrays are RGB. `cv2.imread` gives BGR, so convert its result with
    `cv2.cvtColor(image, cv2.COLOR_BGR2RGB)`.

    Attributes
    ----------
    reading_ : Reading
        How the training images were turned into 8-bit pixels. New images are read alike.
    """

    reading_: Reading

    def _model_input(self, X: Any) -> GivenImages:
        check_is_fitted(self, "model_")
        return GivenImages(X, self.model_.colour, self.model_.max_side, self.reading_)

    def _layout(self) -> dict[str, Any]:
        return super()._layout() | self.reading_.layout()


def decision_values(scores: np.ndarray) -> np.ndarray:
    """Shape scores for `decision_function`. With two classes, it gives one difference a sample."""
    return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores


def _json_stand_in(value: Any) -> Any:
    """Turn a NumPy number into a Python one, and all else, such as a RandomState, into None."""
    return value.item() if isinstance(value, np.generic) else None
