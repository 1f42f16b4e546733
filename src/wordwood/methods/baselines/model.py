"""k nearest neighbours, by Euclidean distance between standardised features."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from sklearn.neighbors import NearestNeighbors

from wordwood.models.model import check_class_weights
from wordwood.store import State, narrowed


@dataclass(frozen=True, eq=False)
class Neighbours:
    type: ClassVar[str] = "neighbours"
    rows: np.ndarray
    targets: np.ndarray
    n_classes: int  # 0 for a numeric target
    k: int
    class_weights: np.ndarray | None = None  # scale the votes

    @property
    def n_features(self) -> int:
        return self.rows.shape[1]

    @property
    def n_outputs(self) -> int:
        return max(1, self.n_classes)

    def scores(self, data: np.ndarray, threads: int = 1) -> np.ndarray:
        mean, spread = self.rows.mean(axis=0, dtype=float), self.rows.std(axis=0, dtype=float)
        spread[spread == 0] = 1
        k = min(self.k, len(self.rows))
        index = NearestNeighbors(n_neighbors=k, algorithm="brute").fit((self.rows - mean) / spread)
        nearest = self.targets[index.kneighbors((data - mean) / spread, return_distance=False)]
        if not self.n_classes:
            return nearest.mean(axis=1, keepdims=True)
        # A nearer neighbour counts a hair more, which settles tied votes.
        votes, weights = np.zeros((len(data), self.n_classes)), 1 + 1e-3 * 0.5 ** np.arange(k)
        np.add.at(votes, (np.arange(len(data))[:, None], nearest), weights / weights.sum())
        if self.class_weights is not None:
            votes *= self.class_weights
            votes /= votes.sum(axis=1, keepdims=True)
        return votes

    def operations(self, data: np.ndarray) -> float:
        return float(self.rows.size)

    def state(self) -> State:
        return vars(self) | {"rows": narrowed(self.rows)}

    @classmethod
    def from_state(cls, state: State) -> Self:
        model = cls(**state)
        rows, targets = model.rows, model.targets
        if rows.ndim != 2 or not rows.size or targets.shape != rows.shape[:1] or model.k < 1:
            raise ValueError("the neighbours and their targets disagree")
        if model.n_classes and not np.isin(targets, np.arange(model.n_classes)).all():
            raise ValueError("a neighbour's class doesn't exist")
        check_class_weights(model.class_weights, model.n_classes)
        return model
