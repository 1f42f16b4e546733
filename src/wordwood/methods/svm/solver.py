"""The interface of a solver, which trains many binary SVMs on one dataset."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from wordwood.methods.svm.binary_svms import BinarySvms

_PRIMAL_ROWS_AT_ONCE = 256  # enough for a fast matrix product
_DUAL_ROWS_AT_ONCE = 32  # few enough that their kernel values stay in the cache


class Solver(Protocol):
    """Holds the training rows, and trains binary SVMs on any part of them."""

    @property
    def labels(self) -> np.ndarray:
        """The class number of each training row."""

    def solve(
        self,
        signs: np.ndarray,
        c: float,
        rows: np.ndarray,
        subsets: Sequence[np.ndarray] | None = None,
    ) -> BinarySvms:
        """Train one binary SVM for each row of `signs`.

        Parameters
        ----------
        signs : int8 array of shape (n_svms, n_classes)
            The side that each class takes in each SVM: +1, −1, or 0 to leave the class out.
        c : float
            C, the cost of a margin violation.
        rows : array of int
            The indices of the training rows to learn from.
        subsets : sequence of arrays of int, optional
            For each SVM, the part of `rows` that it learns from. By default each uses all of them.
        """

    def inputs(self, rows: np.ndarray) -> np.ndarray:
        """Return what the trained SVMs take as input for the training rows at these indices."""


def decisions_on(solver: Solver, svms: BinarySvms, rows: np.ndarray) -> np.ndarray:
    """Return the decision values of the training rows at these indices, as rows × SVMs."""
    rows_at_once = _PRIMAL_ROWS_AT_ONCE if svms.is_dense else _DUAL_ROWS_AT_ONCE
    parts = np.split(rows, range(rows_at_once, len(rows), rows_at_once))
    return np.vstack([svms.decision_function(solver.inputs(part)) for part in parts])
