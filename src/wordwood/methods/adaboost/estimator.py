"""AdaBoost over stumps or shallow trees."""

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from wordwood.datasets.weights import row_weights
from wordwood.estimators.base import CLASS_WEIGHT, COUNT, Classifier, decisions
from wordwood.machine import thread_count
from wordwood.methods.adaboost.train import adaboost
from wordwood.trees.growing import tree_seed
from wordwood.trees.trees import importances


class AdaBoostClassifier(Classifier):
    """Discrete AdaBoost, which for more than two classes is SAMME.

    Members try every cut of every feature (256 bins, where it has more values) by Gini impurity.
    Boosting stops early at a member with no error, or at one no better than chance.

    Parameters
    ----------
    n_estimators : the most rounds.
    max_depth : of a member; 1 gives stumps.
    n_jobs : threads for coding the features and for prediction.
    random_state : settles ties between features. None is 0, so a fit always repeats.
    class_weight : "balanced", or a weight by class, for the training rows.

    Attributes
    ----------
    estimator_weights_ : α = ½ ln((1 − ε) / ε) + ½ ln(classes − 1), for each member.
    estimator_errors_ : ε, each member's weighted error.
    stop_reason_ : why there are no more members.
    """

    _WALKS = True
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_estimators": [COUNT],
        "max_depth": [COUNT],
        "class_weight": CLASS_WEIGHT,
    }

    def __init__(
        self,
        n_estimators: int = 50,
        max_depth: int = 1,
        *,
        n_jobs: int | None = None,
        random_state: Any = None,
        class_weight: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.class_weight = class_weight

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows, labels, weights = self._training_data(X, y, sample_weight)
        weights = row_weights(labels, self._class_weights(labels)) * (
            1 if weights is None else weights
        )
        n_classes, threads = len(np.unique(labels)), thread_count(self.n_jobs)
        self.model_, self.estimator_errors_, self.stop_reason_ = adaboost(
            rows,
            labels,
            n_classes,
            self.n_estimators,
            self.max_depth,
            weights,
            self._seed(),
            threads,
        )
        self.model_.n_outputs = len(self.classes_)  # some may have had no weight
        self.feature_importances_ = importances(self.model_.trees.gains(rows.shape[1]))
        return self

    def _seed(self) -> int:
        return tree_seed(0) if self.random_state is None else super()._seed()

    @property
    def estimator_weights_(self) -> np.ndarray:
        return self.model_.alphas

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the weighted vote. It ranks well, but is not calibrated."""
        return self._scores(X)

    def decision_function(self, X: Any) -> np.ndarray:
        """As `predict_proba`; for two classes, the second's share less the first's."""
        return decisions(self._scores(X))

    def staged_predict(self, X: Any) -> Iterator[np.ndarray]:
        """The answers after each round."""
        rows = self._rows(X)
        return (self.classes_[votes.argmax(axis=1)] for _, votes in self.model_.staged(rows))
