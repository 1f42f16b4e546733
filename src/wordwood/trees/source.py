"""Where the kernels find a row's features. source.h is its C twin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_TYPES = {np.dtype(np.uint8), np.dtype(np.float32)}


class Source(NamedTuple):
    """value(row, feature) = data.flat[start of the row + place of the feature]."""

    data: np.ndarray  # contiguous uint8, float32 or float64
    n_rows: int
    n_features: int
    span: int
    starts: np.ndarray | None = None  # int64
    places: np.ndarray | None = None  # int32
    categorical: np.ndarray | None = None  # a bool a feature

    @classmethod
    def matrix(cls, rows: np.ndarray, categorical: Sequence[int] = ()) -> "Source":
        dtype = rows.dtype if rows.dtype in _TYPES else np.float64
        n_rows, n_features = rows.shape
        mask = np.isin(np.arange(n_features), categorical) if len(categorical) else None
        data = np.ascontiguousarray(rows, dtype)
        return cls(data, n_rows, n_features, n_features, None, None, mask)

    @classmethod
    def windows(cls, canvas: np.ndarray, top: np.ndarray, left: np.ndarray, size: int) -> "Source":
        """Square windows of an H × W or H × W × channels uint8 picture, read in place."""
        canvas = np.ascontiguousarray(np.atleast_3d(canvas), np.uint8)
        height, width, channels = canvas.shape
        if min(top.min(), left.min()) < 0 or top.max() + size > height or left.max() + size > width:
            raise ValueError("a window overruns its picture")
        places = np.add.outer(
            np.arange(size) * width * channels, np.arange(size * channels)
        ).ravel()
        starts = (top.astype(np.int64) * width + left) * channels
        span = int(places[-1]) + 1
        return cls(canvas, len(starts), len(places), span, starts, places.astype(np.int32))
