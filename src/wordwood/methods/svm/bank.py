"""Binary SVMs together with their kernel, which is all that it takes to score new rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from wordwood.errors import InputError
from wordwood.methods.svm.binary_svms import BinarySvms
from wordwood.methods.svm.kernels import chi2_distances, rbf
from wordwood.store import State, to_smallest_dtype

# Large matrices are worked on in parts of about this many values. The two minimums keep a part
# large enough for a fast matrix product.
_VALUES_AT_ONCE = 1 << 22
_MIN_ROWS_AT_ONCE = 256
_MIN_COLUMNS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class SvmBank:
    """Binary SVMs that share a kernel and a pool of support vectors.

    Linear SVMs have no `support_vectors`, and take a row's features as they are. The others take
    the χ² kernel between the row and each support vector, which is computed once for all SVMs.
    """

    svms: BinarySvms
    support_vectors: np.ndarray | None = None
    kernel_width: float = 1.0

    @classmethod
    def from_dual(
        cls,
        svms: BinarySvms,
        read_rows: Callable[[np.ndarray], np.ndarray],
        kernel: str,
        kernel_width: float,
    ) -> Self:
        """Build a bank from SVMs that were trained on a kernel matrix.

        `read_rows` returns the features of the training rows at some indices. A χ² bank keeps only
        the rows that are support vectors. A linear bank sums them into one hyperplane an SVM.
        """
        support = np.unique(svms.weights.indices)
        dual_coefficients = svms.weights[:, support]
        support_vectors = read_rows(support).astype(np.float32, copy=False)
        if kernel == "chi2":
            return cls(BinarySvms(dual_coefficients, svms.bias), support_vectors, kernel_width)
        hyperplanes = _hyperplanes(dual_coefficients.toarray(), support_vectors, kernel_width)
        return cls(BinarySvms(hyperplanes, svms.bias))

    @property
    def n_features(self) -> int:
        if self.support_vectors is None:
            return self.svms.n_inputs
        return self.support_vectors.shape[1]

    def input_batches(
        self, rows: np.ndarray, threads: int = 1
    ) -> Iterator[tuple[slice, np.ndarray]]:
        """Yield a slice of `rows` at a time, with the inputs that the SVMs take for those rows."""
        if rows.ndim != 2 or rows.shape[1] != self.n_features:
            raise InputError(
                f"the model takes rows of {self.n_features} features, not {rows.shape}"
            )
        batch_size = max(_MIN_ROWS_AT_ONCE, _VALUES_AT_ONCE // self.svms.n_inputs)
        for start in range(0, len(rows), batch_size):
            batch = slice(start, start + batch_size)
            inputs = np.ascontiguousarray(rows[batch], np.float32)
            if self.support_vectors is not None:
                distances = chi2_distances(inputs, self.support_vectors, threads)
                inputs = rbf(distances, self.kernel_width, threads)
            yield batch, inputs

    def kernel_operations(self) -> int:
        """Return the number of χ² terms that are computed for one row."""
        return 0 if self.support_vectors is None else self.support_vectors.size

    def state(self) -> State:
        support = None if self.support_vectors is None else to_smallest_dtype(self.support_vectors)
        return {"machines": self.svms.state(), "support": support, "width": self.kernel_width}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Restore a stored bank, and raise ValueError if it is inconsistent."""
        svms = BinarySvms.from_state(state["machines"])
        support_vectors = state["support"]
        kernel_width = state["width"]
        is_linear = support_vectors is None
        if svms.is_dense != is_linear or svms.n_inputs == 0:
            raise ValueError("the SVMs and their kernel disagree")
        if not is_linear:
            support_vectors = support_vectors.astype(np.float32)
            if support_vectors.ndim != 2 or len(support_vectors) != svms.n_inputs:
                raise ValueError("the SVMs and their support vectors disagree")
            are_histograms = np.isfinite(support_vectors).all() and support_vectors.min() >= 0
            if not (kernel_width > 0 and are_histograms):
                raise ValueError("the χ² kernel's width or support vectors are not valid")
        return cls(svms, support_vectors, kernel_width)


def _hyperplanes(
    dual_coefficients: np.ndarray, support_vectors: np.ndarray, kernel_width: float
) -> np.ndarray:
    """Return the primal weights of linear SVMs, of shape (n_svms, n_features).

    The product is in double precision. It takes a few columns at a time, because all the support
    vectors at once would need twice their memory again.
    """
    dual_coefficients = dual_coefficients.astype(float)
    n_support, n_features = support_vectors.shape
    n_columns = max(_MIN_COLUMNS_AT_ONCE, _VALUES_AT_ONCE // max(1, n_support))
    parts = []
    for start in range(0, n_features, n_columns):
        columns = support_vectors[:, start : start + n_columns]
        parts.append((dual_coefficients @ columns / kernel_width).astype(np.float32))
    return np.hstack(parts)
