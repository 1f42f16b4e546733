"""How unlike the training samples a sample is: far from all of them, and with a low top score."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Self

import numpy as np

from wordwood.datasets.splits import scramble

MOST_VALUES = 2_000_000  # of the remembered rows, which take two bytes each
MOST_WIDTH = 2048
_ROWS_AT_ONCE = 512


def sketched(rows: np.ndarray) -> np.ndarray:
    """Long rows are folded onto fewer columns with random signs, which about keeps distances."""
    if rows.shape[1] <= MOST_WIDTH:
        return rows.astype(np.float32)
    order, signs = _folding(rows.shape[1])
    starts = np.arange(MOST_WIDTH) * rows.shape[1] // MOST_WIDTH
    return np.add.reduceat(rows.take(order, axis=1) * signs, starts, axis=1, dtype=np.float32)


@cache
def _folding(width: int) -> tuple[np.ndarray, np.ndarray]:
    """Stored models depend on these never changing."""
    keys = scramble(np.arange(1, width + 1, dtype=np.uint64))
    return np.argsort(keys), np.where(keys & np.uint64(1), 1, -1).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Memory:
    """Some training rows."""

    centre: np.ndarray
    scale: np.ndarray
    rows: np.ndarray  # float16

    def __post_init__(self) -> None:
        if not self.rows.size or not self.centre.shape == self.scale.shape == self.rows.shape[1:]:
            raise ValueError("the remembered rows disagree in shape")

    @classmethod
    def of(cls, rows: np.ndarray, by_column: bool) -> Self:
        """Of `sketched` rows. `by_column` is for those whose columns have units of their own."""
        centre, spread = rows.mean(axis=0), rows.std(axis=0)
        scale = np.where(by_column & (spread > 0), spread, float(np.sqrt(np.mean(spread**2))) or 1)
        return cls(centre, scale.astype(np.float32), ((rows - centre) / scale).astype(np.float16))

    @cached_property
    def _wide(self) -> tuple[np.ndarray, np.ndarray]:
        rows = self.rows.astype(float)
        return rows, np.square(rows).sum(axis=1)

    def scaled(self, rows: np.ndarray) -> np.ndarray:
        return (rows.astype(float) - self.centre) / self.scale

    def distances(self, rows: np.ndarray, barred: np.ndarray | None = None) -> np.ndarray:
        """From each `sketched` row to the nearest one that is not `barred` for it."""
        (known, squares), found = self._wide, [np.empty(0)]
        for start in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(start, start + _ROWS_AT_ONCE)
            own = self.scaled(rows[part])
            apart = np.square(own).sum(axis=1, keepdims=True) + squares - 2 * own @ known.T
            found.append(
                apart.min(axis=1, initial=1e30, where=True if barred is None else ~barred[part])
            )
        return np.sqrt(np.concatenate(found).clip(0))


@dataclass(frozen=True, eq=False)
class Strangeness:
    """The distance less the top score, each in deviations from its held-out mean."""

    means: np.ndarray
    deviations: np.ndarray
    limit: float = 0  # above which a sample is unfamiliar

    def __post_init__(self) -> None:
        if not self.means.shape == self.deviations.shape == (2,):
            raise ValueError("the measures of strangeness disagree in shape")

    @classmethod
    def fit(cls, distances: np.ndarray, tops: np.ndarray, share: float) -> Self:
        """Such that this `share` of the held-out samples are unfamiliar."""
        measures = np.array([distances, tops])
        spread = measures.std(axis=1)
        found = cls(measures.mean(axis=1), np.where(spread > 0, spread, np.inf))
        values = found(distances, tops)
        return replace(found, limit=float(np.quantile(values, 1 - share)) if share else np.inf)

    def __call__(self, distances: np.ndarray, tops: np.ndarray) -> np.ndarray:
        far, high = ((np.column_stack([distances, tops]) - self.means) / self.deviations).T
        return far - np.minimum(high, 1)  # no confidence makes a very far sample near
