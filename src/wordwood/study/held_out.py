"""The results of cross-validation: each cell's answers on the samples that were held out."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np

from wordwood.datasets.copies.grouping import with_copies_grouped
from wordwood.datasets.samples import Samples
from wordwood.evaluation.paired import paired, sample_weights
from wordwood.evaluation.stored import EVALUATION, read_outcomes
from wordwood.files import StrPath
from wordwood.targets import target_kind


class HeldOut:
    """The samples that the folds held out, and the evaluations of some cells on them.

    A cell has a *per-sample score* for each sample. The weighted mean of those is its balanced
    accuracy or, in a regression, its R².
    """

    def __init__(self, folds: Sequence[StrPath], evaluations: Sequence[StrPath]) -> None:
        """`evaluations` has each fold of the first cell, then each fold of the next, and so on."""
        self.samples = reduce(add, map(Samples.load, folds))
        starts = range(0, len(evaluations), len(folds))
        self.files = [evaluations[start : start + len(folds)] for start in starts]
        self.weights = sample_weights(self.samples.targets)
        self.groups = with_copies_grouped(self.samples).group_numbers()
        self.n_groups = int(self.groups.max()) + 1

    def class_scores(self, cell: int) -> np.ndarray | None:
        """Return a cell's samples × classes scores, or None if they were too many to store."""
        by_fold = []
        for path in self.files[cell]:
            with EVALUATION.open(path) as file:
                if "scores" not in file:
                    return None
                by_fold.append(file["scores"][()])
        return np.concatenate(by_fold)

    def per_sample_scores(self, cell: int) -> np.ndarray:
        outcomes = np.concatenate([read_outcomes(path) for path in self.files[cell]])
        return target_kind(self.samples.classes).per_sample_scores(outcomes, self.samples.targets)

    def mean(self, per_sample_scores: np.ndarray) -> float:
        return float(self.weights @ per_sample_scores)

    def standard_error(self, differences: np.ndarray) -> float:
        """Return the standard error of the mean of per-sample differences between two cells."""
        return paired(differences, self.weights, self.groups)[1]
