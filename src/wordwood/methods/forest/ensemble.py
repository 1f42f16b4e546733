"""What all forests offer once they are fitted."""

from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import scipy.sparse

from wordwood.estimators.base import COUNT, Classifier, ModelEstimator
from wordwood.machine import thread_count
from wordwood.methods.forest.model import Forest
from wordwood.trees import levels
from wordwood.trees.trees import importances


class TreeEnsemble(ModelEstimator):
    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "n_estimators": [COUNT],
        "max_depth": [COUNT, None],
        "n_jobs": [Integral, None],
        "random_state": ["random_state"],
    }

    def _keep(self, model: Forest, record: np.ndarray) -> None:
        self.model_ = model
        self.__dict__.pop("feature_importances_", None)
        if type(model) is Forest:  # a hyperplane has no one feature
            (trees,) = model.blocks
            self.feature_importances_ = importances(trees.gains(model.n_features))
        self.levels_ = levels.diagnostics(levels.totals([record], None))

    def apply(self, X: Any) -> np.ndarray:
        """samples × trees: the leaf that each sample reaches, numbered through all the trees."""
        rows = self._rows(X)
        return self.model_.leaves(rows, thread_count(self.n_jobs))

    def similarity(self, X: Any, Y: Any = None) -> np.ndarray:
        """The share of trees in which each sample of X meets each of Y (or X) in a leaf."""
        ours = self.apply(X)
        theirs = ours if Y is None else self.apply(Y)
        n_leaves, n_trees = max(ours.max(), theirs.max()) + 1, ours.shape[1]
        left, right = (
            scipy.sparse.csr_array(
                (np.ones(leaves.size), leaves.ravel(), np.arange(len(leaves) + 1) * n_trees),
                shape=(len(leaves), n_leaves),
            )
            for leaves in (ours, theirs)
        )
        return (left @ right.T).toarray() / n_trees


class TreeClassifier(Classifier, TreeEnsemble):
    def predict(self, X: Any) -> np.ndarray:
        rows = self._rows(X)
        return self.classes_[self.model_.top_classes(rows, thread_count(self.n_jobs))]

    def predict_proba(self, X: Any) -> np.ndarray:
        """The mean, over trees, of the class shares in each sample's leaf."""
        return self._scores(X)
