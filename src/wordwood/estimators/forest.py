"""The thesis's random forest."""

from numbers import Real
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike
from sklearn.utils._param_validation import Interval, StrOptions

from wordwood.estimators.base import COUNT
from wordwood.estimators.tree_ensemble import TreeClassifier, TreeEnsemble
from wordwood.machine import thread_count
from wordwood.models.oblique import ObliqueForest
from wordwood.trees.coding import coded, with_real_thresholds
from wordwood.trees.growing import Task, grow, random_splitter
from wordwood.trees.oblique import oblique_splitter
from wordwood.trees.oblique_space import learn_space
from wordwood.trees.source import Source


class RandomForestClassifier(TreeClassifier):
    """A forest whose nodes keep the best of some random tests, by Shannon-entropy gain.

    Parameters
    ----------
    n_estimators : T, the number of trees.
    max_depth : D, the depth of the deepest leaves; the root is at depth 0. None has no limit.
    max_features : ρf, the random features that a node tries.
    n_thresholds : ρt, the random thresholds tried for each, within the range of the node's rows.
    min_gain : λG. A node whose best test gains fewer bits is a leaf.
    n_jobs : threads; None is 1 and -1 is all. Results don't depend on it.
    random_state : a whole number gives the trees that the pipeline grows with that `seed`.
    bootstrap : grow each tree on rows drawn with replacement.
    binned : put a feature with over 256 values in 256 bins, which is several times faster.
    split : "oblique" tests hyperplanes instead of single features. A node then tries
        `n_hyperplanes` of them, and `max_features`, `n_thresholds` and `binned` play no part.

    Attributes
    ----------
    feature_importances_ : each feature's share of all the weighted gain; axis splits only.
    levels_ : `entropy`, `gain`, `missing_nodes` and `samples_reaching`, by level.
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = TreeEnsemble._parameter_constraints | {
        "max_features": [COUNT],
        "n_thresholds": [COUNT],
        "min_gain": [Interval(Real, 0, None, closed="left")],
        "bootstrap": ["boolean"],
        "binned": ["boolean"],
        "split": [StrOptions({"axis", "oblique"})],
        "n_hyperplanes": [COUNT],
    }

    def __init__(
        self,
        n_estimators: int = 100,
        max_depth: int | None = None,
        max_features: int = 35,
        n_thresholds: int = 15,
        min_gain: float = 0.0,
        n_jobs: int | None = None,
        random_state: Any = None,
        *,
        bootstrap: bool = False,
        binned: bool = True,
        split: str = "axis",
        n_hyperplanes: int = 3,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.max_features = max_features
        self.n_thresholds = n_thresholds
        self.min_gain = min_gain
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.bootstrap = bootstrap
        self.binned = binned
        self.split = split
        self.n_hyperplanes = n_hyperplanes

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self._validate_params()
        rows, labels, weights = self._training_data(X, y, sample_weight)
        threads, task, edges = thread_count(self.n_jobs), Task.of(labels, weights), None
        if self.split == "oblique":
            space, points = learn_space(rows.__getitem__, labels, rows.shape[1], threads)
            splitter = oblique_splitter(points, task, self.n_hyperplanes)
        else:
            if self.binned:
                rows, edges = coded(rows, threads)
            source = Source.matrix(rows)
            splitter = random_splitter(source, task, self.max_features, self.n_thresholds)
        trees, record = grow(
            splitter,
            task,
            self._seed(),
            range(self.n_estimators),
            self.max_depth,
            self.min_gain,
            self.bootstrap,
            threads,
        )
        self._keep(trees if edges is None else with_real_thresholds(trees, edges), record)
        if self.split == "oblique":
            self.model_ = ObliqueForest([trees], space, len(self.classes_))
            del self.feature_importances_
        return self
