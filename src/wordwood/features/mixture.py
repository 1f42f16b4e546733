"""A mixture of diagonal Gaussians over uint8 points."""

from typing import NamedTuple, Self

import numpy as np

from wordwood.features import _mixture
from wordwood.features.products import sums_by
from wordwood.features.vocabulary import Vocabulary
from wordwood.native import simd
from wordwood.native.aligned import aligned_zeros
from wordwood.store import State
from wordwood.threads import in_order

CHUNK = 8192
TILE = 64
# Of the points' mean variance: a Gaussian that sits on equal points stays this wide.
VARIANCE_FLOOR = 0.01


class Statistics(NamedTuple):
    """With q a point's posterior and z = (point − mean) / deviation:"""

    mass: np.ndarray  # cells × words: Σ q
    moments: np.ndarray  # cells × words × 2 × dimensions: Σ q z, and Σ q (z² − 1)
    best: np.ndarray  # each point's likeliest Gaussian


class Mixture:
    def __init__(self, means: np.ndarray, variances: np.ndarray, priors: np.ndarray) -> None:
        self.means, self.variances, self.priors = means, variances, priors
        if means.shape != variances.shape or priors.shape != means.shape[:1] or not means.size:
            raise ValueError("the arrays of the mixture do not match")
        ranges = ((means, -1, 256), (variances, 1e-3, 1e6), (priors, 1e-12, 1))
        if not all(low <= array.min() <= array.max() <= high for array, low, high in ranges):
            raise ValueError("the mixture has values out of range")
        words, length = means.shape
        count = words + -words % TILE
        scales = 1 / np.sqrt(variances)
        self._by_gaussian = aligned_zeros((count, 2, length + -length % 16), np.float32)
        self._by_gaussian[:words, :, :length] = np.stack([scales, means * scales], axis=1)
        tiles = self._by_gaussian[..., :length].reshape(-1, TILE, 2, length).transpose(0, 3, 2, 1)
        self._by_tile = aligned_zeros(tiles.shape, np.float32)
        self._by_tile[:] = tiles
        self._constant = np.full(count, np.inf, np.float32)
        self._constant[:words] = np.log(variances).sum(axis=1) - 2 * np.log(priors)

    @classmethod
    def fit(cls, points: np.ndarray, start: Vocabulary, iterations: int, threads: int = 1) -> Self:
        """Expectation-maximisation from k-means clusters, each at first as wide as their mean."""
        chunks = np.split(points, range(CHUNK, len(points), CHUNK))
        words = np.concatenate(list(in_order(start.assign, chunks, threads)))
        counts = np.bincount(words, minlength=len(start))[:, None]
        means = (sums_by(words, points, len(start)) + start.centroids) / (counts + 1)
        squares = sum(np.square(chunk, dtype=np.uint16).sum(axis=0) for chunk in chunks)
        total = squares / len(points) - points.mean(axis=0) ** 2
        floor = max(VARIANCE_FLOOR * total.mean(), 1 / 12)
        within = ((squares - (counts * means**2).sum(axis=0)) / len(points)).clip(floor)
        mixture = cls(means, np.tile(within, (len(means), 1)), _shares(counts[:, 0]))
        for _ in range(iterations):
            mass, moments = np.zeros(len(means)), np.zeros((len(means), 2, points.shape[1]))
            for part in in_order(mixture.statistics, chunks, threads):
                mass += part.mass[0]
                moments += part.moments[0]
            # One imagined point that agrees with the Gaussian keeps a deserted one in place.
            first, second = (moments / (mass + 1)[:, None, None]).transpose(1, 0, 2)
            means = mixture.means + first * np.sqrt(mixture.variances)
            variances = mixture.variances * (1 + second - first**2)
            mixture = cls(means, variances.clip(floor), _shares(mass))
        return mixture

    def statistics(
        self, points: np.ndarray, cells: np.ndarray | None = None, n_cells: int = 1
    ) -> Statistics:
        """Sums over the points of each cell."""
        words, length = self.means.shape
        cells = np.zeros(len(points), np.int32) if cells is None else cells
        if points.shape != (len(cells), length) or (cells.view(np.uint32) >= n_cells).any():
            raise ValueError(f"need points of {length} values, each in one of {n_cells} cells")
        mass, best = np.zeros((n_cells, words), np.float32), np.empty(len(points), np.int32)
        moments = aligned_zeros((n_cells, words, *self._by_gaussian.shape[1:]), np.float32)
        tables = self._by_gaussian, self._by_tile, self._constant
        points = np.ascontiguousarray(points)
        _mixture.sums(*tables, points, cells, mass, moments, best, simd.chosen())
        return Statistics(mass, moments[..., :length], best)

    def state(self) -> State:
        return {"means": self.means, "variances": self.variances, "priors": self.priors}


def _shares(mass: np.ndarray) -> np.ndarray:
    return (mass + 1) / (mass + 1).sum()
