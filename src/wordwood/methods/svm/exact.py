"""Binary SVMs solved exactly."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import scipy.sparse
from sklearn import config_context
from sklearn.svm import SVC

from wordwood.methods.svm.machines import Machines
from wordwood.progress import track


@dataclass(frozen=True, eq=False)
class KernelSolver:
    """Exact, by scikit-learn's libsvm, on a kernel matrix in memory."""

    gram: np.ndarray  # float64, as libsvm wants it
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
        shared = self._among(rows) if subsets is None and signs.all() else None

        def one(machine: int) -> tuple[np.ndarray, np.ndarray, float]:
            own = rows if subsets is None else subsets[machine]
            own = own[signs[machine, self.labels[own]] != 0]
            sides = signs[machine, self.labels[own]]
            if abs(sides.sum(dtype=int)) == len(sides):  # a fold can lack a side
                return own[:0], np.empty(0), float(np.sign(sides.sum(dtype=int)))
            with config_context(assume_finite=True, skip_parameter_validation=True):
                svc = SVC(C=c, kernel="precomputed", cache_size=50)
                svc.fit(self._among(own) if shared is None else shared, sides, self.weights[own])
            return own[svc.support_], svc.dual_coef_[0], svc.intercept_[0]

        with ThreadPoolExecutor(self.threads) as pool:
            solved = track(pool.map(one, range(len(signs))), "SVMs", len(signs))
            support, alphas, bias = zip(*solved, strict=True)
        starts = np.cumsum([0, *map(len, support)])
        arrays = np.concatenate(alphas).astype(np.float32), np.concatenate(support), starts
        return Machines(
            scipy.sparse.csr_array(arrays, (len(signs), len(self.gram))), np.array(bias)
        )

    def inputs(self, rows: np.ndarray) -> np.ndarray:
        return self.gram[rows]

    def _among(self, rows: np.ndarray) -> np.ndarray:
        return self.gram if len(rows) == len(self.gram) else self.gram[np.ix_(rows, rows)]
