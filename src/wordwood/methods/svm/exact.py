"""Binary SVMs solved exactly."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordwood.errors import InputError
from wordwood.methods.svm import _smo
from wordwood.methods.svm.machines import Machines
from wordwood.native import simd
from wordwood.progress import track
from wordwood.threads import in_order


@dataclass(frozen=True, eq=False)
class KernelSolver:
    """Exact, on a kernel matrix in memory: see `smo.h`."""

    gram: np.ndarray
    labels: np.ndarray
    weights: np.ndarray
    threads: int = 1

    def solve(
        self,
        signs: np.ndarray,
        c: float,
        rows: np.ndarray,
        subsets: Sequence[np.ndarray] | None = None,
    ) -> Machines:
        (singles, diagonal), path, labels = self._matrix, simd.chosen(), self.labels

        def one(machine: int) -> tuple[np.ndarray, np.ndarray, float]:
            given = rows if subsets is None else subsets[machine]
            sides = signs[machine].take(labels.take(given))
            negative, positive = given[sides < 0], given[sides > 0]
            if not (len(negative) and len(positive)):  # a fold can lack a side
                return given[:0], np.empty(0), float(np.sign(len(positive) - len(negative)))
            # As in libsvm, the negative side stands first and counts as +1: ties depend on it.
            own = np.concatenate([negative, positive], dtype=np.int64)
            costs = self.weights[own] * np.repeat([c, -float(c)], [len(negative), len(positive)])
            alphas, bias = _smo.solve(singles, diagonal, own, costs, path)
            return own[alphas != 0], -alphas[alphas != 0], -bias

        solved = track(in_order(one, range(len(signs)), self.threads), "SVMs", len(signs))
        support, alphas, bias = zip(*solved, strict=True)
        starts = np.cumsum([0, *map(len, support)])
        arrays = np.concatenate(alphas).astype(np.float32), np.concatenate(support), starts
        return Machines.of_support(arrays, len(self.gram), np.array(bias))

    def inputs(self, rows: np.ndarray) -> np.ndarray:
        return self.gram[rows]

    @cached_property
    def _matrix(self) -> tuple[np.ndarray, np.ndarray]:
        diagonal = self.gram.diagonal().astype(float)
        if not np.isfinite(diagonal).all():  # which bounds all the other values
            raise InputError("the features are too large for a kernel; scale them down")
        return np.ascontiguousarray(self.gram, np.float32), diagonal
