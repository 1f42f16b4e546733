"""Trains a ridge classifier or regressor, and gives its held-out scores."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeVar

import numpy as np

from wordwood.datasets.copies.grouping import varies_in_class
from wordwood.errors import InputError
from wordwood.methods.rare_classes import balancing_offsets
from wordwood.methods.ridge.model import LinearModel, one_hot, one_hot_width
from wordwood.ridge.fitting import fit_ridge
from wordwood.ridge.problem import ReadRows, RidgeProblem, row_chunks
from wordwood.threads import threaded_map

# As multiples of the mean squared length of the scaled rows.
PENALTIES = tuple(10 ** (exponent / 2) for exponent in range(-6, 7))
CLASS_TOKEN_EMPHASIS = 4
DAMPING = {"standard": 0.0, "damped": 0.1}  # the share of the mean deviation in each divisor
_MOST_CHUNKS_AT_ONCE = 4

T = TypeVar("T")


@dataclass(frozen=True)
class RidgeData:
    """The samples to learn from."""

    read: ReadRows
    n_categories: np.ndarray  # for each feature; 0 if it is a number
    targets: np.ndarray  # class numbers, or the numbers to predict
    n_classes: int  # 0 in a regression
    weights: np.ndarray
    groups: np.ndarray

    @property
    def shape_of_scores(self) -> tuple[int, int]:
        return len(self.targets), max(1, self.n_classes)

    def target_rows(self, rows: np.ndarray) -> np.ndarray:
        """Return the regression's targets: 1 for a sample's class and 0 for the others."""
        if self.n_classes:
            return (self.targets[rows, None] == np.arange(self.n_classes)).astype(float)
        return self.targets[rows, None].astype(float)

    def chunks(self) -> list[np.ndarray]:
        return row_chunks(len(self.targets), max(one_hot_width(self.n_categories), self.n_classes))

    def map_chunks(self, work: Callable[[np.ndarray], T], threads: int) -> Iterator[T]:
        """Yield the result of `work` for each of the `chunks`, computed on a few threads."""
        threads = min(threads, _MOST_CHUNKS_AT_ONCE)
        return threaded_map(work, self.chunks(), threads, pending_per_thread=1)


class Emphasis(NamedTuple):
    """A factor for some columns, applied after the scaling, so that they are penalised less."""

    start: int
    stop: int
    factor: float


class TrainedRidge(NamedTuple):
    model: LinearModel
    penalty: float  # as a multiple of the mean squared length of the scaled rows
    absolute_penalty: float


def train_ridge(
    data: RidgeData,
    penalty: float | str,
    scaling: str,
    threads: int = 1,
    held_out_scores: np.ndarray | None = None,
    emphasis: Emphasis | None = None,
) -> TrainedRidge:
    """Train the model. If `held_out_scores` is given, that matrix is filled in.

    The scaling of the columns is learnt from all rows, held out or not. It sees no target.
    """
    means, deviations = _column_moments(data, threads)
    divisors = np.ones(len(means))
    if scaling != "none":
        divisors = deviations + DAMPING[scaling] * deviations.mean()
        divisors[deviations == 0] = 1
    if emphasis:
        divisors[emphasis.start : emphasis.stop] /= emphasis.factor
    mean_squared_length = float(np.square(deviations / divisors).sum()) or 1

    def scaled_rows(rows: np.ndarray) -> np.ndarray:
        values = one_hot(data.read(rows), data.n_categories)
        dtype = np.result_type(values.dtype, np.float32)
        centred = values - means.astype(dtype)
        centred /= divisors.astype(dtype)
        return centred

    problem = RidgeProblem(
        features=scaled_rows,
        targets=data.target_rows,
        n_features=len(means),
        weights=data.weights,
        groups=data.groups,
        stratified=data.n_classes > 0,
    )
    penalties = PENALTIES if isinstance(penalty, str) else (penalty,)
    relative = {value * mean_squared_length: value for value in penalties}
    strata = data.targets if data.n_classes else None
    fit = fit_ridge(problem, list(relative), shifts=held_out_scores, strata=strata, threads=threads)

    coefficients = (fit.coefficients / divisors[:, None]).astype(np.float32)
    model = LinearModel(coefficients, fit.intercepts - means @ coefficients, data.n_categories)
    if held_out_scores is not None:
        fitted = data.map_chunks(lambda rows: model.scores(data.read(rows)), threads)
        for rows, scores in zip(data.chunks(), fitted, strict=True):
            held_out_scores[rows] += scores
    return TrainedRidge(model, relative[fit.penalty], fit.penalty)


def held_out_error(data: RidgeData, held_out_scores: np.ndarray) -> float:
    """Return the weighted sum of the squared held-out errors."""
    total = 0.0
    for rows in data.chunks():
        errors = np.square(held_out_scores[rows] - data.target_rows(rows)).sum(axis=1)
        total += float(data.weights[rows] @ errors)
    return total


def _column_moments(data: RidgeData, threads: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each feature's mean and standard deviation, in one pass."""
    origin = one_hot(data.read(np.arange(1)), data.n_categories)[0]
    origin = origin.astype(np.result_type(origin.dtype, np.float32))
    sums = np.zeros(len(origin))
    squares = np.zeros(len(origin))

    # Measuring from the first row keeps the squares precise, and a constant column's exactly 0.
    def sums_of(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        with np.errstate(over="ignore", invalid="ignore"):
            values = one_hot(data.read(rows), data.n_categories) - origin
            return values.sum(axis=0, dtype=float), np.square(values).sum(axis=0, dtype=float)

    with np.errstate(over="ignore", invalid="ignore"):
        for chunk_sums, chunk_squares in data.map_chunks(sums_of, threads):
            sums += chunk_sums
            squares += chunk_squares
    if not np.isfinite(squares).all():
        raise InputError("a feature is too large for ridge regression to square; scale it down")
    means = sums / len(data.targets)
    return origin + means, np.sqrt((squares / len(data.targets) - means**2).clip(0))


def rare_class_offsets(data: RidgeData, held_out_scores: np.ndarray) -> np.ndarray:
    """Return what to add to each class's scores, so that rare classes are found as often."""
    # With its only group left out, a class is unknown to the model, so those scores say nothing.
    is_judged = varies_in_class(data.targets, data.groups)[data.targets]
    score_sums = np.zeros((data.n_classes, data.n_classes))
    for rows in data.chunks():
        score_sums += data.target_rows(rows).T @ held_out_scores[rows]
    class_sizes = np.bincount(data.targets[is_judged], minlength=data.n_classes)
    return balancing_offsets(score_sums, class_sizes)


def with_offsets(model: LinearModel, offsets: np.ndarray) -> LinearModel:
    return replace(model, intercepts=model.intercepts + offsets)
