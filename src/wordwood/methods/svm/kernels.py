"""The RBF-χ² kernel, exp(−χ²(x, y) / width), and the linear one, x·y / width.

A width is set from the training rows, so that C means the same whatever their scale.
"""

import numpy as np

from wordwood.errors import InputError
from wordwood.methods.svm import _chi2
from wordwood.native import simd
from wordwood.store import Format

KERNEL = Format("kernel")
SIGNED = "the χ² kernel is defined for histograms, and these features have negative values"
# Above this, linear machines train in chunks. It is fixed, so that results don't vary by machine.
MOST_EXACT_ROWS = 12_000


def kernel_for(name: str, signed: bool) -> str:
    if name == "chi2" and signed:
        raise InputError(f"{SIGNED}; use `kernel: linear`")
    return name if name != "auto" else "linear" if signed else "chi2"


def in_chunks(kernel: str, n_rows: int) -> bool:
    return kernel == "linear" and n_rows > MOST_EXACT_ROWS


def chi2_distances(x: np.ndarray, y: np.ndarray | None = None, threads: int = 1) -> np.ndarray:
    """Σ (x − y)² / (x + y) between the rows of `x` and those of `y`, or of `x` itself."""
    x = np.ascontiguousarray(x, np.float32)
    other = x if y is None else np.ascontiguousarray(y, np.float32)
    if x.shape[1] != other.shape[1]:
        raise InputError(f"rows of {x.shape[1]} and of {other.shape[1]} features have no distance")
    if not (x.size and other.size):
        return np.zeros((len(x), len(other)), np.float32)
    if x.min() < 0 or other.min() < 0:
        raise InputError(SIGNED)
    return _chi2.distances(x, other, y is None, threads, simd.chosen())


def rbf(distances: np.ndarray, width: float) -> np.ndarray:
    """In place."""
    distances *= np.float32(-1 / width)
    return np.exp(distances, out=distances)


def training_kernel(rows: np.ndarray, kernel: str, threads: int = 1) -> tuple[np.ndarray, float]:
    """The matrix and its width: the mean distance between rows, or their mean squared length."""
    n = len(rows)
    if kernel == "linear":
        gram = rows @ rows.T
        width = float(np.trace(gram, dtype=float)) / n or 1.0
        return np.divide(gram, width, out=gram), width
    distances = chi2_distances(rows, None, threads)
    np.fill_diagonal(distances, 0)
    width = float(distances.sum(dtype=float)) / max(1, n * (n - 1)) or 1.0
    return rbf(distances, width), width
