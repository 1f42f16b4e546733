"""Training many binary SVMs on one dataset.

A machine is given by a sign for each class: +1, −1, or 0 for classes that it doesn't see.
"""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from wordwood.methods.svm.machines import Machines


class Solver(Protocol):
    @property
    def labels(self) -> np.ndarray: ...

    def solve(
        self,
        signs: np.ndarray,
        c: float,
        rows: np.ndarray,
        subsets: Sequence[np.ndarray] | None = None,
    ) -> Machines:
        """`signs` is machines × classes. They learn from `rows`, or each from its own subset."""

    def inputs(self, rows: np.ndarray) -> np.ndarray:
        """What the machines are applied to, for these training rows."""
