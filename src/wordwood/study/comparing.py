"""Computes what needs several evaluations: pooled folds, and differences from the leader."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from wordwood.datasets.copies.grouping import with_copies_grouped
from wordwood.datasets.samples import Samples
from wordwood.evaluation.differences import Difference, Replica, differences_from_leader
from wordwood.evaluation.paired import sample_weights
from wordwood.evaluation.pooling import pooled_metrics, read_fold
from wordwood.evaluation.stored import read_outcomes
from wordwood.evaluation.summary import DIFFERENCE, SummaryRow, mean_by_key
from wordwood.files import StrPath
from wordwood.report.leaderboard import Leaderboard

# The rows that test each sample once: all folds of a cross-validation, or a single split.
Folds = Sequence[SummaryRow]


@dataclass(frozen=True)
class _TestSet:
    weights: np.ndarray
    groups: np.ndarray  # their names, which hold across replicas
    group_numbers: np.ndarray


class TestSets:
    """The test samples of a study's splits."""

    def __init__(self, paths: Mapping[str, StrPath]) -> None:
        """`paths` has the file of each split's test samples, by the path of the split's table."""
        self.paths = paths
        self._loaded: dict[tuple[str, ...], _TestSet] = {}

    def of(self, folds: Folds) -> _TestSet:
        """Return the weights and groups of these folds' test samples, taken end to end."""
        paths = tuple(str(self.paths[row["split_table"]]) for row in folds)
        if paths not in self._loaded:
            samples = with_copies_grouped(reduce(add, map(Samples.load, paths)))
            weights = sample_weights(samples.targets)
            self._loaded[paths] = _TestSet(weights, samples.groups, samples.group_numbers())
        return self._loaded[paths]


def by_repeat(rows: Sequence[SummaryRow]) -> dict[int, list[Folds]]:
    """Arrange rows by repeat of the split, then by the method's random draw, then by fold.

    A repeat is named by the number of its first split.
    """
    draws_by_fold: dict[int, dict[int, list[SummaryRow]]] = defaultdict(lambda: defaultdict(list))
    for row in sorted(rows, key=lambda row: (row["split"], row["replica"])):
        fold = row.get("fold") or 0
        draws_by_fold[row["split"] - fold][fold].append(row)
    return {
        repeat: list(zip(*draws.values(), strict=True)) for repeat, draws in draws_by_fold.items()
    }


def pooled_scores(rows: Sequence[SummaryRow], test_sets: TestSets) -> SummaryRow:
    """Pool the folds of each cross-validation in `rows`, and return the mean of the results.

    Further repeats and draws test the same samples again, so they do not narrow the intervals.
    """
    scores = []
    for draws in by_repeat(rows).values():
        for folds in draws:
            evaluations = [read_fold(row["evaluation"]) for row in folds]
            scores.append(pooled_metrics(evaluations, test_sets.of(folds).group_numbers))
    return {key: value for key, value in mean_by_key(scores).items() if not math.isnan(value)}


def add_differences(leaderboard: Leaderboard, test_sets: TestSets) -> None:
    """Add each cell's difference from the leaderboard's leader to the cell's rows."""
    others = [cell for cell in leaderboard.cells if cell is not leaderboard.leader]
    if not others:
        return
    leading = {
        repeat: _outcomes(draws) for repeat, draws in by_repeat(leaderboard.leader.rows).items()
    }

    def replicas(rows: Sequence[SummaryRow]) -> list[Replica]:
        paired = []
        for repeat, draws in by_repeat(rows).items():
            test = test_sets.of(draws[0])
            for differences in paired_draws(_outcomes(draws), leading[repeat]):
                paired.append(Replica(differences, test.weights, test.groups))
        return paired

    differences = differences_from_leader(
        (replicas(cell.rows) for cell in others), shares=leaderboard.target.has_classes
    )
    by_cell = dict(zip(others, differences, strict=True))
    by_cell[leaderboard.leader] = Difference(mean=0.0, low=0.0, high=0.0, p_value=1.0)
    for cell, difference in by_cell.items():
        columns = zip(DIFFERENCE, (*difference, difference.like_leader), strict=True)
        known = {key: value for key, value in columns if not math.isnan(value)}
        for row in cell.rows:
            row |= known


def paired_draws(outcomes: np.ndarray, leading: np.ndarray) -> np.ndarray:
    """Subtract the leader's outcomes from a cell's. All three arrays are draws × samples.

    The method with fewer random draws repeats them. If that uses some more often than others, the
    differences are shifted so that every draw still counts equally in their mean.
    """
    draws = np.arange(max(len(outcomes), len(leading)))
    differences = outcomes[draws % len(outcomes)] - leading[draws % len(leading)]
    if len(draws) % min(len(outcomes), len(leading)):
        differences += outcomes.mean(axis=0) - leading.mean(axis=0) - differences.mean(axis=0)
    return differences


def _outcomes(draws: Sequence[Folds]) -> np.ndarray:
    return np.array(
        [np.concatenate([read_outcomes(row["evaluation"]) for row in folds]) for folds in draws]
    )
