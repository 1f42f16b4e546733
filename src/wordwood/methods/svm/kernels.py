"""The two kernels: RBF-χ², which is exp(−χ²(x, y) / width), and linear, which is x·y / width.

The width is set from the training rows, so that C means the same whatever their scale.
"""

import numpy as np

from wordwood.errors import InputError
from wordwood.methods.svm import _chi2
from wordwood.native import simd
from wordwood.store import Format
from wordwood.threads import in_parts

KERNEL = Format("kernel")
# With more training rows than this, linear SVMs are trained without a kernel matrix. The limit
# does not depend on the memory at hand, so that every computer gives the same results.
MAX_EXACT_ROWS = 12_000
_VALUES_AT_ONCE = 1 << 19
_NEGATIVE_VALUES = (
    "the χ² kernel is defined for histograms, and these features have negative values"
)


def resolve_kernel(name: str, has_negative_values: bool) -> str:
    """Return "chi2" or "linear" for a `kernel` setting, and refuse χ² on negative values."""
    if name == "auto":
        return "linear" if has_negative_values else "chi2"
    if name == "chi2" and has_negative_values:
        raise InputError(f"{_NEGATIVE_VALUES}; use `kernel: linear`")
    return name


def uses_sgd(kernel: str, n_rows: int) -> bool:
    """Tell whether training is by stochastic gradient descent, and needs no kernel matrix."""
    return kernel == "linear" and n_rows > MAX_EXACT_ROWS


def chi2_distances(x: np.ndarray, y: np.ndarray | None = None, threads: int = 1) -> np.ndarray:
    """Return Σ (x − y)² / (x + y) between each row of `x` and each row of `y`.

    Without `y`, the distances are those between the rows of `x`, which takes half the work.
    """
    is_symmetric = y is None
    x = np.ascontiguousarray(x, np.float32)
    y = x if y is None else np.ascontiguousarray(y, np.float32)
    if x.shape[1] != y.shape[1]:
        raise InputError(f"rows of {x.shape[1]} and of {y.shape[1]} features have no distance")
    if x.size == 0 or y.size == 0:
        return np.zeros((len(x), len(y)), np.float32)
    if x.min() < 0 or y.min() < 0:
        raise InputError(_NEGATIVE_VALUES)
    return _chi2.distances(x, y, is_symmetric, threads, simd.chosen())


def rbf(distances: np.ndarray, width: float, threads: int = 1) -> np.ndarray:
    """Overwrite `distances` with exp(−distance / width), and return them."""

    def convert_rows(begin: int, end: int) -> None:
        rows = distances[begin:end]
        rows *= np.float32(-1 / width)
        np.exp(rows, out=rows)

    rows_at_once = max(1, _VALUES_AT_ONCE // max(1, distances.shape[1]))
    in_parts(convert_rows, len(distances), rows_at_once, threads)
    return distances


def training_kernel(rows: np.ndarray, kernel: str, threads: int = 1) -> tuple[np.ndarray, float]:
    """Return the kernel matrix of the training rows, and the kernel's width.

    The linear kernel's width is the mean squared length of a row, and the χ² kernel's is the mean
    distance between two different rows. Where that mean is 0, the width is 1.
    """
    n_rows = len(rows)
    if kernel == "linear":
        gram = rows @ rows.T
        mean_squared_length = float(np.trace(gram, dtype=float)) / n_rows
        width = mean_squared_length or 1.0
        return np.divide(gram, width, out=gram), width

    distances = chi2_distances(rows, None, threads)
    np.fill_diagonal(distances, 0)  # Rounding can leave a row a tiny distance from itself.
    n_pairs = max(1, n_rows * (n_rows - 1))
    mean_distance = float(distances.sum(dtype=float)) / n_pairs
    width = mean_distance or 1.0
    return rbf(distances, width, threads), width
