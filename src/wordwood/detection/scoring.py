"""How well scored boxes find the true ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

MIN_OVERLAP = 0.3  # intersection over union, as is usual for faces
STRICT_OVERLAP = 0.5  # as in Pascal VOC


def match(found: np.ndarray, truth: np.ndarray, overlap: float = MIN_OVERLAP) -> np.ndarray:
    """The true box that each found box claims, or -1. Boxes come best first; each claims the
    unclaimed true box that it overlaps most."""
    claims, free = np.full(len(found), -1), np.ones(len(truth), bool)
    areas = (truth[:, 2:] - truth[:, :2]).prod(axis=1)
    for index, box in enumerate(found[:, :4] if len(truth) else ()):
        sides = np.minimum(box[2:], truth[:, 2:]) - np.maximum(box[:2], truth[:, :2])
        common = sides.clip(0).prod(axis=1)
        overlaps = free * common / (areas + (box[2:] - box[:2]).prod() - common)
        if overlaps.max() >= overlap:
            claims[index] = overlaps.argmax()
            free[claims[index]] = False
    return claims


@dataclass(frozen=True)
class Tally:
    """Hits and false alarms at each distinct score, from the highest down."""

    scores: np.ndarray
    hits: np.ndarray
    false_alarms: np.ndarray
    n_true: int

    @property
    def recall(self) -> np.ndarray:
        return self.hits / max(1, self.n_true)

    @property
    def precision(self) -> np.ndarray:
        return self.hits / (self.hits + self.false_alarms)

    @property
    def average_precision(self) -> float:
        """Interpolated: each recall counts with the best precision at that recall or more."""
        envelope = np.maximum.accumulate(self.precision[::-1])[::-1]
        return float((np.diff(self.recall, prepend=0) * envelope).sum())

    @property
    def balanced_score(self) -> float:
        """The least score to keep for the best F1."""
        f1 = self.hits / (self.hits + self.false_alarms + self.n_true)
        return float(self.scores[f1.argmax()]) if len(f1) else 0.0

    def totals(self, least: float = -np.inf) -> tuple[int, int]:
        """The hits and the false alarms that score at least this."""
        kept = self.scores >= least
        return int(self.hits[kept].max(initial=0)), int(self.false_alarms[kept].max(initial=0))


def tally(
    found: Sequence[np.ndarray], truth: Sequence[np.ndarray], overlap: float = MIN_OVERLAP
) -> Tally:
    """Over scenes, each with n × (x1, y1, x2, y2, score) found and m × 4 true boxes."""
    ranked = [boxes[np.argsort(-boxes[:, 4], kind="stable")] for boxes in found]
    right = np.concatenate(
        [match(boxes, true, overlap) >= 0 for boxes, true in zip(ranked, truth, strict=True)]
    )
    # Equal scores make one point, so that their order cannot flatter the curve.
    lowered, point = np.unique(-np.concatenate(ranked)[:, 4], return_inverse=True)
    hits, false_alarms = (
        np.bincount(point[which], minlength=len(lowered)).cumsum() for which in (right, ~right)
    )
    return Tally(-lowered, hits, false_alarms, sum(map(len, truth)))
