"""Missing values, for trees that only know numbers.

A column that lacked some in training is tested in two forms: with them above all its values, and,
as a *twin*, below. So each node can send them either way. Elsewhere, one becomes the median.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wordwood.store import State

_MEDIAN_ROWS = 63


@dataclass(frozen=True, eq=False)
class Filling:
    values: np.ndarray  # what stands for a missing one: by column, and then by twin
    twins: np.ndarray  # their columns

    @classmethod
    def learnt(cls, rows: np.ndarray, twinned: bool = True) -> tuple[Self, np.ndarray]:
        """With the rows as trees take them. Unless `twinned`, a lacking column gets its mean."""
        few = rows[:: -(-len(rows) // _MEDIAN_ROWS)]
        values = np.sort(few, axis=0)[len(few) // 2].astype(float)
        if not np.isnan(rows.min()):
            return cls(values, np.empty(0, int)), rows
        lacking = np.flatnonzero(np.isnan(rows.min(axis=0)))
        known = np.ma.masked_invalid(rows[:, lacking].astype(float))
        low, high = known.min(axis=0).filled(0), known.max(axis=0).filled(0)
        gap = np.where(high > low, (high - low) / 2, 1 + abs(high))
        values[lacking] = high + gap if twinned else known.mean(axis=0).filled(0)
        twins = lacking if twinned else lacking[:0]
        values = np.append(values, (low - gap)[: len(twins)])
        filling = cls(values.astype(rows.dtype).astype(float), twins)
        return filling, filling(rows)

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Filled, with the twins after the columns."""
        rows = np.hstack([rows, rows[:, self.twins]]) if len(self.twins) else rows
        if not np.isnan(rows.min()):
            return rows
        return np.where(np.isnan(rows), self.values.astype(rows.dtype), rows)

    def by_column(self, gains: np.ndarray) -> np.ndarray:
        """With each twin's added to its column's."""
        return np.bincount(np.r_[: len(gains) - len(self.twins), self.twins], gains)

    @classmethod
    def from_state(cls, state: State, n_features: int) -> Self:
        values, twins = state["values"], state["twins"]
        inside = twins.dtype.kind in "iu" and ((twins >= 0) & (twins < n_features)).all()
        if not inside or values.shape != (n_features + len(twins),):
            raise ValueError("what stands for missing values does not fit the features")
        return cls(values, twins)
