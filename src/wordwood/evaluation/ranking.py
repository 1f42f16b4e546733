"""Ranks a matrix of scores both ways: each sample's classes, and each class's samples."""

import numpy as np

from wordwood.evaluation import _ranking
from wordwood.store import State
from wordwood.threads import in_parts

TOP_CLASSES = 10  # that are stored for each sample
TOP_SAMPLES = 200  # that are stored for each class
CURVE_POINTS = 100  # of a class's precision-recall curve
_SCORES_PER_TASK = 1 << 20


def rank_classes(scores: np.ndarray, targets: np.ndarray, threads: int = 1) -> State:
    """Return each sample's `top_classes` and `top_scores`, and the standing of its true class.

    The true class has a `rank`, from 1, and a `true_score`. Classes that tie keep their order,
    whichever of them is true, so the first class is always the `argmax`.
    """
    n_samples, n_classes = scores.shape
    rank = np.empty(n_samples, np.int32)
    top_classes = np.empty((n_samples, min(TOP_CLASSES, n_classes)), np.int32)
    # This comes first, as it refuses a target that the kernel would read out of bounds.
    true_score = scores[np.arange(n_samples), targets]

    def rank_rows(begin: int, end: int) -> None:
        rows = slice(begin, end)
        row_scores = np.ascontiguousarray(scores[rows])
        _ranking.rank_rows(
            row_scores, targets[rows].astype(np.int64), rank[rows], top_classes[rows]
        )

    in_parts(rank_rows, n_samples, max(1, _SCORES_PER_TASK // n_classes), threads)
    return {
        "rank": rank,
        "true_score": true_score,
        "top_classes": top_classes,
        "top_scores": np.take_along_axis(scores, top_classes, axis=1),
    }


def rank_samples(scores_by_class: np.ndarray, targets: np.ndarray, threads: int = 1) -> State:
    """Return each class's `top_samples`, `top_scores`, `precision` curve and average precision.

    `scores_by_class` is a matrix of classes × samples, in memory or on disk. The curve holds the
    precision at the recalls 0.01, 0.02, … 1. It and `ap` are NaN for a class without samples.
    """
    n_classes, n_samples = scores_by_class.shape
    n_top = min(TOP_SAMPLES, n_samples)
    ap = np.full(n_classes, np.nan)
    curves = np.full((n_classes, CURVE_POINTS), np.nan, np.float32)
    top_samples = np.empty((n_classes, n_top), np.int32)
    top_scores = np.empty((n_classes, n_top), scores_by_class.dtype)
    class_ends = np.cumsum(np.bincount(targets, minlength=n_classes))
    samples_by_class = np.split(np.argsort(targets, kind="stable"), class_ends[:-1])
    recall_steps = np.arange(1, CURVE_POINTS + 1)

    def rank(begin: int, end: int) -> None:
        for index in range(begin, end):
            positives = samples_by_class[index]
            scores = scores_by_class[index]
            sorted_scores = np.sort(scores)
            top_samples[index] = _best_samples(scores, sorted_scores, n_top)
            top_scores[index] = scores[top_samples[index]]
            if len(positives):
                precisions = _precisions(scores[positives], sorted_scores)
                ap[index] = precisions.mean()
                curves[index] = precisions[(recall_steps * len(positives) - 1) // CURVE_POINTS]

    in_parts(rank, n_classes, max(1, _SCORES_PER_TASK // n_samples), threads)
    return {"ap": ap, "precision": curves, "top_samples": top_samples, "top_scores": top_scores}


def _precisions(positive_scores: np.ndarray, sorted_scores: np.ndarray) -> np.ndarray:
    """Return the precision at the threshold of each positive sample, from the best one down.

    A threshold accepts all the samples that tie with it. `sorted_scores` are those of all samples.
    """
    thresholds = np.sort(positive_scores)
    n_accepted = len(sorted_scores) - np.searchsorted(sorted_scores, thresholds)
    n_accepted_positives = len(thresholds) - np.searchsorted(thresholds, thresholds)
    return (n_accepted_positives / n_accepted)[::-1]


def _best_samples(scores: np.ndarray, sorted_scores: np.ndarray, count: int) -> np.ndarray:
    """Return the `count` samples that score highest. Those that tie keep their order."""
    threshold = sorted_scores[-count]
    above = np.flatnonzero(scores > threshold)
    above = above[np.argsort(-scores[above], kind="stable")]
    tied = np.flatnonzero(scores == threshold)
    return np.concatenate([above, tied[: count - len(above)]])


def place_in_group(groups: np.ndarray) -> np.ndarray:
    """Return, for each sample, how many samples of its group come before it."""
    order = np.argsort(groups, kind="stable")
    sorted_groups = groups[order]
    place = np.empty(len(groups), np.int64)
    place[order] = np.arange(len(groups)) - np.searchsorted(sorted_groups, sorted_groups)
    return place


def in_turns(targets: np.ndarray, count: int) -> np.ndarray:
    """Pick `count` samples: the first of each class, then the second of each, and so on."""
    return np.argsort(place_in_group(targets), kind="stable")[:count]


def varied_samples(targets: np.ndarray, answers: np.ndarray, count: int) -> np.ndarray:
    """Pick samples so that wrong and right answers take turns, and among each the classes do."""
    is_right = answers == targets
    class_and_outcome = 2 * targets + is_right
    order = np.argsort(place_in_group(class_and_outcome), kind="stable")
    return order[in_turns(is_right[order], count)]
