"""Improved Fisher vectors: how a mixture of Gaussians would have to change to fit the image."""

from typing import Self

import numpy as np

from wordwood.features.local import LocalEncoder, Space
from wordwood.features.mixture import Mixture
from wordwood.features.normalise import normalise
from wordwood.store import State


class Fisher(LocalEncoder):
    """Each region holds the gradients of all means, then of all deviations, as in VLFeat."""

    encoding = "fisher"
    dtype = np.dtype(np.float32)

    def __init__(self, space: Space, pyramid: int, mixture: Mixture) -> None:
        super().__init__(space, pyramid, mixture.means.shape, 2 * space.dimensions)
        self.mixture = mixture
        information = np.outer([1, 2], mixture.priors)[:, :, None]
        self._whitening = (1 / np.sqrt(information)).astype(np.float32)

    @staticmethod
    def learn(points: np.ndarray, words: int, iterations: int, seed: int, threads: int) -> State:
        from wordwood.features.kmeans import kmeans  # only learning needs faiss

        start = kmeans(points, words, iterations, seed, threads)
        return Mixture.fit(points, start, iterations, threads).state()

    @classmethod
    def with_words(cls, space: Space, pyramid: int, words: State) -> Self:
        return cls(space, pyramid, Mixture(**words))

    def words_state(self) -> State:
        return self.mixture.state()

    def assign(self, points: np.ndarray) -> np.ndarray:
        return self.mixture.statistics(points).best

    def pool(self, points: np.ndarray, cells: np.ndarray) -> np.ndarray:
        moments = self.mixture.statistics(points, cells, 4**self.pyramid).moments
        gradients = np.multiply(moments.swapaxes(1, 2), self._whitening, order="C")
        return normalise(self.regions(gradients), "power").ravel()
