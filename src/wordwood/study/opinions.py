"""The training rows that a selected model remembers, and their second opinions on the labels.

A selected model fits its training labels closely, the wrong ones too, and that blurs its held-out
scores. Two smoother judges of the remembered training rows are pooled with it.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.datasets.splits import scramble, with_copies_grouped
from wordwood.evaluation.ranking import in_turns, place_in_group
from wordwood.features.gathering import find
from wordwood.features.matrix import Matrix
from wordwood.models.calibration import Calibration
from wordwood.models.familiarity import MOST_VALUES, MOST_WIDTH, Memory, sketched

NEIGHBOURS, RIDGE, FOLDS = 3, 3, 20
MOST_REMEMBERED = 5000
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Judges:
    rows: np.ndarray  # centred
    targets: np.ndarray
    groups: np.ndarray
    n_classes: int

    def scores(self, rows: np.ndarray, groups: np.ndarray) -> list[np.ndarray]:
        """Each judge's, for rows that are scaled as its own. Neither looks at a row's own group."""
        products, linear = rows @ self.rows.T, np.empty((len(rows), self.n_classes))
        for fold in np.unique(folds := self._folds(groups)):
            linear[folds == fold] = rows[folds == fold] @ self._planes[fold]
        squares = np.square(rows).sum(axis=1)[:, None] + np.square(self.rows).sum(axis=1)
        far = np.sqrt((squares - 2 * products).clip(0))
        far[groups[:, None] == self.groups] = np.nan
        by_class = np.full((len(rows), self.n_classes, self._places.max() + 1), np.nan, far.dtype)
        by_class[:, self.targets, self._places] = far
        nearest = np.ma.masked_invalid(np.sort(by_class)[..., :NEIGHBOURS]).mean(axis=2)
        # A class that it knows no sample of is as far as the farthest.
        return [linear, -nearest.filled(nearest.max(axis=1, keepdims=True).filled(0))]

    @cached_property
    def _places(self) -> np.ndarray:
        return place_in_group(self.targets)

    def _folds(self, groups: np.ndarray) -> np.ndarray:
        """FOLDS for a group that it doesn't know."""
        return np.where(np.isin(groups, self.groups), scramble(groups) % FOLDS, FOLDS).astype(int)

    @cached_property
    def _planes(self) -> list[np.ndarray]:
        """Ridge regression without each fold, and then on all: one inverse, corrected for each."""
        rows, folds = self.rows.astype(float), self._folds(self.groups)
        wanted = np.eye(self.n_classes)[self.targets] - 1 / self.n_classes
        penalty = RIDGE * np.square(rows).sum(axis=1).mean() or 1
        solved = np.linalg.solve(rows.T @ rows + penalty * np.eye(rows.shape[1]), rows.T)
        whole, planes = solved @ wanted, []
        for out in (folds == fold for fold in range(FOLDS)):
            leverage = np.eye(out.sum()) - rows[out] @ solved[:, out]
            errors = np.linalg.solve(leverage, wanted[out] - rows[out] @ whole)
            planes.append(whole - solved[:, out] @ errors)
        return [*planes, whole]


class Known:
    """The training rows, and those of them that the model remembers."""

    def __init__(self, train: Matrix) -> None:
        self.train, self.groups = train, with_copies_grouped(train.samples).groups
        count = min(MOST_REMEMBERED, MOST_VALUES // min(train.shape[1], MOST_WIDTH))
        self.kept = np.sort(in_turns(train.samples.targets, count))
        rows = np.concatenate([rows for _, rows in _sketches(train, self.kept)])
        self.memory = Memory.of(rows, train.samples.kind == "vectors" and train.norm == "none")

    def distances(self, held: Samples) -> np.ndarray:
        """From the remembered rows of other groups."""
        parts = _sketches(self.train, find(held, [self.train.samples]))
        groups, distances = self.groups, self.memory.distances
        return np.concatenate(
            [distances(x, groups[i, None] == groups[self.kept]) for i, x in parts]
        )

    def pooled(
        self, logs: list[np.ndarray], held: Samples, fitted: np.ndarray, test: Matrix
    ) -> list[np.ndarray]:
        """Log-probabilities of the `held` and the test samples, with the second opinions'."""
        known = self.train.samples.targets[self.kept], self.groups[self.kept], len(held.classes)
        judges = Judges(self.memory.rows.astype(np.float32), *known)
        sides = (
            (self.train, find(held, [self.train.samples]), self.groups),
            (test, np.arange(test.shape[0]), test.samples.groups),
        )
        opinions = []
        for matrix, which, groups in sides:
            scaled = ((i, self.memory.scaled(rows)) for i, rows in _sketches(matrix, which))
            parts = [judges.scores(rows.astype(np.float32), groups[i]) for i, rows in scaled]
            opinions.append(np.concatenate(parts, axis=1))
        fits = [Calibration.fit(own[fitted], held.targets[fitted]) for own in opinions[0]]
        means = (
            np.mean([first, *map(Calibration.logs, fits, others)], axis=0)
            for first, others in zip(logs, opinions, strict=True)
        )
        return list(map(Calibration(1).logs, means))


def _sketches(matrix: Matrix, which: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """(some of `which`, their rows), a few at a time."""
    for part in np.split(which, range(_ROWS_AT_ONCE, len(which), _ROWS_AT_ONCE)):
        yield part, sketched(matrix.read(part))
