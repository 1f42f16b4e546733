"""Random subwindows: Extra-Trees on raw pixels, where every window of an image votes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import cv2
import numpy as np

from wordwood.methods.forest.model import Forest
from wordwood.methods.subwindows.windows import Windows, prepared
from wordwood.store import State
from wordwood.trees.blocks import Blocks
from wordwood.trees.trees import Trees
from wordwood.trees.walking import Walker

MAX_SIZE = 2048  # of a window
_PIXELS_AT_ONCE = 1 << 17


def window_length(size: int, colour: bool) -> int:
    return size * size * (3 if colour else 1)


@dataclass(frozen=True, eq=False)
class Subwindows:
    """Scores are the leaves' class shares, averaged over windows and trees.

    With hard votes, blank windows, whose leaves are mixed, would all go to one class.
    """

    type: ClassVar[str] = "subwindows"
    n_features: ClassVar[int] = 0
    forest: Forest
    size: int
    stride: int = 1
    colour: bool = False
    max_side: int = 256

    @classmethod
    def of(
        cls,
        blocks: Blocks | list[Trees],
        n_classes: int,
        size: int,
        stride: int,
        colour: bool,
        max_side: int,
        class_weights: np.ndarray | None = None,
    ) -> Self:
        forest = Forest(blocks, window_length(size, colour), n_classes, (), class_weights)
        return cls(forest, size, stride, colour, max_side)

    @property
    def n_outputs(self) -> int:
        return self.forest.n_outputs

    @cached_property
    def _walkers(self) -> list[Walker]:
        return list(self.forest.walkers())

    def _batches(self, images: Sequence[np.ndarray]) -> Iterator[Windows]:
        batch: list[np.ndarray] = []
        pixels = 0
        for index in range(len(images)):
            batch.append(prepared(images[index], self.size, self.max_side))
            pixels += batch[-1].size
            if pixels >= _PIXELS_AT_ONCE or index == len(images) - 1:
                yield Windows.every(batch, self.size, self.stride)
                batch, pixels = [], 0

    def scores(self, data: Sequence[np.ndarray], threads: int = 1) -> np.ndarray:
        scores, done = np.zeros((len(data), self.n_outputs)), 0
        for windows in self._batches(data):
            source, ends = windows.source(), np.cumsum(windows.counts)
            for walker in self._walkers:
                by_image = np.split(walker.leaves(source, threads), ends[:-1])
                for image, leaves in enumerate(by_image, done):
                    walker.add(leaves.reshape(1, -1), scores[image : image + 1])
            done += len(ends)
        if self.forest.class_weights is not None:
            scores *= self.forest.class_weights
        return scores / scores.sum(axis=1, keepdims=True)

    def vote_map(self, image: np.ndarray, class_index: int) -> np.ndarray:
        """For each pixel, the mean share that the windows over it gave the class."""
        windows = next(self._batches([image]))
        source = windows.source()
        shares, n_trees = np.zeros(source.n_rows), 0
        for walker in self._walkers:
            trees = walker.trees
            own = np.add.reduceat(
                trees.weight * (trees.key == class_index), trees.starts[:-1], dtype=float
            )
            by_leaf = own / np.add.reduceat(trees.weight, trees.starts[:-1], dtype=float)
            shares += by_leaf[walker.leaves(source)].sum(axis=1)
            n_trees += len(trees)
        corners = np.zeros((*windows.images[0].shape[:2], 2))
        corners[tuple(windows.corners[0])] = np.column_stack(
            [shares / n_trees, np.ones(len(shares))]
        )
        box, last = (self.size, self.size), (self.size - 1, self.size - 1)
        sums = cv2.boxFilter(
            corners, -1, box, anchor=last, normalize=False, borderType=cv2.BORDER_CONSTANT
        )
        return cv2.resize(sums[..., 0] / np.maximum(sums[..., 1], 1), image.shape[1::-1]).clip(0, 1)

    def operations(self, data: Sequence[np.ndarray]) -> float:
        few = data[:: max(1, len(data) // 8)]
        sources = (windows.source() for windows in self._batches(few))
        return sum(
            s.n_rows * w.operations(w.leaves(s)) for s in sources for w in self._walkers
        ) / len(few)

    def state(self) -> State:
        settings = {key: getattr(self, key) for key in ("size", "stride", "colour", "max_side")}
        return self.forest.state() | settings

    @classmethod
    def from_state(cls, state: State) -> Self:
        forest, colour = Forest.from_state(state), bool(state["colour"])
        size, stride, max_side = (int(state[key]) for key in ("size", "stride", "max_side"))
        if (
            not 1 <= size <= MAX_SIZE
            or min(stride, max_side) < 1
            or forest.n_features != window_length(size, colour)
            or not forest.n_classes
        ):
            raise ValueError("the trees and their windows disagree")
        return cls(forest, size, stride, colour, max_side)
