"""Sparse matrices, for trees that read dense rows."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.sparse import issparse

from wordwood.errors import InputError

MOST_BYTES = 16e9  # of training rows, once dense
_VALUES_AT_ONCE = 1 << 22


def dense(rows: Any) -> Any:
    if not issparse(rows):
        return rows
    if (size := rows.shape[0] * rows.shape[1] * rows.dtype.itemsize) > MOST_BYTES:
        raise InputError(
            f"trees learn from dense rows, and this sparse matrix would take {size / 1e9:,.0f} GB, "
            f"over the limit of {MOST_BYTES / 1e9:.0f}; keep fewer columns, or pass it as float32"
        )
    return rows.toarray("C")


def in_dense_parts(answer: Callable[[Any, int], np.ndarray], rows: Any, threads: int) -> np.ndarray:
    if type(rows) is np.ndarray or not issparse(rows):
        return answer(rows, threads)
    step = max(1, _VALUES_AT_ONCE // rows.shape[1])
    parts = (rows[start : start + step].toarray("C") for start in range(0, rows.shape[0], step))
    return np.concatenate([answer(part, threads) for part in parts])
