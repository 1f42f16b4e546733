"""A cascade of classifiers, held as flat arrays that are checked so that C code can trust them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from wordwood.detection.haar import IntegralImages, Size

MIN_SIDE = 4
MAX_AREA = 2**15  # keeps a window's sum of squares within 31 bits
MAX_WEIGHT = 64  # keeps a feature's value within 31 bits

_STAGE_ARRAYS = ("stage_ends", "stage_thresholds")


def check_window(window: Size) -> None:
    """Raise a ValueError if a window is too small or too large to scan with."""
    if min(window) < MIN_SIDE or window[0] * window[1] > MAX_AREA:
        raise ValueError(
            f"a window has sides of at least {MIN_SIDE} and at most {MAX_AREA:,} pixels, "
            f"not {window[0]} × {window[1]}"
        )


@dataclass(frozen=True)
class Stump:
    """A weak classifier: one Haar feature, a threshold, and a vote for each side of it."""

    feature: np.ndarray
    threshold: float
    votes: np.ndarray  # float32: the vote below the threshold, and the vote otherwise

    def vote(self, windows: IntegralImages) -> np.ndarray:
        """Return the stump's vote for each window."""
        return np.where(windows.below(self.feature, self.threshold), *self.votes)


def _no_rows(dtype: type, *row_shape: int) -> Callable[[], np.ndarray]:
    """Return a function that makes an empty array, which shows a field's type and row shape."""
    return partial(np.zeros, (0, *row_shape), dtype)


@dataclass(frozen=True, eq=False)
class Cascade:
    """A sequence of stages, each of which is a sequence of nodes.

    A node compares a Haar feature with a threshold, and casts one of two votes. A window is
    rejected by the first stage in which its sum of votes is under the stage's threshold.
    wordwood trains stumps, which are single nodes. OpenCV's cascades may also hold small trees.
    """

    window: Size
    min_contrast: float  # a window whose standard deviation is no greater is rejected at once
    chained: bool = True  # a stage's sum starts from that of the stage before, unlike in OpenCV
    # Each node's feature, as `haar` describes it, and its threshold.
    rectangles: np.ndarray = field(default_factory=_no_rows(np.int32, 3, 5))
    thresholds: np.ndarray = field(default_factory=_no_rows(np.float32))
    # Each node's vote below its threshold, and its vote otherwise.
    votes: np.ndarray = field(default_factory=_no_rows(np.float32, 2))
    # The node to visit next in those two cases. A stump leads to the next node; a tree skips some.
    successors: np.ndarray = field(default_factory=_no_rows(np.int32, 2))
    # Each stage's last node plus one, and the least sum of votes that passes the stage.
    stage_ends: np.ndarray = field(default_factory=_no_rows(np.int32))
    stage_thresholds: np.ndarray = field(default_factory=_no_rows(np.float32))
    # 1 for each node whose rectangles are turned by 45°. Only OpenCV's cascades have such nodes.
    tilted: np.ndarray | None = None

    def __post_init__(self) -> None:
        check_window(self.window)
        if not 0 <= self.min_contrast < 128:
            raise ValueError(f"a contrast of {self.min_contrast} is impossible")
        self._check_arrays()
        self._check_stages()
        self._check_rectangles()

    def _check_arrays(self) -> None:
        """Check each array's type and shape against its empty default, and that it is finite."""
        for array_field in fields(self):
            if not callable(array_field.default_factory):
                continue
            name = array_field.name
            array = getattr(self, name)
            empty = array_field.default_factory()
            n_rows = len(self.stage_ends) if name in _STAGE_ARRAYS else len(self.thresholds)
            if array.dtype != empty.dtype or array.shape != (n_rows, *empty.shape[1:]):
                raise ValueError(f"{name} has the wrong type or shape")
            if not np.isfinite(array).all():
                raise ValueError(f"{name} is not finite")
        tilted = self.tilted
        if tilted is not None and (tilted.dtype, tilted.shape) != (np.uint8, self.thresholds.shape):
            raise ValueError("tilted has the wrong type or shape")

    def _check_stages(self) -> None:
        """Check that each node is in one stage, and leads forward to that stage's end at most."""
        n_nodes = len(self.thresholds)
        if (self.stage_sizes <= 0).any() or self.stage_sizes.sum() != n_nodes:
            raise ValueError("the stages do not divide the nodes among them")
        leads_forward = np.arange(n_nodes) < self.successors.T
        stays_in_stage = self.stage_ends.repeat(self.stage_sizes) >= self.successors.T
        if not (leads_forward & stays_in_stage).all():
            raise ValueError("a node leads back, or out of its stage")

    def _check_rectangles(self) -> None:
        """Check that no feature reads outside the window, and that none can overflow."""
        top_left, size, weight = np.split(self.rectangles.astype(np.int64), [2, 4], axis=2)
        bottom_right = top_left + size
        if self.tilted is not None:
            # A tilted rectangle reaches left of its top corner by its height, and down by both
            # its sides.
            is_tilted = self.tilted[:, None] > 0
            top_left[..., 0] -= np.where(is_tilted, size[..., 1], 0)
            bottom_right[..., 1] += np.where(is_tilted, size[..., 0], 0)
        if (top_left < 0).any() or (size < 0).any() or (bottom_right > self.window).any():
            raise ValueError("a rectangle lies outside the window")
        if (abs(weight) > MAX_WEIGHT).any():
            raise ValueError(f"a rectangle's weight is over {MAX_WEIGHT}")

    def __len__(self) -> int:
        """Return the number of stages."""
        return len(self.stage_ends)

    @property
    def stage_sizes(self) -> np.ndarray:
        """The number of nodes in each stage."""
        return np.diff(self.stage_ends.astype(np.int64), prepend=0)

    def with_stage(self, stumps: Sequence[Stump], threshold: float) -> Self:
        """Return a copy of the cascade with one more stage."""
        first = len(self.thresholds)
        end = first + len(stumps)
        successors = [(node + 1, node + 1) for node in range(first, end)]
        return replace(
            self,
            rectangles=_append(self.rectangles, [stump.feature for stump in stumps]),
            thresholds=_append(self.thresholds, [stump.threshold for stump in stumps]),
            votes=_append(self.votes, [stump.votes for stump in stumps]),
            successors=_append(self.successors, successors),
            stage_ends=_append(self.stage_ends, [end]),
            stage_thresholds=_append(self.stage_thresholds, [threshold]),
        )

    def classify(self, windows: IntegralImages) -> tuple[np.ndarray, np.ndarray]:
        """Return whether each window passes every stage, and its final sum of votes.

        The results equal those of a scan, bit for bit. Tilted features are not supported, since
        this method serves training, which makes none.
        """
        inner_area = (self.window[0] - 2) * (self.window[1] - 2)
        passes = windows.norms > np.float32(self.min_contrast) * np.float32(inner_area)
        sums = np.zeros(len(windows), np.float32)
        next_node = np.zeros(len(windows), np.int32)
        stages = zip(self.stage_ends, self.stage_sizes, self.stage_thresholds, strict=True)
        for end, size, stage_threshold in stages:
            if not self.chained:
                sums[:] = 0
            for node in range(end - size, end):
                below = windows.below(self.rectangles[node], self.thresholds[node])
                side = (~below).view(np.uint8)
                # Multiplying by this mask is faster than indexing with it.
                is_at_node = next_node == node
                sums += self.votes[node].take(side) * is_at_node
                next_node += (self.successors[node] - node).take(side) * is_at_node
            passes &= sums >= stage_threshold
        return passes, sums

    def state(self) -> dict[str, Any]:
        """Return the cascade as values that the store can write."""
        state = {name: value for name, value in vars(self).items() if value is not None}
        state["window"] = np.array(self.window, np.int32)
        return state

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> Self:
        """Rebuild a cascade from its `state`, and check it."""
        values = {entry.name: state[entry.name] for entry in fields(cls) if entry.name in state}
        width, height = map(int, state["window"])
        values["window"] = (width, height)
        values["chained"] = bool(state["chained"])
        return cls(**values)


def _append(array: np.ndarray, rows: ArrayLike) -> np.ndarray:
    return np.concatenate([array, np.array(rows, array.dtype)])
