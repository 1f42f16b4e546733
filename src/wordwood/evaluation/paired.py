"""How far one model is behind another on the same samples, and how sure that is."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


def sample_weights(targets: np.ndarray) -> np.ndarray:
    """They sum to 1. Each class gets the same total, as in balanced accuracy."""
    weights = (
        1 / np.bincount(targets)[targets] if targets.dtype.kind in "iu" else np.ones(len(targets))
    )
    return weights / weights.sum()


def paired(differences: np.ndarray, weights: np.ndarray, groups: np.ndarray) -> tuple[float, float]:
    """The weighted mean of a difference by sample, and its standard error.

    `groups` numbers the independent groups of samples from 0.
    """
    mean = float(weights @ differences)
    excess = np.bincount(groups, weights * (differences - mean))
    return mean, float(np.sqrt(excess @ excess * len(excess) / max(1, len(excess) - 1)))


class Replica(NamedTuple):
    """One model's score less another's, by test sample."""

    differences: np.ndarray
    weights: np.ndarray
    groups: np.ndarray  # which name the same group in every replica


def paired_interval(replicas: Sequence[Replica]) -> tuple[float, float, float]:
    """The mean difference, and its 95% interval by Student's t. One group gives no interval.

    A group counts once, however many replicas test it. If the replicas' means vary more than the
    groups explain, the excess is added, with Satterthwaite's degrees of freedom.
    """
    from scipy.special import stdtrit

    count = len(replicas)
    differences, weights, groups = map(np.concatenate, zip(*replicas, strict=True))
    names, groups = np.unique(groups, return_inverse=True)
    mean, error = paired(differences, weights / count, groups)
    if len(names) < 2:
        return mean, math.nan, math.nan
    variance, inverse_freedom = error**2, error**4 / (len(names) - 1)
    if count > 1:
        between = float(np.var([own.weights @ own.differences for own in replicas], ddof=1)) / count
        inverse_freedom += max(0, between - variance) ** 2 / (count - 1)
        variance = max(variance, between)
    half = inverse_freedom and stdtrit(variance**2 / inverse_freedom, 0.975) * math.sqrt(variance)
    return mean, float(mean - half), float(mean + half)
