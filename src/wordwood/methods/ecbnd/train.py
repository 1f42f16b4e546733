"""Trains one class-balanced nested dichotomy. nodes.py describes its shape."""

from typing import NamedTuple

import numpy as np

from wordwood.methods.ecbnd.nodes import tree_nodes
from wordwood.methods.ecbnd.platt import fit_sigmoid
from wordwood.methods.svm.binary_svms import BinarySvms
from wordwood.methods.svm.solver import Solver, decisions_on
from wordwood.methods.tuning import Folds, limit_held_out
from wordwood.seeds import generator


class Dichotomy(NamedTuple):
    """One trained tree."""

    order: np.ndarray  # the class of each leaf
    svms: BinarySvms  # one for each node
    sigmoids: np.ndarray  # the slope and the offset for each node


def train_tree(
    solver: Solver, n_classes: int, c: float, folds: Folds, seed: int, tree_number: int
) -> Dichotomy:
    """Draw a random order of the classes, and train the SVM and the sigmoid of each node.

    The order depends only on `seed` and `tree_number`, so any job can train any tree.
    """
    order = generator(seed, "dichotomy", tree_number).permutation(n_classes).astype(np.int32)
    signs = np.zeros((n_classes - 1, n_classes), np.int8)
    for index, node in enumerate(tree_nodes(n_classes)):
        signs[index, order[node.low : node.middle]] = 1
        signs[index, order[node.middle : node.high]] = -1
    all_rows = np.arange(len(solver.labels))
    svms = solver.solve(signs, c, all_rows)
    return Dichotomy(order, svms, _fit_sigmoids(solver, signs, c, folds))


def _fit_sigmoids(solver: Solver, signs: np.ndarray, c: float, folds: Folds) -> np.ndarray:
    """Fit each node's sigmoid to held-out decision values.

    Those of an SVM's own training rows would make the probabilities too confident.
    """
    n_nodes = len(signs)
    # Both lists start with an empty array, because there may be no folds.
    fold_decisions = [np.empty((0, n_nodes))]
    fold_sides = [np.empty((0, n_nodes), np.int8)]
    for fit, held in limit_held_out(folds):
        svms = solver.solve(signs, c, fit)
        fold_decisions.append(decisions_on(solver, svms, held))
        fold_sides.append(signs[:, solver.labels[held]].T)

    sigmoids = []
    for decisions, sides in zip(np.vstack(fold_decisions).T, np.vstack(fold_sides).T, strict=True):
        is_under_node = sides != 0
        sigmoids.append(fit_sigmoid(decisions[is_under_node], sides[is_under_node] > 0))
    return np.array(sigmoids)
