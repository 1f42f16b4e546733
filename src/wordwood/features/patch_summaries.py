"""Sums up a picture's patches in a short row, by which a review recognises an unfamiliar picture.

The row of the patches themselves would not do, as it also says where in the picture things are.
"""

import numpy as np

from wordwood.features.matrix import FeatureMatrix
from wordwood.features.patch_rows import as_grid
from wordwood.files import StrPath


def summaries(rows: np.ndarray, n_values: int) -> np.ndarray:
    """Return the mean of each row's patches and then their maximum, value by value."""
    summed_up = np.empty((len(rows), 2 * n_values), np.float32)
    for row, summary in zip(rows, summed_up, strict=True):
        patches = as_grid(row, n_values).reshape(-1, n_values)
        summary[:n_values] = patches.mean(axis=0)
        summary[n_values:] = patches.max(axis=0)
    return summed_up


class PatchSummaries(FeatureMatrix):
    """Stored rows of patches, which `read` gives as their `summaries`."""

    def __init__(self, path: StrPath, n_values: int) -> None:
        super().__init__(path)
        self.n_values = n_values
        self.shape = self.shape[0], 2 * n_values

    def read(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        indices = np.arange(self.shape[0])[rows].tolist()
        by_row = [summaries(self.raw(slice(index, index + 1)), self.n_values) for index in indices]
        return np.array(by_row, np.float32).reshape(len(indices), self.shape[1])
