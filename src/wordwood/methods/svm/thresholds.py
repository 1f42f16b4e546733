"""Sets the thresholds of one-vs-rest SVMs from held-out scores, for classes of unequal sizes."""

from collections.abc import Callable

import numpy as np

from wordwood.methods.rare_classes import balancing_offsets
from wordwood.methods.svm.binary_svms import BinarySvms
from wordwood.methods.svm.solver import Solver, decisions_on
from wordwood.methods.tuning import Folds

# Once so many rows of every class have been held out, further folds add only time.
_ENOUGH_HELD_OUT = 100
_ROWS_AT_ONCE = 256


def has_unequal_classes(labels: np.ndarray) -> bool:
    """Tell whether the classes differ by more than the one row that cutting folds can leave."""
    return bool(np.ptp(np.bincount(labels)) > 1)


def held_out_offsets(
    solver: Solver, n_classes: int, train: Callable[[np.ndarray], BinarySvms], folds: Folds
) -> np.ndarray:
    """Return the number to add to each SVM's bias. `train` takes the indices of the rows to fit."""
    score_sums = np.zeros((n_classes, n_classes))
    n_held_out = np.zeros(n_classes, int)
    for fit, held in folds:
        svms = train(fit)
        for start in range(0, len(held), _ROWS_AT_ONCE):
            rows = held[start : start + _ROWS_AT_ONCE]
            np.add.at(score_sums, solver.labels[rows], decisions_on(solver, svms, rows))
        n_held_out += np.bincount(solver.labels[held], minlength=n_classes)
        if n_held_out.min() >= _ENOUGH_HELD_OUT:
            break
    return balancing_offsets(score_sums, n_held_out)
