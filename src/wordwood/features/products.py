"""Signed-byte vectors, laid out for exact dot products with many uint8 points."""

import numpy as np

from wordwood.features import _products
from wordwood.native import simd
from wordwood.native.aligned import aligned_zeros

MAX_DIMENSIONS = 1024  # as in products.h
TILE = 64
SUMMED = 2**23  # bytes that add up within int32


class Vectors:
    def __init__(self, vectors: np.ndarray) -> None:
        count, self.dimensions = vectors.shape
        self.padded = np.pad(
            vectors.astype(np.int8), ((0, -count % TILE), (0, -self.dimensions % 4))
        )
        self.padded = np.ascontiguousarray(self.padded)
        self._layouts: dict[int, np.ndarray] = {}

    def per_vector(self, values: np.ndarray, filler: float = 0) -> np.ndarray:
        return np.pad(values, (0, len(self.padded) - len(values)), constant_values=filler)

    def nearest(self, bias: np.ndarray, points: np.ndarray) -> np.ndarray:
        """For each point, the first vector with the largest 2 (point · vector) + bias."""
        out, path = np.empty(len(points), np.int32), simd.chosen()
        _products.nearest(self._layout(path), bias, self._widened(points), out, path)
        return out

    def project(
        self, scale: np.ndarray, offset: np.ndarray, points: np.ndarray, width: int
    ) -> np.ndarray:
        """The first `width` products, scaled, offset and rounded to uint8."""
        out, path = np.empty((len(points), width), np.uint8), simd.chosen()
        _products.project(self._layout(path), scale, offset, self._widened(points), out, path)
        return out

    def _layout(self, path: int) -> np.ndarray:
        if path not in self._layouts:
            packed = aligned_zeros((self.padded.size // 2,), np.int32)
            _products.pack(self.padded, packed, path)
            self._layouts[path] = packed
        return self._layouts[path]

    def _widened(self, points: np.ndarray) -> np.ndarray:
        if points.shape[1] != self.dimensions:
            raise ValueError(f"points have {points.shape[1]} values, not {self.dimensions}")
        if spare := -self.dimensions % 4:
            points = np.pad(points, ((0, 0), (0, spare)))
        return np.ascontiguousarray(points)


def sums_by(owner: np.ndarray, points: np.ndarray, count: int) -> np.ndarray:
    """count × dimensions: the exact sum of the uint8 points that each index in `owner` has."""
    if len(owner) != len(points) or (len(owner) and not 0 <= owner.min() <= owner.max() < count):
        raise ValueError(f"each point needs an owner below {count}")
    if len(points) > SUMMED:
        first, rest = slice(SUMMED), slice(SUMMED, None)
        head = sums_by(owner[first], points[first], count).astype(np.int64)
        return head + sums_by(owner[rest], points[rest], count)
    sums, owner = np.zeros((count, points.shape[1]), np.int32), owner.astype(np.int32, copy=False)
    _products.add_points(np.ascontiguousarray(points), owner, sums, simd.chosen())
    return sums
