"""The tree methods that Geurts compares Extra-Trees with, in the tree core's form.

scikit-learn grows those that it has. Categories are taken as numbers.
"""

from typing import Any

import numpy as np
from sklearn import ensemble, tree

from wordwood.models.forest import Forest
from wordwood.trees._splitters import ExhaustiveSplitter
from wordwood.trees.coding import coded, with_real_thresholds
from wordwood.trees.growing import Task, grow
from wordwood.trees.trees import Trees


def plain_tree(n_classes: int, depth: int | None, seed: int, alpha: float = 0) -> Any:
    shared = {"max_depth": depth, "random_state": seed, "ccp_alpha": alpha}
    if n_classes:
        return tree.DecisionTreeClassifier(criterion="entropy", **shared)
    return tree.DecisionTreeRegressor(**shared)


def pruning_strengths(
    rows: np.ndarray, targets: np.ndarray, n_classes: int, depth: int | None, seed: int
) -> list[float]:
    """Values of α for cost-complexity pruning, strongest first, about evenly apart in log(size).

    Each lies between two at which the tree changes, so that it means about the same on a fold.
    """
    path = plain_tree(n_classes, depth, seed).cost_complexity_pruning_path(rows, targets)
    steps = path.ccp_alphas.clip(0)[::-1]
    alphas = np.sqrt(steps[:-1] * steps[1:]) if len(steps) > 1 else steps
    return alphas[np.unique(np.geomspace(1, len(alphas), 10).round().astype(int)) - 1].tolist()


def fit_ensemble(
    method: str,
    rows: np.ndarray,
    targets: np.ndarray,
    n_classes: int,
    n_trees: int,
    depth: int | None,
    seed: int,
    class_weights: np.ndarray | None = None,
) -> Forest:
    if method == "dietterich":
        codes, edges = coded(rows)
        splitter = ExhaustiveSplitter(codes.T.copy(), n_classes, False, 20)
        trees, _ = grow(splitter, Task.of(targets), seed, range(n_trees), depth)
        return Forest(
            [with_real_thresholds(trees, edges)], rows.shape[1], n_classes, (), class_weights
        )
    if method == "breiman_forest":
        kind = ensemble.RandomForestClassifier if n_classes else ensemble.RandomForestRegressor
        fitted = kind(
            n_trees,
            criterion="entropy" if n_classes else "squared_error",
            max_features="sqrt" if n_classes else 1 / 3,
            max_depth=depth,
            random_state=seed,
        )
    else:
        kind = ensemble.BaggingClassifier if n_classes else ensemble.BaggingRegressor
        subspace = {"bootstrap": False, "max_features": 0.5} if method == "random_subspace" else {}
        fitted = kind(plain_tree(n_classes, depth, seed), n_trees, random_state=seed, **subspace)
    return as_forest(fitted.fit(rows, targets), n_classes, class_weights)


def as_forest(fitted: Any, n_classes: int, class_weights: np.ndarray | None = None) -> Forest:
    """A scikit-learn tree or ensemble of trees, so that it can be saved without pickle."""
    members = getattr(fitted, "estimators_", [fitted])
    columns = getattr(
        fitted, "estimators_features_", [np.arange(fitted.n_features_in_)] * len(members)
    )
    parts = []
    for member, own in zip(members, columns, strict=True):
        nodes = member.tree_  # in depth-first order, like ours
        splits = nodes.children_left >= 0
        weights = nodes.weighted_n_node_samples[~splits, None]
        leaves = nodes.value[~splits, 0] * weights
        if n_classes:
            leaves, held = leaves.round(), leaves > 0
            keys = fitted.classes_[held.nonzero()[1]]
        else:
            leaves, held = np.hstack([weights, leaves]), np.ones((len(leaves), 2), bool)
            keys = held.nonzero()[1]
        feature, threshold = own[nodes.feature[splits]], nodes.threshold[splits]
        parts.append(
            Trees(splits.astype(np.uint8), feature, threshold, held.sum(axis=1), keys, leaves[held])
        )
    return Forest([Trees.join(parts)], fitted.n_features_in_, n_classes, (), class_weights)
