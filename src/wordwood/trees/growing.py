"""Growing trees: what is learnt from, and what comes out."""

import math
from dataclasses import dataclass

import numpy as np

from wordwood.errors import InputError
from wordwood.native import simd
from wordwood.seeds import derive
from wordwood.trees import _grow, columns
from wordwood.trees._grow import Splitter
from wordwood.trees._splitters import RandomSplitter
from wordwood.trees.source import Source
from wordwood.trees.trees import Trees

MAX_ROWS = 1 << 26  # the fixed-point entropy keeps 4 fractional bits here
UNLIMITED = 2**31 - 1


def tree_seed(seed: int) -> int:
    """What a study's `seed` and an estimator's `random_state` both grow their trees from."""
    return derive(seed, "trees")


@dataclass(frozen=True, eq=False)
class Task:
    rows: np.ndarray  # int32, sorted by class; a whole-number weight is that many repeats
    labels: np.ndarray | None  # by row: int32 classes, or
    targets: np.ndarray | None  # float64 numbers
    weights: np.ndarray | None = None
    splits_pure: bool = False  # grow on where all rows have one target
    min_leaf: int = 1  # rows, with their repeats

    @classmethod
    def of(
        cls, targets: np.ndarray, weights: np.ndarray | None = None, min_leaf: int = 1
    ) -> "Task":
        """Integer `targets` are classes. Rows of weight 0 are left out."""
        if len(targets) > MAX_ROWS:
            raise InputError(f"{len(targets):,} training rows is over the limit of {MAX_ROWS:,}")
        classes = targets.dtype.kind in "iu"
        rows = np.argsort(targets, kind="stable") if classes else np.arange(len(targets))
        if weights is not None:
            weights = np.ascontiguousarray(weights, float)
            rows = rows[weights[rows] > 0]
            few = weights.sum() <= min(MAX_ROWS, max(16 * len(rows), 1 << 16))
            if few and min_leaf == 1 and np.array_equal(weights, weights.round()):
                rows, weights = rows.repeat(weights[rows].astype(np.intp)), None
        if classes:
            return cls(
                rows.astype(np.int32), targets.astype(np.int32), None, weights, False, min_leaf
            )
        return cls(rows.astype(np.int32), None, targets.astype(float), weights, False, min_leaf)


def features_a_node(asked: float | str | None, n_features: int) -> int:
    """For a count, a share, "sqrt" (which suits pixels), "log2", or "all" or None."""
    if asked is None or isinstance(asked, str):
        named = {"sqrt": round(math.sqrt(n_features)), "log2": int(math.log2(n_features))}
        return max(1, named.get(asked or "", n_features))
    return int(asked) if isinstance(asked, int | np.integer) else max(1, int(asked * n_features))


def random_splitter(
    source: Source,
    task: Task,
    n_features: int,
    n_thresholds: int,
    fully: bool = False,
    threads: int = 1,
    by_column: np.ndarray | None = None,
) -> Splitter:
    """Tries ρf = `n_features` × ρt = `n_thresholds` tests at a node.

    To grow `fully`, only features that vary in the node count, and a test needs no gain.
    `by_column` spares the work of `columns.transposed`, where that `pays`.
    """
    counted = len(task.rows) if task.labels is not None and task.weights is None else 0
    copy = None
    if counted and columns.pays(source):
        order = task.rows[np.diff(task.rows, prepend=-1) != 0]
        data = columns.transposed(source, order, threads) if by_column is None else by_column
        copy = columns.Columns.of(data, order)
    return RandomSplitter(source, copy, n_features, n_thresholds, fully, counted, simd.chosen())


def grow(
    splitter: Splitter,
    task: Task,
    seed: int,
    numbers: range,
    depth: int | None = None,
    min_gain: float = 0,
    bootstrap: bool = False,
    threads: int = 1,
) -> tuple[Trees, np.ndarray]:
    """The trees with these `numbers`, and their record by level (see `levels.py`)."""
    arrays, records = _grow.grow(
        splitter,
        task.rows,
        task.labels,
        task.targets,
        task.weights,
        seed,
        numbers.start,
        len(numbers),
        UNLIMITED if depth is None else min(depth, UNLIMITED),
        min_gain,
        bootstrap,
        task.splits_pure,
        task.min_leaf,
        min(threads, len(numbers)),
    )
    if len(arrays["extra"]):
        arrays["extra"] = arrays["extra"].reshape(len(arrays["feature"]), -1)
    levels = np.zeros((len(records), max(map(len, records)), records[0].shape[1]))
    for tree, record in enumerate(records):
        levels[tree, : len(record)] = record
    return Trees(**arrays), levels


def out_of_bag(task: Task, seed: int, number: int) -> np.ndarray:
    """The rows that a tree's bootstrap did not draw."""
    drawn = task.rows[_grow.times_drawn(seed, number, len(task.rows)) > 0]
    return np.flatnonzero(np.bincount(drawn, minlength=task.rows.max() + 1) == 0)
