"""VLAD: for each word, the summed difference between it and its descriptors."""

import numpy as np

from wordwood.features.local import NearestWordEncoder, Space
from wordwood.features.normalise import normalise
from wordwood.features.products import sums_by
from wordwood.features.vocabulary import Vocabulary


class Vlad(NearestWordEncoder):
    """Signed square roots, with each word's part and then each region brought to unit length."""

    encoding = "vlad"
    dtype = np.dtype(np.float32)

    def __init__(self, space: Space, pyramid: int, vocabulary: Vocabulary) -> None:
        super().__init__(space, pyramid, vocabulary, space.dimensions)

    def pool(self, points: np.ndarray, cells: np.ndarray) -> np.ndarray:
        return self.aggregate(points, self.assign(points), cells)

    def aggregate(self, points: np.ndarray, words: np.ndarray, cells: np.ndarray) -> np.ndarray:
        centroids, owners = self.vocabulary.centroids, 4**self.pyramid * self.n_words
        owner = cells * self.n_words + words
        sums = sums_by(owner, points, owners).reshape(-1, *centroids.shape)
        counts = np.bincount(owner, minlength=owners).reshape(len(sums), -1, 1).astype(sums.dtype)
        residuals = self.regions(sums - counts * centroids)
        by_word = normalise(residuals.reshape(-1, centroids.shape[1]), "power")
        return normalise(by_word.reshape(len(residuals), -1), "l2").ravel()
