"""Bag of visual words: how often each word occurs in each region."""

from typing import Self

import numpy as np

from wordwood.encoding.local import LocalEncoder, Space
from wordwood.encoding.vocabulary import Vocabulary
from wordwood.store import State


class BagOfWords(LocalEncoder):
    encoding = "bovw"

    def __init__(self, space: Space, pyramid: int, vocabulary: Vocabulary) -> None:
        super().__init__(space, pyramid, vocabulary.centroids.shape, 1)
        self.vocabulary = vocabulary
        self.dtype = np.min_scalar_type(space.extractor.most_patches)

    @classmethod
    def with_words(cls, space: Space, pyramid: int, words: State) -> Self:
        return cls(space, pyramid, Vocabulary(words["centroids"]))

    def words_state(self) -> State:
        return {"centroids": self.vocabulary.centroids}

    def assign(self, points: np.ndarray) -> np.ndarray:
        return self.vocabulary.assign(points)

    def pool(self, points: np.ndarray, cells: np.ndarray) -> np.ndarray:
        words = len(self.vocabulary)
        counts = np.bincount(cells * words + self.assign(points), minlength=4**self.pyramid * words)
        return self.regions(counts).ravel()
