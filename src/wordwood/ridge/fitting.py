"""Fits a ridge regression of any size, with the penalty that has the least held-out error."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from wordwood.progress import track
from wordwood.ridge.equations import DualEquations, Equations, PrimalEquations
from wordwood.ridge.held_out import residuals
from wordwood.ridge.problem import RidgeProblem, groups_in_order
from wordwood.ridge.sizes import MAX_EQUATIONS, MOST_JUDGED_ROWS, RidgeSize


class RidgeFit(NamedTuple):
    coefficients: np.ndarray  # features × outputs
    intercepts: np.ndarray
    penalty: float


def fit_ridge(
    problem: RidgeProblem,
    penalties: Sequence[float],
    *,
    shifts: np.ndarray | None = None,
    strata: np.ndarray | None = None,
    max_equations: int = MAX_EQUATIONS,
    threads: int = 1,
) -> RidgeFit:
    """Fit the regression, with the one of these penalties that has the least held-out error.

    If `shifts` is given, that matrix of rows × outputs is filled in: a row's prediction plus its
    shift is what it would be predicted as, had its group been left out.

    If the rows are both too many and too long for `max_equations`, the result is the mean of the
    regressions on blocks of rows. Each block gets an equal share of each of the `strata`. The first
    block chooses the penalty, and the shifts are exact for the mean.
    """
    size = RidgeSize(len(problem), problem.n_features, max_equations)
    form = PrimalEquations if size.is_primal else DualEquations
    blocks = _blocks(problem, size.n_blocks, strata)
    coefficients = np.zeros((problem.n_features, problem.n_outputs))
    intercepts = np.zeros(problem.n_outputs)
    tracked_blocks = track(blocks, "fitting a ridge regression") if len(blocks) > 1 else blocks
    for rows in tracked_blocks:
        equations = form(problem.take(rows), penalties, threads)
        penalties = [_best_penalty(equations, penalties, threads)]
        equations.settle_on(penalties[0])
        block_coefficients, block_intercepts = equations.solve(penalties[0])
        coefficients += block_coefficients / len(blocks)
        intercepts += block_intercepts / len(blocks)
        if shifts is not None:
            _write_shifts(equations, penalties[0], shifts, rows, len(blocks), threads)
        del equations  # so that two blocks are never in memory together
    return RidgeFit(coefficients, intercepts, penalties[0])


def _blocks(problem: RidgeProblem, n_blocks: int, strata: np.ndarray | None) -> list[np.ndarray]:
    """Deal whole groups out to the blocks in turn, stratum by stratum."""
    if n_blocks == 1:
        return [np.arange(len(problem))]
    groups = groups_in_order(problem.groups)
    group_strata = np.zeros(groups.max() + 1)
    if strata is not None:
        group_strata[groups] = strata
    turn = np.argsort(np.argsort(group_strata, kind="stable"))[groups] % n_blocks
    return [np.flatnonzero(turn == block) for block in np.unique(turn)]


def _can_hold_out(problem: RidgeProblem) -> bool:
    return bool((problem.groups != problem.groups[0]).any())


def _best_penalty(equations: Equations, penalties: Sequence[float], threads: int) -> float:
    """Return the penalty with the least held-out squared error, on evenly spaced groups.

    A large system tries only as many penalties as it takes to find one that beats its neighbours.
    If there is only one group, nothing can be held out, and the middle penalty is returned.
    """
    problem = equations.problem
    if len(penalties) == 1 or not _can_hold_out(problem):
        return penalties[len(penalties) // 2]
    groups = groups_in_order(problem.groups)
    n_groups = groups.max() + 1
    n_judged = min(n_groups, max(2, n_groups * MOST_JUDGED_ROWS // len(problem)))
    judged_groups = np.linspace(0, n_groups - 1, n_judged).round()
    judged = np.flatnonzero(np.isin(groups, judged_groups))
    if not equations.takes_one_penalty_at_a_time:
        return penalties[int(_held_out_errors(equations, penalties, judged, threads).argmin())]

    def error_of(penalty: float) -> float:
        try:
            equations.try_out(penalty)
        except np.linalg.LinAlgError:
            return math.inf
        return _held_out_errors(equations, [penalty], judged, threads)[0]

    return _descend(sorted(penalties), error_of)


def _held_out_errors(
    equations: Equations, penalties: Sequence[float], rows: np.ndarray, threads: int
) -> np.ndarray:
    errors = np.zeros(len(penalties))
    for batch in residuals(equations, penalties, rows, threads):
        errors += np.square(batch.held_out).sum(axis=(1, 2))
    return errors


def _descend(penalties: Sequence[float], error_of: Callable[[float], float]) -> float:
    """Step from the middle of the ascending penalties to a neighbour, until neither errs less."""

    @cache
    def error_at(place: int) -> float:
        return error_of(penalties[place])

    place = len(penalties) // 2
    # A penalty that is too small to factorise with has an infinite error, and so may the next.
    while place + 1 < len(penalties) and error_at(place + 1) <= error_at(place):
        place += 1
    while place > 0 and error_at(place - 1) < error_at(place):
        place -= 1
    return penalties[place]


def _write_shifts(
    equations: Equations,
    penalty: float,
    shifts: np.ndarray,
    block: np.ndarray,
    n_blocks: int,
    threads: int,
) -> None:
    """Write into `shifts` how this block's predictions move when each group is left out.

    Leaving a group out changes only its own block's regression, which is 1 / n of the mean.
    """
    if not _can_hold_out(equations.problem):
        shifts[block] = 0
        return
    for batch in residuals(equations, [penalty], np.arange(len(block)), threads):
        root_weights = equations.root_weights[batch.rows, None]
        shifts[block[batch.rows]] = (batch.fitted[0] - batch.held_out[0]) / root_weights / n_blocks
