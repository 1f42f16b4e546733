"""Trees made ready for prediction."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from wordwood.errors import InputError
from wordwood.native import simd
from wordwood.threads import in_parts
from wordwood.trees import _walk
from wordwood.trees.source import Source
from wordwood.trees.trees import Trees

ROUTES_AT_ONCE = 1 << 18


class NotFinite(InputError):
    def __init__(self, text: str = "the rows hold NaN or infinity; fill those in") -> None:
        super().__init__(text)


class Walker:
    """`n_classes` is 0 for a numeric target. Leaves are numbered through all the trees."""

    def __init__(self, trees: Trees, n_classes: int, votes: np.ndarray | None = None) -> None:
        """`votes` has each tree's weight, for trees whose leaves hold one class."""
        self.trees, self.n_classes, self.votes = trees, n_classes, votes
        self.n_trees = len(trees)
        self._rows_at_once = max(256, ROUTES_AT_ONCE // self.n_trees)
        self._paths: dict[bool, _walk.Paths] = {}

    @cached_property
    def _table(self) -> _walk.Table:
        trees, weight = self.trees, self.trees.weight.astype(float, copy=False)
        key, single = trees.key.astype(np.int32, copy=False), np.arange(len(trees.leaf_size) + 1)
        if self.votes is not None:
            sizes = (np.diff(trees.roots, append=len(trees.splits)) + 1) // 2
            return _walk.Table(single, key, self.votes.astype(float).repeat(sizes), self.n_classes)
        if self.n_classes:
            shares = _walk.shares(trees.starts, key, weight, self.n_classes)
            return _walk.Table(*shares, self.n_classes)
        return _walk.Table(
            single, np.zeros(len(single), np.int32)[1:], weight[1::2] / weight[::2], 1
        )

    def route(self, source: Source, begin: int, end: int) -> np.ndarray:
        """rows × trees: the leaf that each of these rows reaches."""
        short = source.data.itemsize < 8 and source.categorical is None
        if short not in self._paths:
            trees = self.trees
            tests = trees.feature.astype(np.int32), trees.threshold.astype(float)
            roots, depth = np.append(trees.roots, np.int32(len(trees.splits))), trees.depths.max()
            self._paths[short] = _walk.Paths(trees.splits, *tests, roots, depth, short)
        if (leaves := self._paths[short].route(source, begin, end, simd.chosen())) is None:
            raise NotFinite
        return leaves

    def _each(self, source: Source, use: Callable[[slice, np.ndarray], None], threads: int) -> None:
        def some(begin: int, end: int) -> None:
            use(slice(begin, end), self.route(source, begin, end))

        size = min(self._rows_at_once, max(256, -(-source.n_rows // threads)))
        in_parts(some, source.n_rows, size, threads)

    def leaves(self, source: Source, threads: int = 1) -> np.ndarray:
        found = np.empty((source.n_rows, self.n_trees), np.int32)
        self._each(source, found.__setitem__, threads)
        return found

    def add(self, leaves: np.ndarray, scores: np.ndarray, threads: int = 1) -> None:
        """Add to each row of `scores` the class shares, or the means, of its row of `leaves`."""
        fitting = scores.shape == (len(leaves), max(1, self.n_classes))
        if not fitting or (leaves.dtype, scores.dtype) != (np.int32, np.float64):
            raise ValueError(f"scores of shape {scores.shape} don't fit these leaves")
        table, path = self._table, simd.chosen()
        size = max(256, 4 * ROUTES_AT_ONCE // max(1, leaves.shape[1]))
        in_parts(lambda a, b: table.add(leaves[a:b], scores[a:b], path), len(leaves), size, threads)

    def add_rows(self, source: Source, scores: np.ndarray, threads: int = 1) -> None:
        """The same, for the leaves that these rows reach."""
        table, path = self._table, simd.chosen()
        if source.n_rows <= 256:
            return table.add(self.route(source, 0, source.n_rows), scores, path)
        self._each(source, lambda rows, leaves: table.add(leaves, scores[rows], path), threads)

    def top_classes(self, source: Source, threads: int = 1) -> np.ndarray:
        """Each row's best class, without the rows × classes matrix of scores."""
        table, path, best = self._table, simd.chosen(), np.empty(source.n_rows, np.int32)
        self._each(
            source, lambda rows, leaves: table.top_classes(leaves, best[rows], path), threads
        )
        return best

    def operations(self, leaves: np.ndarray, per_test: float = 1) -> float:
        """Mean comparisons and additions that a row of `leaves` took."""
        depths = self.trees.depths[self.trees.splits == 0]
        additions = self.trees.leaf_size[leaves].sum() if self.n_classes else leaves.size
        return float(per_test * depths[leaves].sum() + additions) / len(leaves)
