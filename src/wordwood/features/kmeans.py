"""faiss's k-means, with our exact nearest-word search as its assignment step.

All sums are whole numbers, so the centroids depend neither on threads nor on the CPU's BLAS.
"""

import io
from contextlib import redirect_stdout

import numpy as np
from faiss.contrib import clustering

from wordwood.features.products import sums_by
from wordwood.features.vocabulary import Vocabulary
from wordwood.seeds import derive, generator
from wordwood.threads import in_order

CHUNK = 8192


def kmeans(
    points: np.ndarray, words: int, iterations: int, seed: int, threads: int = 1
) -> Vocabulary:
    """Cluster at least `words` uint8 points."""
    data, start = _Points(points, seed, threads), derive(seed, "kmeans") % 2**32
    with redirect_stdout(io.StringIO()):  # it prints even when not verbose
        centroids = clustering.kmeans(words, data, iterations, start, verbose=False)
    return Vocabulary(data.rounded(centroids))


class _Points:
    """The interface of faiss's `DatasetAssign`."""

    def __init__(self, points: np.ndarray, seed: int, threads: int) -> None:
        self.points, self.threads = points, threads
        self.random = generator(seed, "twins")

    def count(self) -> int:
        return self.points.shape[0]

    def dim(self) -> int:
        return self.points.shape[1]

    def get_subset(self, indices: np.ndarray) -> np.ndarray:
        return self.points[indices].astype(np.float32)

    def assign_to(self, centroids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each point's word, its distance (which faiss only logs), and each word's sum."""
        vocabulary = Vocabulary(self.rounded(centroids))
        chunks = np.split(self.points, range(CHUNK, len(self.points), CHUNK))
        words = np.concatenate(list(in_order(vocabulary.assign, chunks, self.threads)))
        return words, np.zeros(1), sums_by(words, self.points, len(vocabulary)).astype(np.float64)

    def rounded(self, centroids: np.ndarray) -> np.ndarray:
        """faiss refills an empty word by splitting another, too finely to survive rounding."""
        whole = np.rint(centroids).clip(0, 255).astype(np.uint8)
        twins = np.ones(len(whole), bool)
        twins[np.unique(whole.view(f"V{self.dim()}"), return_index=True)[1]] = False
        whole[twins] = (whole[twins] + self.random.integers(-1, 2, whole[twins].shape)).clip(0, 255)
        return whole
