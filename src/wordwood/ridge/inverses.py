"""The inverse of a Gram matrix plus a penalty, kept as B diag(scales) Bᵀ.

For several penalties, B holds the eigenvectors and only the scales depend on the penalty. For a
single one, B is the inverse of a Cholesky factor, which is several times cheaper, and which threads
can share the work of. Only the lower triangle of a Gram matrix is read, and it is overwritten.
"""

from functools import cached_property, partial

import numpy as np
import scipy  # It loads `linalg` at the first use, so a planner that imports this never does.

from wordwood.threads import in_parts

# LAPACK works on one thread here, since its sums change with their number. It takes seconds on a
# larger matrix than this, which is therefore factorised in tiles, the same for any threads.
MOST_EQUATIONS_FOR_LAPACK = 4096
_TILE = 256


class EigenInverse:
    """The inverses of a Gram matrix plus any penalty."""

    def __init__(self, gram: np.ndarray) -> None:
        # LAPACK works in place on the transpose, in which the filled triangle is the upper one.
        eigenvalues, self._basis = scipy.linalg.eigh(
            gram.T, lower=False, overwrite_a=True, check_finite=False, driver="evd"
        )
        self._eigenvalues = eigenvalues.clip(0)

    def scales(self, penalty: float) -> np.ndarray:
        return 1 / (self._eigenvalues + penalty)

    def solve(self, penalty: float, right_side: np.ndarray) -> np.ndarray:
        return self._basis @ (self.scales(penalty)[:, None] * (self._basis.T @ right_side))

    def times_basis(self, rows: np.ndarray) -> np.ndarray:
        """Return `rows @ B`, in the precision of B."""
        return rows.astype(self._basis.dtype, copy=False) @ self._basis

    def rows_of_basis(self, numbers: np.ndarray) -> np.ndarray:
        return self._basis[numbers]


class CholeskyInverse:
    """The inverse of a Gram matrix plus one penalty, which is L Lᵀ. B is the inverse of Lᵀ."""

    def __init__(self, gram: np.ndarray, penalty: float, threads: int) -> None:
        """Raise a LinAlgError if the penalty is lost in the matrix's rounding errors."""
        size = len(gram)
        side = size if size <= MOST_EQUATIONS_FOR_LAPACK else _TILE
        self._tiles = [slice(start, min(start + side, size)) for start in range(0, size, side)]
        self._factor = gram
        self._tile_inverses: dict[int, np.ndarray] = {}  # by the tile's start
        gram[np.diag_indices_from(gram)] += penalty
        for tile in self._tiles:
            self._factorise_diagonal(tile)
            in_parts(partial(self._fill_under, tile), size - tile.stop, side, threads)

    def scales(self, penalty: float) -> np.ndarray:
        return np.ones(len(self._factor), self._factor.dtype)

    def solve(self, penalty: float, right_side: np.ndarray) -> np.ndarray:
        return scipy.linalg.cho_solve((self._factor.T, False), right_side, check_finite=False)

    def times_basis(self, rows: np.ndarray, first_tile: int = 0) -> np.ndarray:
        """Return `rows @ B`, in the precision of the less precise of the two.

        The columns of `rows` before the `first_tile` have to be 0.
        """
        is_single = np.float32 in (rows.dtype, self._factor.dtype)
        factor, inverses = self._in_single_precision if is_single else self._as_factorised
        product = np.zeros(rows.shape, factor.dtype)
        for tile in self._tiles[first_tile:]:
            remainder = rows[:, tile].astype(factor.dtype, copy=False)
            known = slice(self._tiles[first_tile].start, tile.start)
            if known.stop > known.start:
                remainder = remainder - product[:, known] @ factor[tile, known].T
            product[:, tile] = remainder @ inverses[tile.start]
        return product

    def rows_of_basis(self, numbers: np.ndarray) -> np.ndarray:
        if len(self._tiles) == 1:
            return self._inverse_of(self._tiles[0])[numbers]
        unit_rows = np.zeros((len(numbers), len(self._factor)), self._factor.dtype)
        unit_rows[np.arange(len(numbers)), numbers] = 1
        return self.times_basis(unit_rows, first_tile=numbers.min() // _TILE)

    def _factorise_diagonal(self, tile: slice) -> None:
        square = self._factor[tile, tile]
        if tile.start:
            earlier = self._factor[tile, : tile.start]
            square -= earlier @ earlier.T
        square[:] = scipy.linalg.cholesky(square.T, overwrite_a=True, check_finite=False).T
        if len(self._tiles) > 1:
            self._inverse_of(tile)  # computed once, before the threads need it

    def _fill_under(self, tile: slice, begin: int, end: int) -> None:
        """Compute the factor in a tile's columns, for these of the rows under the tile."""
        rows = self._factor[tile.stop + begin : tile.stop + end]
        remainder = rows[:, tile] - rows[:, : tile.start] @ self._factor[tile, : tile.start].T
        rows[:, tile] = remainder @ self._inverse_of(tile)

    def _inverse_of(self, tile: slice) -> np.ndarray:
        """Return the inverse of a square on the diagonal of Lᵀ."""
        if tile.start not in self._tile_inverses:
            square = self._factor[tile, tile].T
            invert = scipy.linalg.get_lapack_funcs("trtri", [square])
            self._tile_inverses[tile.start] = invert(square)[0]
        return self._tile_inverses[tile.start]

    @property
    def _as_factorised(self) -> tuple[np.ndarray, dict[int, np.ndarray]]:
        return self._factor, {tile.start: self._inverse_of(tile) for tile in self._tiles}

    @cached_property
    def _in_single_precision(self) -> tuple[np.ndarray, dict[int, np.ndarray]]:
        factor, inverses = self._as_factorised
        inverses = {start: each.astype(np.float32, copy=False) for start, each in inverses.items()}
        return factor.astype(np.float32, copy=False), inverses
