"""Trains one SVM for each class against the rest."""

from collections.abc import Callable
from functools import partial

import numpy as np

from wordwood.methods.svm.binary_svms import BinarySvms
from wordwood.methods.svm.solver import Solver, decisions_on
from wordwood.methods.svm.thresholds import has_unequal_classes, held_out_offsets
from wordwood.methods.tuning import Folds, cross_validate, limit_held_out, negative_total_recall
from wordwood.seeds import generator

C_GRID = (0.1, 1, 10, 100, 1000)
DEFAULT_C = 10  # is taken where there are too few samples to cross-validate


def tune_and_train(
    solver: Solver,
    n_classes: int,
    c: float | str,
    make_folds: Callable[[], Folds],
    negatives_seed: int | None = None,
    make_threshold_folds: Callable[[], Folds] | None = None,
) -> tuple[BinarySvms, float]:
    """Train on all of the solver's rows, and return the SVMs with the C that they used.

    If `c` is "cv", C is chosen by cross-validation first. Only then is `make_folds` called. With
    `make_threshold_folds`, the thresholds between classes of unequal sizes are set on those folds.
    """
    if isinstance(c, str):
        c = choose_c(solver, n_classes, make_folds(), negatives_seed)
    train = partial(train_one_vs_rest, solver, n_classes, c, negatives_seed=negatives_seed)
    svms = train(np.arange(len(solver.labels)))
    if make_threshold_folds and has_unequal_classes(solver.labels):
        offsets = held_out_offsets(solver, n_classes, train, make_threshold_folds())
        svms = BinarySvms(svms.weights, svms.bias + offsets)
    return svms, c


def train_one_vs_rest(
    solver: Solver, n_classes: int, c: float, rows: np.ndarray, negatives_seed: int | None = None
) -> BinarySvms:
    """Train each class's SVM on the training rows at the indices `rows`.

    By default all rows of the other classes are its negatives. With a `negatives_seed`, it gets as
    many random negatives as it has positives, which is the thesis's protocol.
    """
    signs = 2 * np.eye(n_classes, dtype=np.int8) - 1  # +1 on the diagonal, and −1 elsewhere
    if negatives_seed is None:
        return solver.solve(signs, c, rows)

    labels = solver.labels[rows]
    subsets = []
    for label in range(n_classes):
        positives = rows[labels == label]
        others = rows[labels != label]
        n_negatives = min(len(positives), len(others))
        negatives = generator(negatives_seed, label).choice(others, n_negatives, replace=False)
        subsets.append(np.sort(np.concatenate([positives, negatives])))
    return solver.solve(signs, c, rows, subsets)


def choose_c(
    solver: Solver, n_classes: int, folds: Folds, negatives_seed: int | None = None
) -> float:
    """Return the C with the best cross-validated balanced accuracy. The smallest wins a tie."""
    if not folds:
        return DEFAULT_C

    def held_out_scores(c: float, fit: np.ndarray, held: np.ndarray) -> np.ndarray:
        svms = train_one_vs_rest(solver, n_classes, c, fit, negatives_seed)
        return decisions_on(solver, svms, held)

    search = cross_validate(
        C_GRID, held_out_scores, limit_held_out(folds), solver.labels, negative_total_recall
    )
    return search.best_value
