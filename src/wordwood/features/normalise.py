"""Row normalisation. Features are stored raw and normalised on reading."""

import numpy as np

from wordwood.errors import InputError

NORMS = ("none", "l1", "l2", "power")


def normalise(rows: np.ndarray, norm: str) -> np.ndarray:
    """`rows` as floats, each normalised by itself. A row of zeros stays one.

    `power` is the signed square root, then L2. Doubles stay doubles; all else becomes float32.
    """
    if norm not in NORMS:
        raise InputError(f"norm: {norm!r} is not one of {', '.join(NORMS)}")
    dtype = np.float64 if rows.dtype == np.float64 else np.float32
    if norm == "none":
        return np.ascontiguousarray(rows, dtype)
    out = np.abs(rows, dtype=dtype, order="C")
    if norm == "l2":
        length = np.sqrt(np.square(out, dtype=np.float64).sum(axis=1, keepdims=True))
    else:
        length = out.sum(axis=1, dtype=np.float64, keepdims=True)
    out /= np.where(length > 0, length, 1).astype(dtype)
    if norm == "power":
        np.sqrt(out, out=out)
    return out if rows.dtype.kind in "ub" else np.copysign(out, rows, out=out, dtype=dtype)
