"""Visual words, and the exact search for the nearest."""

import numpy as np

from wordwood.errors import InputError
from wordwood.features.products import MAX_DIMENSIONS, Vectors

NEVER = -(2**29) + 4  # a bias with which the vectors that pad a tile cannot win


class Vocabulary:
    """Words × dimensions centroids, on the descriptors' scale of 0 to 255.

    They are rounded to uint8, and `centroids` holds the rounded ones. The search is exact for
    those, and a tie goes to the first word.
    """

    def __init__(self, centroids: np.ndarray) -> None:
        self.centroids = _as_bytes(centroids, "centroids")
        count, dimensions = self.centroids.shape
        if count == 0 or not 1 <= dimensions <= MAX_DIMENSIONS:
            raise InputError(
                f"centroids: shape {self.centroids.shape}; a vocabulary needs at least one word, "
                f"of 1 to {MAX_DIMENSIONS} values"
            )
        # |x − c|² is least where 2 x·(c − 128) − |c|² is greatest: the rest is alike for all words.
        wide = self.centroids.astype(np.int32)
        self._vectors = Vectors(wide - 128)
        self._bias = self._vectors.per_vector(-(wide * wide).sum(axis=1, dtype=np.int32), NEVER)

    def __len__(self) -> int:
        return len(self.centroids)

    def assign(self, descriptors: np.ndarray) -> np.ndarray:
        """The index of each descriptor's nearest word."""
        points = _as_bytes(descriptors, "descriptors")
        if points.shape[1] != self.centroids.shape[1]:
            raise InputError(
                f"descriptors: {points.shape[1]} values each, but the words have "
                f"{self.centroids.shape[1]}"
            )
        return self._vectors.nearest(self._bias, points)


def _as_bytes(values: np.ndarray, name: str) -> np.ndarray:
    values = np.asarray(values)
    if values.ndim != 2 or values.dtype.kind not in "uif":
        raise InputError(f"{name}: need a 2-D array of numbers, not {values.dtype} {values.shape}")
    if values.dtype == np.uint8 or not values.size:
        return values.astype(np.uint8, copy=False)
    rounded = np.rint(values)
    if not 0 <= rounded.min() <= rounded.max() <= 255:
        raise InputError(f"{name}: values must lie from 0 to 255, as those of dense_sift do")
    if rounded.max() <= 1 and (rounded != values).any():
        raise InputError(f"{name}: values from 0 to 1 would be rounded away; scale them to 0–255")
    return rounded.astype(np.uint8)
