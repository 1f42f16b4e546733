"""From scores to probabilities, by one temperature. The order of the classes stays."""

from dataclasses import dataclass

import numpy as np

_FLOORS = (1e-3, 1e-2, 1e-1)
BINS = 15


@dataclass(frozen=True)
class Calibration:
    """softmax(sharpness × x), where x is a score or, for shares, log(share + floor)."""

    sharpness: float
    floor: float = 0  # 0 takes the scores as they are

    def __post_init__(self) -> None:
        if not (0 < self.sharpness < np.inf and 0 <= self.floor <= 1):
            raise ValueError("the calibration is out of range")

    def logs(self, scores: np.ndarray) -> np.ndarray:
        """The logarithms of the probabilities. A score of −∞ has none."""
        with np.errstate(divide="ignore"):
            x = np.log((scores + self.floor).clip(0)) if self.floor else scores.astype(float)
        x = self.sharpness * (x - x.max(axis=1, keepdims=True))
        return x - np.log(np.exp(x).sum(axis=1, keepdims=True))

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        return np.exp(self.logs(scores))

    @classmethod
    def fit(cls, scores: np.ndarray, targets: np.ndarray) -> "Calibration":
        """The likeliest for held-out scores.

        One more answer is imagined to be wrong, so that a few right ones prove no certainty.
        """
        from scipy.optimize import minimize_scalar

        known, rows = scores[np.isfinite(scores)], np.arange(len(scores))
        second = np.argsort(-scores, axis=1, kind="stable")[:, min(1, scores.shape[1] - 1)]

        def loss(own: Calibration) -> float:
            logs = own.logs(scores)
            return -logs[rows, targets].sum() - logs[rows, second].mean()

        def best(floor: float) -> Calibration:
            unit = 1.0 if floor else 1 / (float(known.std()) or 1)
            found = minimize_scalar(
                lambda power: loss(cls(unit * np.exp(power), floor)), bounds=(-6, 6)
            )
            return cls(unit * float(np.exp(found.x)), floor)

        shares = known.min() >= 0 and known.max() <= 1
        return min(map(best, (0, *_FLOORS * bool(shares))), key=loss)


def reliability(probabilities: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Rows of (answers, their mean probability, their accuracy), for equally wide bins with any."""
    bins = np.minimum(probabilities * BINS, BINS - 1).astype(int)
    counts, *sums = (np.bincount(bins, own) for own in (None, probabilities, right))
    return np.column_stack([counts, *(own / np.maximum(counts, 1) for own in sums)])[counts > 0]


def calibration_error(probabilities: np.ndarray, right: np.ndarray) -> float:
    counts, claimed, found = reliability(probabilities, right).T
    return float(np.average(abs(claimed - found), weights=counts))
