"""A forest of axis-aligned trees: the mean of its leaves' class shares, or of their means."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import ClassVar, Self

import numpy as np

from wordwood.errors import InputError
from wordwood.methods.forest.missing import Filling
from wordwood.models.model import check_class_weights
from wordwood.store import State
from wordwood.trees.blocks import Blocks, read_trees
from wordwood.trees.source import Source
from wordwood.trees.trees import Trees
from wordwood.trees.walking import NotFinite, Walker


class Forest:
    type: ClassVar[str] = "forest"
    filling: Filling | None = None  # of an estimator's

    def __init__(
        self,
        blocks: Blocks | list[Trees],
        n_features: int,
        n_classes: int,
        categorical: Sequence[int] = (),
        class_weights: np.ndarray | None = None,
    ) -> None:
        """`n_classes` is 0 for a numeric target. Tests on `categorical` columns are subsets.

        `class_weights` scale the mean shares, as a change of prior. Weighting the training rows
        instead would do next to nothing, since a pure leaf is pure at any weight.
        """
        self.class_weights = class_weights
        self.blocks, self.n_features, self.n_classes = blocks, n_features, n_classes
        self.n_outputs = max(1, n_classes)
        self.categorical = list(categorical)
        self._walkers: list[Walker] = []

    def __getstate__(self) -> State:
        return vars(self) | {"_walkers": []}

    @property
    def nbytes(self) -> int:
        return sum(trees.compact().nbytes for trees in self.blocks)

    def walker(self, trees: Trees) -> Walker:
        return Walker(trees, self.n_classes)

    def walkers(self) -> Iterator[Walker]:
        """Blocks on disk stream through, so that memory doesn't grow with the number of trees."""
        if isinstance(self.blocks, Blocks):
            return map(self.walker, self.blocks)
        if not self._walkers:
            self._walkers = list(map(self.walker, self.blocks))
        return iter(self._walkers)

    def check(self, data: np.ndarray) -> None:
        if data.ndim != 2 or data.shape[1] != self.n_features:
            raise InputError(
                f"the model takes rows of {self.n_features} features, not {data.shape}"
            )

    def source(self, data: np.ndarray, threads: int = 1) -> Source:
        self.check(data)
        if self.filling and len(self.filling.twins):
            data = self.filling(data)
        return Source.matrix(data, self.categorical)

    def _walked(
        self, walk: Callable[[Source, int], np.ndarray], data: np.ndarray, threads: int
    ) -> np.ndarray:
        """The walk itself finds a missing value, which saves a pass over the rows."""
        try:
            return walk(self.source(data, threads), threads)
        except NotFinite:
            if not self.filling or np.isinf(data).any():
                raise
        return walk(self.source(self.filling(data), threads), threads)

    def scores(self, data: np.ndarray, threads: int = 1) -> np.ndarray:
        return self._walked(self._scores, data, threads)

    def _scores(self, source: Source, threads: int) -> np.ndarray:
        scores, n_trees = np.zeros((source.n_rows, self.n_outputs)), 0
        for walker in self.walkers():
            n_trees += walker.n_trees
            walker.add_rows(source, scores, threads)
        return self.averaged(scores, n_trees)

    def averaged(self, scores: np.ndarray, n_trees: int) -> np.ndarray:
        """In place, from the sums over the trees."""
        if self.class_weights is None:
            scores /= n_trees
        else:
            scores *= self.class_weights
            scores /= scores.sum(axis=1, keepdims=True)
        return scores

    def top_classes(self, data: np.ndarray, threads: int = 1) -> np.ndarray:
        """The argmax of `scores`, if possible without making them."""
        if isinstance(self.blocks, list) and len(self.blocks) == 1 and self.class_weights is None:
            return self._walked(next(self.walkers()).top_classes, data, threads)
        return self.scores(data, threads).argmax(axis=1)

    def leaves(self, data: np.ndarray, threads: int = 1) -> np.ndarray:
        """rows × trees: the leaf that each row reaches, numbered through all the trees."""
        return self._walked(self._leaves, data, threads)

    def _leaves(self, source: Source, threads: int) -> np.ndarray:
        parts, before = [], 0
        for walker in self.walkers():
            parts.append(walker.leaves(source, threads).astype(np.int64) + before)
            before += len(walker.trees.leaf_size)
        return np.hstack(parts)

    def operations(self, data: np.ndarray) -> float:
        source = self.source(data)
        parts = ((own.operations(own.leaves(source)), len(own.trees)) for own in self.walkers())
        return self.summed_operations(parts)

    def summed_operations(self, parts: Iterable[tuple[float, int]]) -> float:
        """From each block's (operations, trees)."""
        if isinstance(self.blocks, Blocks) and not self.blocks.small:
            first, n_trees = next(iter(parts))  # it stands for all, to save reading them
            return first * self.blocks.n_trees / n_trees
        return sum(operations for operations, _ in parts)

    def state(self) -> State:
        return {
            "n_features": self.n_features,
            "n_classes": self.n_classes,
            "categorical": np.array(self.categorical, np.int32),
            "class_weights": self.class_weights,
            "blocks": (trees.compact().state() for trees in self.blocks),
        } | ({"filling": vars(self.filling)} if self.filling else {})

    @classmethod
    def from_state(cls, state: State) -> Self:
        n_features, n_classes = int(state["n_features"]), int(state["n_classes"])
        filling = Filling.from_state(state["filling"], n_features) if "filling" in state else None
        width = len(filling.values) if filling else n_features
        blocks = read_trees(state["blocks"], width, n_classes)
        check_class_weights(weights := state["class_weights"], n_classes)
        forest = cls(blocks, n_features, n_classes, state["categorical"].tolist(), weights)
        forest.filling = filling
        return forest
