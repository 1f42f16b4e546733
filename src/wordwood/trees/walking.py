"""Trees made ready for prediction."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from wordwood.native import simd
from wordwood.trees import _walk
from wordwood.trees.source import Source
from wordwood.trees.trees import Trees

ROUTES_AT_ONCE = 1 << 21


class Walker:
    """`n_classes` is 0 for a numeric target. Leaves are numbered through all the trees."""

    def __init__(self, trees: Trees, n_classes: int) -> None:
        self.trees, self.n_classes = trees, n_classes

    @cached_property
    def steps(self) -> np.ndarray:
        feature, threshold = self.trees.feature.astype(np.int32), self.trees.threshold.astype(float)
        return _walk.link(self.trees.splits, feature, threshold)

    @cached_property
    def _shares(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        weight = self.trees.weight.astype(float, copy=False)
        if self.n_classes:
            key = self.trees.key.astype(np.int32, copy=False)
            return _walk.shares(self.trees.starts, key, weight, self.n_classes)
        means = weight[1::2] / weight[::2]
        return np.arange(len(means) + 1), np.zeros(len(means), np.int32), means

    def leaves(self, source: Source, threads: int = 1) -> np.ndarray:
        """rows × trees: the leaf that each row reaches."""
        return _walk.route(source, self.steps, self.trees.roots, 0, source.n_rows, threads)

    def leaves_in_parts(
        self, source: Source, threads: int = 1
    ) -> Iterator[tuple[slice, np.ndarray]]:
        step = max(256, ROUTES_AT_ONCE // len(self.trees))
        for begin in range(0, source.n_rows, step):
            end = min(begin + step, source.n_rows)
            leaves = _walk.route(source, self.steps, self.trees.roots, begin, end, threads)
            yield slice(begin, end), leaves

    def add(self, leaves: np.ndarray, scores: np.ndarray, threads: int = 1) -> None:
        """Add to each row of `scores` the class shares, or the means, of its row of `leaves`."""
        if scores.shape != (len(leaves), max(1, self.n_classes)):
            raise ValueError(f"scores of shape {scores.shape} don't fit these leaves")
        _walk.add(*self._shares, leaves, scores, threads, simd.chosen())

    def top_classes(self, source: Source, threads: int = 1) -> np.ndarray:
        """Each row's best class, without the rows × classes matrix of scores."""
        parts = (leaves for _, leaves in self.leaves_in_parts(source, threads))
        found = (
            _walk.top_classes(*self._shares, leaves, self.n_classes, threads, simd.chosen())
            for leaves in parts
        )
        return np.concatenate(list(found))

    def operations(self, leaves: np.ndarray, per_test: float = 1) -> float:
        """Mean comparisons and additions that a row of `leaves` took."""
        depths = self.trees.depths[self.trees.splits == 0]
        additions = self.trees.leaf_size[leaves].sum() if self.n_classes else leaves.size
        return float(per_test * depths[leaves].sum() + additions) / len(leaves)
