"""An attentional cascade as flat arrays, checked so that a kernel can trust them."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields, replace
from functools import partial
from typing import Any, Self

import numpy as np

from wordwood.detection.haar import Integrals, Size
from wordwood.store import State

MIN_SIDE = 4
MAX_AREA = 2**15  # keeps a window's sum of squares within 31 bits
MAX_WEIGHT = 64  # and a feature's value too


def check_window(window: Size) -> None:
    if min(window) < MIN_SIDE or window[0] * window[1] > MAX_AREA:
        raise ValueError(
            f"a window has sides of at least {MIN_SIDE} and at most {MAX_AREA:,} pixels, "
            f"not {window[0]} × {window[1]}"
        )


def _no_rows(dtype: type, *shape: int) -> Callable[[], np.ndarray]:
    return partial(np.zeros, (0, *shape), dtype)


@dataclass(frozen=True, eq=False)
class Cascade:
    """Stages of nodes. A node compares a Haar feature with a threshold and casts one of two votes.

    A window is rejected by the first stage whose sum of votes is under the stage's threshold.
    """

    window: Size
    min_contrast: float  # windows with no greater standard deviation are rejected unseen
    chained: bool = True  # a stage's sum starts from that of the stage before; not so in OpenCV
    rectangles: np.ndarray = field(default_factory=_no_rows(np.int32, 3, 5))
    thresholds: np.ndarray = field(default_factory=_no_rows(np.float32))
    # Below the threshold, and otherwise.
    votes: np.ndarray = field(default_factory=_no_rows(np.float32, 2))
    # The node to ask next, on each side. After a stump it is the next one; trees skip some.
    successors: np.ndarray = field(default_factory=_no_rows(np.int32, 2))
    stage_ends: np.ndarray = field(default_factory=_no_rows(np.int32))
    stage_thresholds: np.ndarray = field(default_factory=_no_rows(np.float32))
    # By node, 1 if its rectangles are turned by 45°. Only OpenCV's cascades have such.
    tilted: np.ndarray | None = None

    def __post_init__(self) -> None:
        check_window(self.window)
        if not 0 <= self.min_contrast < 128:
            raise ValueError(f"a contrast of {self.min_contrast} is impossible")
        for column in fields(self):
            if callable(column.default_factory):
                given, model = getattr(self, column.name), column.default_factory()
                length = len(self.stage_ends if "stage" in column.name else self.thresholds)
                if given.dtype != model.dtype or given.shape != (length, *model.shape[1:]):
                    raise ValueError(f"{column.name} has the wrong type or shape")
                if not np.isfinite(given).all():
                    raise ValueError(f"{column.name} is not finite")
        if (self.stage_sizes <= 0).any() or self.stage_sizes.sum() != len(self.thresholds):
            raise ValueError("the stages do not divide the nodes among them")
        start, size, weight = np.split(self.rectangles.astype(np.int64), [2, 4], axis=2)
        far = start + size
        if self.tilted is not None:
            if self.tilted.dtype != np.uint8 or self.tilted.shape != self.thresholds.shape:
                raise ValueError("tilted has the wrong type or shape")
            turned = self.tilted[:, None] > 0
            start[..., 0] -= turned * size[..., 1]
            far[..., 1] += turned * size[..., 0]
        if (start < 0).any() or (size < 0).any() or (far > self.window).any():
            raise ValueError("a rectangle lies outside the window")
        if (abs(weight) > MAX_WEIGHT).any():
            raise ValueError(f"a rectangle's weight is over {MAX_WEIGHT}")
        node, end = np.arange(len(self.thresholds)), self.stage_ends.repeat(self.stage_sizes)
        if not ((node < self.successors.T) & (end >= self.successors.T)).all():
            raise ValueError("a node leads back, or out of its stage")

    def __len__(self) -> int:
        return len(self.stage_ends)

    @property
    def stage_sizes(self) -> np.ndarray:
        return np.diff(self.stage_ends.astype(np.int64), prepend=0)

    def with_stage(self, stumps: list["Stump"], threshold: float) -> Self:
        end = len(self.thresholds) + len(stumps)
        added: dict[str, Any] = {
            "rectangles": [stump.feature for stump in stumps],
            "thresholds": [stump.threshold for stump in stumps],
            "votes": [stump.votes for stump in stumps],
            "successors": [(node + 1, node + 1) for node in range(len(self.thresholds), end)],
            "stage_ends": [end],
            "stage_thresholds": [threshold],
        }
        for name, rows in added.items():
            before = getattr(self, name)
            added[name] = np.concatenate([before, np.array(rows, before.dtype)])
        return replace(self, **added)

    def judge(self, windows: Integrals) -> tuple[np.ndarray, np.ndarray]:
        """Whether each window passes every stage, and its last sum: the scan's, to the bit.

        It is for training, whose features are upright.
        """
        inner = (self.window[0] - 2) * (self.window[1] - 2)
        passes = windows.norms > np.float32(self.min_contrast) * np.float32(inner)
        sums, at = np.zeros(len(windows), np.float32), np.zeros(len(windows), np.int32)
        for end, size, threshold in zip(
            self.stage_ends, self.stage_sizes, self.stage_thresholds, strict=True
        ):
            if not self.chained:
                sums[:] = 0
            for node in range(end - size, end):
                side = (~windows.below(self.rectangles[node], self.thresholds[node])).view(np.uint8)
                here = at == node
                sums += self.votes[node].take(side) * here
                at += (self.successors[node] - node).take(side) * here
            passes &= sums >= threshold
        return passes, sums

    def state(self) -> State:
        given = {key: value for key, value in vars(self).items() if value is not None}
        return given | {"window": np.array(self.window, np.int32)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        width, height = map(int, state["window"])
        given = {column.name: state[column.name] for column in fields(cls) if column.name in state}
        given.update(window=(width, height), chained=bool(state["chained"]))
        return cls(**given)


@dataclass(frozen=True)
class Stump:
    feature: np.ndarray
    threshold: float
    votes: np.ndarray  # float32: below the threshold, and otherwise

    def vote(self, windows: Integrals) -> np.ndarray:
        return np.where(windows.below(self.feature, self.threshold), *self.votes)
