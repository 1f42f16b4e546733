"""Exact held-out predictions of a ridge regression, without fitting it again.

Let H be the matrix that turns the targets into the fit, and r the residuals. If the rows of a group
g were left out, their residuals would be (I − H)_gg⁻¹ r_g. For a group of one row, that is the
familiar r / (1 − h) of leave-one-out cross-validation.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from wordwood.ridge.equations import Equations, PrimalEquations
from wordwood.ridge.problem import groups_in_order
from wordwood.threads import threaded_map

_ROWS_AT_ONCE = 512


class Residuals(NamedTuple):
    """The residuals of some rows, each multiplied by the square root of the row's weight."""

    rows: np.ndarray
    fitted: np.ndarray  # penalties × rows × outputs
    held_out: np.ndarray  # likewise


def residuals(
    equations: Equations, penalties: Sequence[float], rows: np.ndarray, threads: int
) -> Iterator[Residuals]:
    """Yield the residuals of these rows, a few at a time. The rows must be whole groups."""
    direct: list[np.ndarray] = []
    large: list[np.ndarray] = []
    for batch in _batches(rows, equations.problem.groups[rows]):
        # A group's own system is as large as the group, and the other as large as the features.
        is_large = batch.shape[1] > max(_ROWS_AT_ONCE, equations.problem.n_features)
        if is_large and isinstance(equations, PrimalEquations):
            large.append(batch)
        else:
            direct.append(batch)
    # What these two calls compute and keep is then ready before the threads need it.
    _ = equations.targets_in_basis, equations.in_basis(rows[:1])
    yield from threaded_map(lambda batch: _of_groups(equations, penalties, batch), direct, threads)
    for batch in large:
        yield from _of_large_group(equations, penalties, batch[0])


def _batches(rows: np.ndarray, groups: np.ndarray) -> Iterator[np.ndarray]:
    """Yield matrices of row numbers, each with one group a line and all groups of one size."""
    numbers = groups_in_order(groups)
    sizes = np.bincount(numbers)[numbers]
    order = np.lexsort((numbers, sizes))
    distinct_sizes, starts = np.unique(sizes[order], return_index=True)
    for size, of_size in zip(distinct_sizes, np.split(rows[order], starts[1:]), strict=True):
        by_group = of_size.reshape(-1, size)
        step = max(1, _ROWS_AT_ONCE // size)
        for start in range(0, len(by_group), step):
            yield by_group[start : start + step]


def _fitted_residuals(
    equations: Equations, penalty: float, rows: np.ndarray, in_basis: np.ndarray
) -> np.ndarray:
    scales = equations.residual_scales(penalty)
    result = in_basis @ (scales[:, None] * equations.targets_in_basis)
    if equations.identity:
        result += equations.weighted_targets(rows)
    return result


def _of_groups(equations: Equations, penalties: Sequence[float], batch: np.ndarray) -> Residuals:
    """Solve each group's block of I − H."""
    rows = batch.ravel()
    in_basis = equations.in_basis(rows)
    by_group = in_basis.reshape(*batch.shape, -1)
    intercept = equations.intercept_leverage[batch]
    intercept_part = intercept[:, :, None] * intercept[:, None, :]
    identity = equations.identity * np.eye(batch.shape[1])
    fitted = []
    held_out = []
    for penalty in penalties:
        scaled = by_group * equations.residual_scales(penalty)
        blocks = identity + scaled @ by_group.transpose(0, 2, 1)
        blocks -= equations.intercept_scale(penalty) * intercept_part
        fitted.append(_fitted_residuals(equations, penalty, rows, in_basis))
        solved = np.linalg.solve(blocks, fitted[-1].reshape(*batch.shape, -1))
        held_out.append(solved.reshape(len(rows), -1))
    targets = equations.weighted_targets(rows).reshape(*batch.shape, -1)
    target_sums = np.einsum("gr,gro->go", intercept, targets)
    changes = _mean_target_change(equations, target_sums, np.square(intercept).sum(axis=1))
    correction = (intercept[:, :, None] * changes[:, None, :]).reshape(len(rows), -1)
    return Residuals(rows, np.array(fitted), np.array(held_out) - correction)


def _mean_target_change(
    equations: Equations, target_sums: np.ndarray, weight_shares: np.ndarray
) -> np.ndarray:
    """Return what a stratified problem adds back to each group's predictions, in units of u.

    That is the mean target of all rows less that of the other groups. The arguments are uᵀY and
    uᵀu, over each group's rows.
    """
    if not equations.problem.stratified:
        return np.zeros(target_sums.shape)
    return target_sums / (1 - weight_shares[..., None])


def _of_large_group(
    equations: Equations, penalties: Sequence[float], group: np.ndarray
) -> Iterator[Residuals]:
    """Solve a system as large as the features, for a group that is larger, in the primal form.

    There, H_gg = A D Aᵀ, where A is Z with the intercept's column and D is diagonal. By Woodbury's
    identity, (I − A D Aᵀ)⁻¹ r = r + A (D⁻¹ − AᵀA)⁻¹ Aᵀ r.
    """

    def chunks() -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        for rows in np.split(group, range(_ROWS_AT_ONCE, len(group), _ROWS_AT_ONCE)):
            in_basis = equations.in_basis(rows)
            fitted = [_fitted_residuals(equations, value, rows, in_basis) for value in penalties]
            columns = np.column_stack([in_basis, equations.intercept_leverage[rows]])
            yield rows, columns, np.array(fitted)

    n_columns = equations.problem.n_features + 1
    products = np.zeros((n_columns, n_columns))
    corrections = np.zeros((len(penalties), n_columns, equations.problem.n_outputs))
    target_sum = np.zeros(equations.problem.n_outputs)
    for rows, columns, fitted in chunks():
        target_sum += equations.intercept_leverage[rows] @ equations.weighted_targets(rows)
        products += columns.T @ columns
        corrections += columns.T @ fitted
    for number, penalty in enumerate(penalties):
        system = -products
        system[np.diag_indices(n_columns)] += np.append(-1 / equations.residual_scales(penalty), 1)
        corrections[number] = np.linalg.solve(system, corrections[number])
    corrections[:, -1] -= _mean_target_change(equations, target_sum, products[-1, -1])
    for rows, columns, fitted in chunks():
        yield Residuals(rows, fitted, fitted + columns @ corrections)
