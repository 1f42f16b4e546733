"""Training one SVM for each class against the rest."""

from collections.abc import Callable, Sequence

import numpy as np

from wordwood.methods.svm.machines import Machines
from wordwood.methods.svm.solver import Solver
from wordwood.seeds import generator

Folds = Sequence[tuple[np.ndarray, np.ndarray]]
C_GRID = (0.1, 1, 10, 100, 1000)
MOST_HELD = 20_000  # rows of a fold that are scored


def one_vs_rest(
    solver: Solver,
    n_classes: int,
    c: float | str,
    folds: Callable[[], Folds],
    draw: int | None = None,
) -> tuple[Machines, float]:
    """On all the solver's rows, with the C that was given or, for "cv", chosen."""
    c = choose_c(solver, n_classes, folds(), draw) if isinstance(c, str) else c
    return train(solver, n_classes, c, np.arange(len(solver.labels)), draw), c


def train(
    solver: Solver, n_classes: int, c: float, rows: np.ndarray, draw: int | None = None
) -> Machines:
    """With the seed `draw`, each class gets as many random negatives as it has positives."""
    signs = 2 * np.eye(n_classes, dtype=np.int8) - 1
    if draw is None:
        return solver.solve(signs, c, rows)
    subsets = []
    for label in range(n_classes):
        own = solver.labels[rows] == label
        count = min(own.sum(), (~own).sum())
        negatives = generator(draw, label).choice(rows[~own], count, replace=False)
        subsets.append(np.sort(np.concatenate([rows[own], negatives])))
    return solver.solve(signs, c, rows, subsets)


def choose_c(solver: Solver, n_classes: int, folds: Folds, draw: int | None = None) -> float:
    """The C with the best cross-validated balanced accuracy; the smallest of equals."""
    right, total = np.zeros((len(C_GRID), n_classes)), np.zeros(n_classes)
    for fit, held in folds:
        held = thinned(held)
        inputs, truth = solver.inputs(held), solver.labels[held]
        total += np.bincount(truth, minlength=n_classes)
        for index, c in enumerate(C_GRID):
            answers = train(solver, n_classes, c, fit, draw).decide(inputs).argmax(axis=1)
            right[index] += np.bincount(truth, answers == truth, n_classes)
    if not total.any():
        return C_GRID[2]
    return C_GRID[(right / np.maximum(total, 1)).sum(axis=1).argmax()]


def thinned(rows: np.ndarray) -> np.ndarray:
    return rows[:: max(1, -(-len(rows) // MOST_HELD))]
