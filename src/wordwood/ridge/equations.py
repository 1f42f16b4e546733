"""The normal equations of a ridge regression, and their factorisation.

Let X and Y be the rows and targets, centred on their weighted means, with each row multiplied by
the square root of its weight. The coefficients for a penalty λ are then either of

    primal:  (XᵀX + λI)⁻¹ XᵀY    one equation for each feature
    dual:    Xᵀ (XXᵀ + λI)⁻¹ Y   one equation for each row

Both inverses are kept as B diag(scales) Bᵀ, as `inverses` describes. For long rows, those that only
serve to choose the penalty are in single precision.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations_with_replacement

import numpy as np

from wordwood.progress import track
from wordwood.ridge.inverses import MOST_EQUATIONS_FOR_LAPACK, CholeskyInverse, EigenInverse
from wordwood.ridge.problem import RidgeProblem, row_chunks, runs_of_rows
from wordwood.threads import in_parts, threaded_map

# Products of longer rows are in single precision, which is twice as fast. Such rows are embeddings,
# whose own noise is far larger than the rounding.
_MOST_FEATURES_IN_DOUBLES = 1024
_TILE = 512  # the side of the part of a Gram matrix that a thread computes
_ROWS_PER_UPDATE = 2048
_TARGET_ROWS_AT_ONCE = 256
_VALUES_PER_TASK = 1 << 20  # that a thread reads


class Equations(ABC):
    """A problem's factorised normal equations.

    Both forms describe the matrix that turns targets into residuals in the same way:

        I − H = identity × I + Z diag(t) Zᵀ − s u uᵀ

    Z is `in_basis`, and t is `residual_scales`. The last term is the intercept's part, with u as
    `intercept_leverage` and s as `intercept_scale`.
    """

    identity: int
    _centre: np.ndarray  # the weighted mean row
    _right_side: np.ndarray
    _inverse: EigenInverse | CholeskyInverse
    _precise_gram: np.ndarray | None = None  # kept until the penalty is settled

    def __init__(self, problem: RidgeProblem, threads: int) -> None:
        self.problem = problem
        self._threads = threads
        self.dtype = np.float64 if problem.n_features <= _MOST_FEATURES_IN_DOUBLES else np.float32
        self.root_weights = np.sqrt(problem.weights)
        self._total_weight = problem.weights.sum()
        self.intercept_leverage = self.root_weights / np.sqrt(self._total_weight)
        chunks = runs_of_rows(len(problem), _TARGET_ROWS_AT_ONCE)
        target_sum = sum(problem.weights[rows] @ problem.targets(rows) for rows in chunks)
        self._mean_target = target_sum / self._total_weight

    def weighted_targets(self, rows: np.ndarray) -> np.ndarray:
        """Return these rows of Y."""
        return (self.problem.targets(rows) - self._mean_target) * self.root_weights[rows, None]

    @property
    def takes_one_penalty_at_a_time(self) -> bool:
        """Whether the system is so large that each penalty needs a call of `try_out`."""
        return len(self._right_side) > MOST_EQUATIONS_FOR_LAPACK

    def try_out(self, penalty: float) -> None:
        """Factorise for this penalty alone, or raise a LinAlgError if rounding swamps it."""
        assert self._precise_gram is not None
        self._forget_inverse()
        gram = self._precise_gram.astype(self.dtype)
        self._inverse = CholeskyInverse(gram, penalty, self._threads)

    def settle_on(self, penalty: float) -> None:
        """Make all that follows precise for this penalty. No other can be used afterwards."""
        if self._precise_gram is None:
            return
        self._forget_inverse()
        self._inverse = CholeskyInverse(self._precise_gram, penalty, self._threads)
        self._precise_gram = None

    def solve(self, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        """Return the coefficients, as features × outputs, and the intercepts."""
        coefficients = self._coefficients(self._inverse.solve(penalty, self._right_side))
        return coefficients, self._mean_target - self._centre @ coefficients

    @cached_property
    def targets_in_basis(self) -> np.ndarray:
        """ZᵀY, from which the residuals of any penalty follow."""
        return self._inverse.times_basis(self._right_side.T).T

    @abstractmethod
    def in_basis(self, rows: np.ndarray) -> np.ndarray:
        """Return these rows of Z."""

    @abstractmethod
    def residual_scales(self, penalty: float) -> np.ndarray:
        """Return t."""

    @abstractmethod
    def intercept_scale(self, penalty: float) -> float:
        """Return s."""

    @abstractmethod
    def _coefficients(self, solution: np.ndarray) -> np.ndarray: ...

    def _factorise(self, gram: np.ndarray, penalties: Sequence[float]) -> None:
        if len(penalties) == 1:
            self._inverse = CholeskyInverse(gram, penalties[0], self._threads)
        elif self.takes_one_penalty_at_a_time:
            self._precise_gram = gram
        elif self.dtype == gram.dtype:
            self._inverse = EigenInverse(gram)
        else:
            self._inverse = EigenInverse(gram.astype(self.dtype))
            self._precise_gram = gram

    def _forget_inverse(self) -> None:
        for name in ("_inverse", "targets_in_basis"):
            vars(self).pop(name, None)


class PrimalEquations(Equations):
    """One equation for each feature. The rows stream through memory, so they can be any number."""

    identity = 1

    def __init__(self, problem: RidgeProblem, penalties: Sequence[float], threads: int) -> None:
        super().__init__(problem, threads)
        scatter = np.zeros((problem.n_features, problem.n_features))
        self._right_side = np.zeros((problem.n_features, problem.n_outputs))
        row_sum = np.zeros(problem.n_features)
        for rows in track(
            runs_of_rows(len(problem), _ROWS_PER_UPDATE), "fitting a ridge regression"
        ):
            weighted = self._weighted_rows(rows)
            _add_gram(scatter, weighted.T, threads)
            self._add_to_right_side(rows, weighted)
            row_sum += self.root_weights[rows].astype(self.dtype) @ weighted
        # The targets are centred, so only the scatter matrix needs the rows' exact mean.
        self._centre = row_sum / self._total_weight
        for rows in row_chunks(problem.n_features, problem.n_features):
            scatter[rows] -= np.outer(row_sum[rows], self._centre)
        self._factorise(scatter, penalties)

    def _weighted_rows(self, rows: np.ndarray) -> np.ndarray:
        """Read some rows, each multiplied by the square root of its weight."""
        weighted = np.empty((len(rows), self.problem.n_features), self.dtype)

        def read_part(begin: int, end: int) -> None:
            part = rows[begin:end]
            weighted[begin:end] = self.problem.features(part)
            weighted[begin:end] *= self.root_weights[part, None].astype(self.dtype)

        rows_at_once = max(1, _VALUES_PER_TASK // self.problem.n_features)
        in_parts(read_part, len(rows), rows_at_once, self._threads)
        return weighted

    def _add_to_right_side(self, rows: np.ndarray, weighted: np.ndarray) -> None:
        def product(part: np.ndarray) -> np.ndarray:
            return weighted[part].T @ self.weighted_targets(rows[part]).astype(self.dtype)

        parts = runs_of_rows(len(rows), _TARGET_ROWS_AT_ONCE)
        for summand in threaded_map(product, parts, self._threads, pending_per_thread=1):
            self._right_side += summand

    def in_basis(self, rows: np.ndarray) -> np.ndarray:
        centred = self.problem.features(rows) - self._centre.astype(self.dtype)
        projected = self._inverse.times_basis(centred.astype(self.dtype, copy=False))
        return projected * self.root_weights[rows, None]

    def residual_scales(self, penalty: float) -> np.ndarray:
        return -self._inverse.scales(penalty)

    def intercept_scale(self, penalty: float) -> float:
        return 1

    def _coefficients(self, solution: np.ndarray) -> np.ndarray:
        return solution


class DualEquations(Equations):
    """One equation for each row. All rows are held in memory, and they can be of any length."""

    identity = 0

    def __init__(self, problem: RidgeProblem, penalties: Sequence[float], threads: int) -> None:
        super().__init__(problem, threads)
        self._rows = np.empty((len(problem), problem.n_features), self.dtype)
        row_sum = np.zeros(problem.n_features)
        for rows in row_chunks(*self._rows.shape):
            self._rows[rows] = values = problem.features(rows)
            row_sum += problem.weights[rows].astype(self.dtype) @ values
        self._centre = row_sum / self._total_weight
        self._rows -= self._centre.astype(self.dtype)
        self._rows *= self.root_weights[:, None].astype(self.dtype)

        gram = np.zeros((len(problem), len(problem)))
        _add_gram(gram, self._rows, threads)
        # Centring leaves u an eigenvalue of 0, whose rounding error a small penalty would magnify.
        # Lifting that eigenvalue changes no solution, because the targets are centred too.
        self._lift = float(np.trace(gram)) / len(gram)
        leverage = self.intercept_leverage
        for rows in row_chunks(*gram.shape):
            gram[rows] += np.outer(self._lift * leverage[rows], leverage)
        self._right_side = self.weighted_targets(np.arange(len(problem)))
        self._factorise(gram, penalties)

    def in_basis(self, rows: np.ndarray) -> np.ndarray:
        return self._inverse.rows_of_basis(rows)

    def residual_scales(self, penalty: float) -> np.ndarray:
        return penalty * self._inverse.scales(penalty)

    def intercept_scale(self, penalty: float) -> float:
        return penalty / (self._lift + penalty)

    def _coefficients(self, solution: np.ndarray) -> np.ndarray:
        return (self._rows.T @ solution.astype(self.dtype)).astype(float)


def _add_gram(gram: np.ndarray, vectors: np.ndarray, threads: int) -> None:
    """Add `vectors @ vectors.T` to the lower triangle of `gram`.

    The tiles are the same for any number of threads, and so is the rounding.
    """

    def add_tile(corner: tuple[int, ...]) -> None:
        columns, rows = (slice(start, start + _TILE) for start in corner)
        gram[rows, columns] += vectors[rows] @ vectors[columns].T

    corners = list(combinations_with_replacement(range(0, len(vectors), _TILE), 2))
    for _ in threaded_map(add_tile, corners, threads):
        pass
