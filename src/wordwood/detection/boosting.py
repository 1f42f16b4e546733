"""Gentle AdaBoost over Haar stumps."""

from collections.abc import Iterator

import numpy as np

from wordwood.detection._stumps import best_stumps
from wordwood.detection.cascade import Stump
from wordwood.detection.haar import Integrals, feature_count, features
from wordwood.native.simd import chosen

POOL = 200_000  # features that one stage draws its candidates from
# Most features are plainly poor, and a small sample shows it. A round's candidates go through
# these heats, of (windows drawn by weight, bins, features kept), before any meets all windows.
HEATS = ((384, 32, 1500), (3072, 64, 48))
BINS = 256
RATE = 0.5  # of each vote; half steps generalise better


def boost(
    windows: Integrals,
    n_positive: int,
    sums: np.ndarray,
    candidates: int,
    rng: np.random.Generator,
    threads: int = 1,
) -> Iterator[Stump]:
    """Stumps without end. The positives come first; `sums` are the votes cast so far."""
    size = windows.sums.shape[1] - 1, windows.sums.shape[0] - 1
    count = feature_count(size)
    pool = features(size, rng.choice(count, min(count, max(POOL, candidates)), replace=False))
    labels = np.where(np.arange(len(windows)) < n_positive, 1.0, -1.0)
    sums, start = sums.astype(np.float64), 0
    while True:
        weights = _balanced_weights(labels * sums, n_positive)
        entrants = pool.take(np.arange(start, start + min(candidates, len(pool))), 0, mode="wrap")
        start = (start + len(entrants)) % len(pool)
        for draws, bins, kept in HEATS:
            drawn, masses = _draw(weights, draws, rng)
            split = int(np.searchsorted(drawn, n_positive))
            gains, _ = _try(windows.take(drawn), masses, split, entrants, bins, threads)
            entrants = entrants[np.argsort(-gains, kind="stable")[:kept]]
        gains, thresholds = _try(windows, weights, n_positive, entrants, BINS, threads)
        feature, threshold = entrants[gains.argmax()], float(thresholds[gains.argmax()])
        side = ~windows.below(feature, threshold)
        mass, lead = np.bincount(side, weights, 2), np.bincount(side, weights * labels, 2)
        stump = Stump(feature, threshold, (RATE * lead / (mass + 1e-9)).astype(np.float32))
        sums += stump.votes[side.view(np.uint8)]
        yield stump


def _balanced_weights(margins: np.ndarray, n_positive: int) -> np.ndarray:
    """exp(-margin), with half of the weight on each class: the stage's threshold sets the bias."""
    halves = [np.exp(part.min() - part) for part in np.split(margins, [n_positive])]
    return np.concatenate([half / (2 * half.sum()) for half in halves])


def _draw(
    weights: np.ndarray, draws: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Systematic resampling: the windows drawn, in order, and each one's share of the draws."""
    points = (np.arange(draws) + rng.random()) / draws
    drawn = np.searchsorted(np.cumsum(weights)[:-1], points)
    drawn, counts = np.unique(drawn, return_counts=True)
    return drawn, counts / draws


def _try(
    windows: Integrals,
    weights: np.ndarray,
    n_positive: int,
    entrants: np.ndarray,
    bins: int,
    threads: int,
) -> tuple[np.ndarray, np.ndarray]:
    masses = (weights * 2**30).astype(np.int32)
    return best_stumps(
        chosen(), threads, windows.sums, windows.norms, masses, n_positive, entrants, bins
    )
