"""A forest of hyperplane tests: one shared projection, and then the trees."""

from collections.abc import Iterable
from typing import ClassVar, Self

import numpy as np

from wordwood.methods.forest.model import Forest
from wordwood.methods.forest.oblique.space import SPACE, Space
from wordwood.methods.forest.oblique.train import ObliqueWalker, check_hyperplanes
from wordwood.store import Link, State, get
from wordwood.trees.blocks import Blocks
from wordwood.trees.source import Source
from wordwood.trees.trees import Trees
from wordwood.trees.walking import NotFinite


class ObliqueForest(Forest):
    type: ClassVar[str] = "oblique"

    def __init__(
        self,
        blocks: Blocks | list[Trees],
        space: Space,
        n_classes: int,
        class_weights: np.ndarray | None = None,
    ) -> None:
        super().__init__(blocks, len(space.axes), n_classes, (), class_weights)
        self.space, self.width = space, space.axes.shape[1]

    def walker(self, trees: Trees) -> ObliqueWalker:
        return ObliqueWalker(trees, self.n_classes, self.width)

    def source(self, data: np.ndarray, threads: int = 1) -> Source:
        self.check(data)
        if not np.isfinite(data).all():
            raise NotFinite
        return Source(self.space.points(data, threads), len(data), self.width, self.width)

    def summed_operations(self, parts: Iterable[tuple[float, int]]) -> float:
        return self.space.axes.size + super().summed_operations(parts)

    def state(self) -> State:
        return super().state() | {"space": self.space.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        forest = Forest.from_state(state)
        if isinstance(state["space"], Link):
            with SPACE.open(state["space"].path) as file:
                space = Space.from_state(get(file["space"]))
        else:
            space = Space.from_state(state["space"])
        if len(space.axes) != forest.n_features or not forest.n_classes:
            raise ValueError("the forest's axes do not fit its features")
        for trees in forest.blocks if isinstance(forest.blocks, list) else []:
            check_hyperplanes(trees, space.axes.shape[1])
        if forest.filling and len(forest.filling.twins):
            raise ValueError("an oblique forest has no twin columns")
        oblique = cls(forest.blocks, space, forest.n_classes, forest.class_weights)
        oblique.filling = forest.filling
        return oblique
