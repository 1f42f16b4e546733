"""Geurts's extremely randomised trees, for classes and for numbers."""

from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike
from sklearn.base import is_classifier
from sklearn.utils._param_validation import StrOptions

from wordwood.errors import InputError
from wordwood.estimators.base import COUNT, Regressor
from wordwood.estimators.tree_ensemble import TreeClassifier, TreeEnsemble
from wordwood.machine import thread_count
from wordwood.models.forest import Forest
from wordwood.trees.extra import grow_extra_trees, refilled, tests_per_node
from wordwood.trees.growing import Task


class _ExtraTrees(TreeEnsemble):
    _parameter_constraints: ClassVar[dict[str, Any]] = TreeEnsemble._parameter_constraints | {
        "max_features": [COUNT, StrOptions({"auto", "sqrt", "all"})],
    }

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: int | str = "auto",
        *,
        max_depth: int | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.max_depth = max_depth
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self._validate_params()
        rows, targets, weights = self._training_data(X, y, sample_weight)
        trees, record = grow_extra_trees(
            rows,
            Task.of(targets, weights),
            tests_per_node(self.max_features, rows.shape[1], not is_classifier(self)),
            self._seed(),
            range(self.n_estimators),
            list(self.categories_),
            self.max_depth,
            thread_count(self.n_jobs),
        )
        self._keep(trees, record, categorical=True)
        return self

    def refill(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        regression: bool | None = None,
    ) -> "_ExtraTrees":
        """A new estimator with these trees, whose leaves hold another target of the same samples.

        With K = 1, where the structure ignores the target, it equals one fitted afresh.
        `regression` switches between a classifier and a regressor.
        """
        self._rows(X)
        kind = {None: type(self), False: ExtraTreesClassifier, True: ExtraTreesRegressor}[
            regression
        ]
        new = kind(**self.get_params())
        rows, targets, weights = new._training_data(X, y, sample_weight)
        if new.categories_ != self.categories_:
            raise InputError("refill needs the samples that grew the trees; the categories differ")
        source, task = self.model_.source(rows), Task.of(targets, weights)
        blocks = [
            refilled(trees, source, task, thread_count(self.n_jobs)) for trees in self.model_.blocks
        ]
        n_classes = len(getattr(new, "classes_", ()))
        new.model_ = Forest(blocks, rows.shape[1], n_classes, self.model_.categorical)
        return new


class ExtraTreesClassifier(TreeClassifier, _ExtraTrees):
    """Fully grown trees whose nodes keep the best of K random tests, by entropy.

    A test is a random attribute with a uniform threshold or, for a pandas categorical or string
    column, a random subset of its values. Values are never binned.

    Parameters
    ----------
    n_estimators : the number of trees.
    max_features : K. "auto" is 5; "sqrt" of the attribute count suits pixels; "all" tries each.
    max_depth : None grows trees until their leaves are pure.
    n_jobs : threads; None is 1 and -1 is all. Results don't depend on it.
    random_state : a whole number gives the trees that the pipeline grows with that `seed`.
    """


class ExtraTreesRegressor(Regressor, _ExtraTrees):
    """As `ExtraTreesClassifier`, by variance reduction. "auto" is K = min(30, attributes)."""
