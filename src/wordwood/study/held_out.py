"""What cross-validation gave: the cells' answers on training samples that they had not learnt."""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import Any

import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.datasets.splits import with_copies_grouped
from wordwood.evaluation.paired import paired, sample_weights
from wordwood.evaluation.stored import EVALUATION
from wordwood.store import StrPath


class HeldOut:
    """A cell's *merits* are by sample, and their weighted mean is its balanced accuracy or R²."""

    def __init__(self, folds: Sequence[StrPath], evaluations: Sequence[StrPath]) -> None:
        """`evaluations` has each fold of one cell, then of the next."""
        self.samples = reduce(add, map(Samples.load, folds))
        self.files = [
            evaluations[i : i + len(folds)] for i in range(0, len(evaluations), len(folds))
        ]
        self.weights = sample_weights(self.samples.targets)
        self.groups = with_copies_grouped(self.samples).group_numbers()

    def scores(self, cell: int) -> np.ndarray | None:
        """None where they are too many to be stored."""
        return self._joined(cell, "scores")

    def merits(self, cell: int) -> np.ndarray:
        if self.samples.classes:
            return np.equal(self._joined(cell, "by_sample/rank"), 1).astype(float)
        return self.merits_of(self._joined(cell, "scores"))

    def merits_of(self, scores: np.ndarray) -> np.ndarray:
        targets = self.samples.targets
        if self.samples.classes:
            return (scores.argmax(axis=1) == targets).astype(float)
        return 1 - np.square(scores[:, 0] - targets) / (targets.var() or 1)

    def score(self, merits: np.ndarray) -> float:
        return float(self.weights @ merits)

    def errors(self, merits: Sequence[np.ndarray], leader: int) -> list[float]:
        """The standard error of each cell's distance from the leader."""
        return [paired(merits[leader] - own, self.weights, self.groups)[1] for own in merits]

    def _joined(self, cell: int, name: str) -> Any:
        parts = []
        for path in self.files[cell]:
            with EVALUATION.open(path) as file:
                if name not in file:
                    return None
                parts.append(file[name][()])
        return np.concatenate(parts)
