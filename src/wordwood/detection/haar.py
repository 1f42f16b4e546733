"""Haar features, and their values on a stack of windows.

A feature is three rows of (x, y, width, height, weight), as in OpenCV: the whole feature with
weight -1, then its dark parts with the weight that makes a flat window give 0. An unused third
row is all zeros.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

Size = tuple[int, int]  # width, height

# (cells across, cells down, the dark cells)
KINDS = (
    (2, 1, [(1, 0)]),
    (1, 2, [(0, 1)]),
    (3, 1, [(1, 0)]),
    (1, 3, [(0, 1)]),
    (2, 2, [(0, 0), (1, 1)]),
)


def feature_count(window: Size) -> int:
    return sum(len(_spans(window[0], x)) * len(_spans(window[1], y)) for x, y, _ in KINDS)


def features(window: Size, numbers: np.ndarray) -> np.ndarray:
    """The features with these numbers, as n × 3 × 5. Large windows have too many to list."""
    chosen = np.zeros((len(numbers), 3, 5), np.int32)
    first = 0
    for across, down, dark in KINDS:
        columns, rows = _spans(window[0], across), _spans(window[1], down)
        count = len(columns) * len(rows)
        mine = (first <= numbers) & (numbers < first + count)
        row, column = np.divmod(numbers[mine] - first, len(columns))
        (x, width), (y, height) = columns[column].T, rows[row].T
        one = np.ones_like(x)
        chosen[mine, 0] = np.column_stack([x, y, across * width, down * height, -one])
        for part, (i, j) in enumerate(dark, 1):
            weight = one * across * down // len(dark)
            chosen[mine, part] = np.column_stack(
                [x + i * width, y + j * height, width, height, weight]
            )
        first += count
    return chosen


def _spans(length: int, cells: int) -> np.ndarray:
    """Every (start, cell size) at which `cells` equal cells fit in `length`."""
    start, size = np.mgrid[:length, 1 : length + 1]
    return np.stack([start, size], axis=-1)[start + cells * size <= length]


@dataclass(frozen=True)
class Integrals:
    """Integral images of n windows, side by side."""

    sums: np.ndarray  # int32, (height + 1) × (width + 1) × n
    norms: np.ndarray  # float32

    @classmethod
    def of(cls, windows: np.ndarray) -> Self:
        n, height, width = windows.shape
        sums = np.zeros((height + 1, width + 1, n), np.int32)
        for y in range(height):
            np.cumsum(np.ascontiguousarray(windows[:, y].T), 0, np.int32, sums[y + 1, 1:])
            sums[y + 1] += sums[y]
        return cls(sums, norms(windows))

    def __len__(self) -> int:
        return len(self.norms)

    def take(self, which: np.ndarray) -> Self:
        return type(self)(self.sums.take(which, axis=2, mode="clip"), self.norms[which])

    def below(self, feature: np.ndarray, threshold: float) -> np.ndarray:
        """Where a normalised feature is under `threshold`, rounding as the scan does."""
        value, sums = np.zeros(len(self), np.int32), self.sums
        for x, y, width, height, weight in feature.tolist():
            if weight:
                right, bottom = x + width, y + height
                value += weight * (
                    sums[y, x] - sums[y, right] - sums[bottom, x] + sums[bottom, right]
                )
        return value.astype(np.float32) < self.norms * np.float32(threshold)


def norms(windows: np.ndarray) -> np.ndarray:
    """Area times standard deviation of each window, without its outermost pixels."""
    inner = windows[:, 1:-1, 1:-1]
    total = inner.sum(axis=(1, 2), dtype=np.int64)
    squares = np.einsum("nyx,nyx->n", inner, inner, dtype=np.int64)
    return np.sqrt((inner.shape[1] * inner.shape[2] * squares - total**2).astype(np.float32))
