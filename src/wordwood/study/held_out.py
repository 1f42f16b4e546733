"""What cross-validation gave: the cells' answers on training samples that they had not learnt."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.datasets.splits import with_copies_grouped
from wordwood.evaluation.paired import paired, sample_weights
from wordwood.evaluation.stored import EVALUATION, read_outcomes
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
        parts = []
        for path in self.files[cell]:
            with EVALUATION.open(path) as file:
                if "scores" not in file:
                    return None
                parts.append(file["scores"][()])
        return np.concatenate(parts)

    def merits(self, cell: int) -> np.ndarray:
        outcomes = np.concatenate(list(map(read_outcomes, self.files[cell])))
        return (
            outcomes if self.samples.classes else 1 - outcomes / (self.samples.targets.var() or 1)
        )

    def merits_of(self, scores: np.ndarray) -> np.ndarray:
        """Of a fusion's scores, which are always of classes."""
        return (scores.argmax(axis=1) == self.samples.targets).astype(float)

    def score(self, merits: np.ndarray) -> float:
        return float(self.weights @ merits)

    def errors(self, merits: Sequence[np.ndarray], leader: int) -> list[float]:
        """The standard error of each cell's distance from the leader."""
        return [paired(merits[leader] - own, self.weights, self.groups)[1] for own in merits]
