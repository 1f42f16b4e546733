"""Trees as flat arrays: the one form in which they are held, stored and cut."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from wordwood.store import State, narrowed
from wordwood.trees import _shape

_PER_SPLIT = ("feature", "threshold", "gain", "extra")


def importances(gains: np.ndarray) -> np.ndarray:
    """Each feature's share of all the gain."""
    return gains / (gains.sum() or 1)


@dataclass(frozen=True, eq=False)
class Trees:
    """One tree after another, each in depth-first order, left child first.

    A leaf is a range of unnormalised (key, weight) entries with ascending keys, so a subtree's
    leaves are one range too. Keys are classes. For a numeric target, key 0 holds the leaf's
    weight and key 1 its weighted sum.
    """

    splits: np.ndarray  # by node: 1 for a split, 0 for a leaf
    feature: np.ndarray  # by split
    threshold: np.ndarray  # by split: rows at or under it go left
    leaf_size: np.ndarray  # by leaf
    key: np.ndarray  # by entry
    weight: np.ndarray  # by entry
    # Either empty or by split: weight × gain, and the rest of a test that is more than a threshold.
    gain: np.ndarray = field(default_factory=lambda: np.empty(0))
    extra: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint8))

    @cached_property
    def depths(self) -> np.ndarray:
        return _shape.outline(self.splits)

    @cached_property
    def roots(self) -> np.ndarray:
        return np.flatnonzero(self.depths == 0).astype(np.int32)

    @cached_property
    def starts(self) -> np.ndarray:
        """Where each leaf's entries start, and where the last leaf's end."""
        starts = np.zeros(len(self.leaf_size) + 1, np.int64)
        np.cumsum(self.leaf_size, out=starts[1:])
        return starts

    def __len__(self) -> int:
        return len(self.roots)

    def between(self, first: int, end: int) -> "Trees":
        """Trees number `first` up to `end`, as views."""
        if first == 0 and end >= len(self):
            return self
        ends = np.array([first, min(end, len(self))])
        nodes = np.append(self.roots, len(self.splits))[ends]
        tests = slice(*(nodes - ends) // 2)  # a tree has one more leaf than it has splits
        leaves = (nodes + ends) // 2
        entries = slice(*self.starts[leaves])
        return Trees(
            self.splits[slice(*nodes)],
            leaf_size=self.leaf_size[slice(*leaves)],
            key=self.key[entries],
            weight=self.weight[entries],
            **{name: getattr(self, name)[tests] for name in _PER_SPLIT},
        )

    def cut(self, depth: int) -> "Trees":
        """The same trees, with every node at `depth` made a leaf."""
        if self.depths.max() <= depth:
            return self
        splits, depths, tests, starts, several = _shape.prune(
            self.splits, self.depths, self.starts, depth
        )
        key, weight = self.key.astype(np.int32, copy=False), self.weight.astype(float, copy=False)
        leaf_size, key, weight = _shape.merge(starts, several, key, weight, key.max() + 1)
        per_split = {name: getattr(self, name) for name in _PER_SPLIT}
        kept = {
            name: array.take(tests, 0) if len(array) else array for name, array in per_split.items()
        }
        trees = Trees(splits, leaf_size=leaf_size, key=key, weight=weight, **kept)
        vars(trees)["depths"] = depths  # already known
        return trees

    def leaves_after_cut(self, depth: int) -> np.ndarray:
        """For each leaf, the leaf of `cut(depth)` that it is, or that it becomes part of."""
        leaf = self.splits == 0
        ends = (self.depths == depth) | (leaf & (self.depths < depth))
        return np.cumsum(ends, dtype=np.int32)[leaf] - 1

    @classmethod
    def join(cls, parts: Sequence["Trees"]) -> "Trees":
        def joined(name: str) -> np.ndarray:
            arrays = [getattr(part, name) for part in parts]
            return np.concatenate([array for array in arrays if len(array)] or arrays[:1])

        return cls(**{column.name: joined(column.name) for column in fields(cls)})

    def gains(self, n_features: int) -> np.ndarray:
        """Weight × gain, summed by feature."""
        return np.bincount(self.feature, self.gain, n_features)

    def compact(self) -> "Trees":
        """In the smallest exact types, and without the gains, which prediction doesn't need."""
        names = ("feature", "threshold", "leaf_size", "key", "weight")
        arrays: dict[str, Any] = {name: narrowed(getattr(self, name)) for name in names}
        return replace(self, gain=np.empty(0), **arrays)

    def state(self) -> State:
        return {column.name: getattr(self, column.name) for column in fields(self)}

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.state().values())

    @classmethod
    def from_state(cls, state: State, n_features: int, n_classes: int) -> "Trees":
        """Checks all that the kernels rely on. `n_classes` is 0 for a numeric target."""
        trees = cls(**state)
        for name, array in state.items():
            kinds = "uif" if name in ("threshold", "weight", "gain") else "ui"
            if array.dtype.kind not in kinds or (array.ndim != 1 and name != "extra"):
                raise ValueError(f"the trees' {name} has the wrong type")
        if trees.splits.dtype != np.uint8 or not _within(trees.splits, 0, 2):
            raise ValueError("a node is neither split nor leaf")
        n_splits = (len(trees.splits) - len(trees)) // 2
        n_keys = n_classes or 2
        if (
            {len(trees.feature), len(trees.threshold)} != {n_splits}
            or not {len(trees.gain), len(trees.extra)} <= {0, n_splits}
            or len(trees.leaf_size) != len(trees.splits) - n_splits
            or not _within(trees.leaf_size, 1 if n_classes else 2, n_keys + 1)
            or {len(trees.key), len(trees.weight)} != {trees.starts[-1]}
        ):
            raise ValueError("the trees' arrays disagree in length")
        if not _within(trees.feature, 0, n_features):
            raise ValueError("a split tests a feature that doesn't exist")
        if not _within(trees.key, 0, n_keys) or not _shape.ascending(
            trees.starts, trees.key.astype(np.int32, copy=False)
        ):
            raise ValueError("a leaf's classes are out of range or order")
        counts = trees.weight if n_classes else trees.weight[::2]
        floats = [a for a in (trees.threshold, trees.weight) if a.dtype.kind == "f"]
        if not all(np.isfinite(array).all() for array in floats) or counts.min() <= 0:
            raise ValueError("a threshold or a leaf's weight is not a valid number")
        return trees


def _within(values: np.ndarray, low: int, end: int) -> bool:
    return not len(values) or bool(values.min() >= low and values.max() < end)
