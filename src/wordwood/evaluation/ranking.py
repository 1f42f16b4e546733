"""What is kept of a score matrix: each sample's best classes, and each class's best samples."""

import numpy as np

from wordwood.evaluation import _ranking
from wordwood.store import State

TOP_CLASSES = 10
TOP_SAMPLES = 200
CURVE_POINTS = 100


def rank_classes(scores: np.ndarray, targets: np.ndarray) -> State:
    """Each sample's true-class `rank` (from 1), `true_score`, `top_classes` and `top_scores`.

    Classes that tie keep their order, whichever is true, so the answer is always the `argmax`.
    """
    n, n_classes = scores.shape
    kept = min(TOP_CLASSES, n_classes)
    rank = np.empty(n, np.int32)
    top = np.empty((n, kept), np.int32)
    true_score = scores[np.arange(n), targets]  # which checks the targets
    _ranking.rank_rows(np.ascontiguousarray(scores), targets.astype(np.int64), rank, top)
    return {
        "rank": rank,
        "true_score": true_score,
        "top_classes": top,
        "top_scores": np.take_along_axis(scores, top, axis=1),
    }


def precisions(column: np.ndarray, ordered: np.ndarray, positives: np.ndarray) -> np.ndarray:
    """The precision on accepting each positive, best first, with all samples that tie with it.

    `ordered` is `column` sorted. The mean of the result is the class's average precision.
    """
    own = np.sort(column[positives])
    accepted = len(ordered) - np.searchsorted(ordered, own)
    return ((len(own) - np.searchsorted(own, own)) / accepted)[::-1]


def best_samples(column: np.ndarray, ordered: np.ndarray, count: int) -> np.ndarray:
    """The `count` samples that score highest; those that tie stay in their own order."""
    cut = ordered[-count]
    above = np.flatnonzero(column > cut)
    above = above[np.argsort(-column[above], kind="stable")]
    return np.concatenate([above, np.flatnonzero(column == cut)[: count - len(above)]])


def rank_samples(columns: np.ndarray, targets: np.ndarray) -> State:
    """Each class's `ap`, `precision` at recalls 0.01 … 1, `top_samples` and `top_scores`.

    `columns` is classes × samples, in memory or on disk. A class without samples has NaN.
    """
    n_classes, n = columns.shape
    kept = min(TOP_SAMPLES, n)
    ap = np.full(n_classes, np.nan)
    curves = np.full((n_classes, CURVE_POINTS), np.nan, np.float32)
    top = np.empty((n_classes, kept), np.int32)
    top_scores = np.empty((n_classes, kept), columns.dtype)
    ends = np.cumsum(np.bincount(targets, minlength=n_classes))
    members = np.split(np.argsort(targets, kind="stable"), ends[:-1])
    steps = np.arange(1, CURVE_POINTS + 1)
    for index, positives in enumerate(members):
        column = columns[index]
        ordered = np.sort(column)
        top[index] = best_samples(column, ordered, kept)
        top_scores[index] = column[top[index]]
        if len(positives):
            precision = precisions(column, ordered, positives)
            ap[index] = precision.mean()
            curves[index] = precision[(steps * len(positives) - 1) // CURVE_POINTS]
    return {"ap": ap, "precision": curves, "top_samples": top, "top_scores": top_scores}


def place_in_group(groups: np.ndarray) -> np.ndarray:
    """For each sample, how many of its group come before it."""
    order = np.argsort(groups, kind="stable")
    ordered = groups[order]
    place = np.empty(len(groups), np.int64)
    place[order] = np.arange(len(groups)) - np.searchsorted(ordered, ordered)
    return place


def in_turns(targets: np.ndarray, count: int) -> np.ndarray:
    """`count` samples, with the classes taking turns."""
    return np.argsort(place_in_group(targets), kind="stable")[:count]
