"""Linear binary SVMs on more rows than a kernel matrix can hold."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse

from wordwood.features.normalise import normalise
from wordwood.methods.svm import _machines
from wordwood.methods.svm.machines import Machines
from wordwood.native import simd
from wordwood.progress import track
from wordwood.seeds import generator


class ChunkSolver:
    """Linear machines at any size, by averaged stochastic descent over shuffled chunks of rows.

    It minimises the same objective as `KernelSolver` with the linear kernel, approximately.
    Rows are centred, and the bias is the weight of an added constant feature.
    """

    CHUNK_VALUES = 1 << 21
    STEPS = 1_000_000  # rows to visit, in at least 4 and at most 30 passes

    def __init__(
        self,
        raw: np.ndarray,
        norm: str,
        labels: np.ndarray,
        weights: np.ndarray,
        seed: int,
        threads: int = 1,
    ) -> None:
        self.raw, self.norm, self.labels, self.weights = raw, norm, labels, weights
        self.seed, self.threads = seed, threads
        self.chunk = min(2048, max(16, self.CHUNK_VALUES // raw.shape[1]))
        sample = self.inputs(np.arange(0, len(raw), -(-len(raw) // (4 * self.chunk)))).astype(float)
        self.mean = sample.mean(axis=0).astype(np.float32)
        self.width = float(np.square(sample).sum(axis=1).mean()) or 1.0
        self.spread = float(np.square(sample - self.mean).sum(axis=1).mean()) or 1.0

    def inputs(self, rows: np.ndarray) -> np.ndarray:
        return normalise(self.raw[rows], self.norm)

    def solve(
        self,
        signs: np.ndarray,
        c: float,
        rows: np.ndarray,
        subsets: Sequence[np.ndarray] | None = None,
    ) -> Machines:
        seen = None
        if subsets is not None:
            starts = np.cumsum([0, *map(len, subsets)])
            arrays = np.ones(starts[-1], np.int8), np.concatenate(subsets), starts
            seen = scipy.sparse.csc_array(arrays, (len(self.raw), len(signs))).tocsr()
        constant = np.sqrt(0.25 * self.spread)
        weights = np.zeros((len(signs), self.raw.shape[1] + 1), np.float32)
        mean, n_averaged, done = np.zeros_like(weights), 0, 0
        decay, first_rate = self.width / (c * len(rows)), 4 / self.spread
        passes = int(np.clip(self.STEPS // len(rows), 4, 30))
        for number in track(range(passes), "SVM passes"):
            order = generator(self.seed, "svm", number).permutation(rows)
            for start in range(0, len(order), self.chunk):
                chosen = order[start : start + self.chunk]
                batch = np.full((len(chosen), weights.shape[1]), constant, np.float32)
                batch[:, :-1] = self.inputs(chosen) - self.mean
                sides = signs.take(self.labels[chosen], axis=1)
                if seen is not None:
                    sides *= seen[chosen].toarray().T
                rate = first_rate / (1 + decay * first_rate * done)
                rates = (rate * self.weights[chosen]).astype(np.float32)
                weights[:, :-1] /= np.float32(1 + rate * decay * len(chosen))
                squares = np.square(batch).sum(axis=1)
                _machines.descend(
                    batch, squares, rates, sides, weights, self.threads, simd.chosen()
                )
                done += len(chosen)
                if 2 * number >= passes - 1:
                    n_averaged += 1
                    mean += (weights - mean) / np.float32(n_averaged)
        planes = np.ascontiguousarray(mean[:, :-1])
        return Machines(
            planes, constant * mean[:, -1].astype(float) - planes.astype(float) @ self.mean
        )
