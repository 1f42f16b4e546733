"""Row normalisation. Features are stored raw and normalised on reading."""

import numpy as np

from wordwood.errors import InputError

NORMS = ("none", "l1", "l2", "power")
_VALUES_AT_ONCE = 1 << 16


def normalise(rows: np.ndarray, norm: str) -> np.ndarray:
    """`rows` as floats, each normalised by itself. A row of zeros stays one.

    `power` is the signed square root, then L2. Doubles stay doubles; all else becomes float32.
    """
    if norm not in NORMS:
        raise InputError(f"norm: {norm!r} is not one of {', '.join(NORMS)}")
    dtype = np.float64 if rows.dtype == np.float64 else np.float32
    if norm == "none":
        return np.ascontiguousarray(rows, dtype)
    out, step = np.empty(rows.shape, dtype), max(1, _VALUES_AT_ONCE // max(1, rows.shape[1]))
    for start in range(0, len(rows), step):  # so that what is made on the way stays in the cache
        own, part = rows[start : start + step], out[start : start + step]
        np.abs(own, part, dtype=dtype)
        if norm == "l2":
            length = np.sqrt(np.square(part, dtype=np.float64).sum(axis=1, keepdims=True))
        else:
            length = part.sum(axis=1, dtype=np.float64, keepdims=True)
        part /= np.where(length > 0, length, 1).astype(dtype)
        if norm == "power":
            np.sqrt(part, out=part)
        if rows.dtype.kind not in "ub":
            np.copysign(part, own, out=part, dtype=dtype)
    return out
