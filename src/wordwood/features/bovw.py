"""Bag of visual words: how often each word occurs in each region."""

import numpy as np

from wordwood.features.local import NearestWordEncoder, Space
from wordwood.features.vocabulary import Vocabulary


class BagOfWords(NearestWordEncoder):
    encoding = "bovw"

    def __init__(self, space: Space, pyramid: int, vocabulary: Vocabulary) -> None:
        super().__init__(space, pyramid, vocabulary)
        self.dtype = np.min_scalar_type(space.extractor.most_patches)

    def pool(self, points: np.ndarray, cells: np.ndarray) -> np.ndarray:
        words = len(self.vocabulary)
        counts = np.bincount(cells * words + self.assign(points), minlength=4**self.pyramid * words)
        return self.regions(counts).ravel()
