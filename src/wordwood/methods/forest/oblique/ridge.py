"""Ridge regression onto class codes, in time linear in the rows, with leave-one-out fits.

With more features than rows, a regression fits its own rows almost perfectly, and trees grown on
those fits would learn nothing about its mistakes. A row's leave-one-out fit is what the row would
get as a test row, and for ridge it has a closed form: with residual r and leverage h, it lies
r·h / (1 − h) further from the target.
"""

from collections.abc import Callable, Iterator

import numpy as np

from wordwood.progress import track

Read = Callable[[np.ndarray], np.ndarray]  # float rows, by index
MOST_SOLVED = 4096  # the side of the largest system of equations
BLOCK_VALUES = 1 << 28
CHUNK_VALUES = 1 << 22


def chunks(n_rows: int, n_features: int) -> list[np.ndarray]:
    step = max(64, CHUNK_VALUES // n_features)
    return np.split(np.arange(n_rows), range(step, n_rows, step))


def block_rows(n_features: int) -> int:
    return min(MOST_SOLVED, max(256, BLOCK_VALUES // n_features))


def ridge(
    read: Read, centre: np.ndarray, labels: np.ndarray, codes: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """Weights (features × code length), and what takes each row's fit to its leave-one-out fit."""
    solve = _by_features if len(centre) <= min(len(labels), MOST_SOLVED) else _by_rows
    return solve(read, centre, labels, codes, penalty)


def _by_features(
    read: Read, centre: np.ndarray, labels: np.ndarray, codes: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    def centred() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        for rows in track(chunks(len(labels), len(centre)), "ridge"):
            yield rows, read(rows).astype(float) - centre

    codes = codes - np.bincount(labels, minlength=len(codes)) @ codes / len(labels)
    scatter, moments = penalty * np.eye(len(centre)), np.zeros((len(centre), codes.shape[1]))
    for rows, values in centred():
        scatter += values.T @ values
        moments += values.T @ codes[labels[rows]]
    inverse = np.linalg.inv(scatter)
    weights, shifts = inverse @ moments, np.zeros((len(labels), codes.shape[1]), np.float32)
    if len(labels) < 50 * len(centre):  # beyond that, no row's own part in its fit matters
        for rows, values in centred():
            leverage = np.einsum("ij,ij->i", values @ inverse, values) + 1 / len(labels)
            shifts[rows] = _shifts(codes[labels[rows]] - values @ weights, leverage)
    return weights, shifts


def _by_rows(
    read: Read, centre: np.ndarray, labels: np.ndarray, codes: np.ndarray, penalty: float
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the dual solutions for blocks of rows, each with its share of every class."""
    n_blocks, order = -(-len(labels) // block_rows(len(centre))), np.argsort(labels, kind="stable")
    weights = np.zeros((len(centre), codes.shape[1]), np.float32)
    shifts = np.empty((len(labels), codes.shape[1]), np.float32)
    for block in track(range(n_blocks), "ridge"):
        rows = order[block::n_blocks]
        values = np.empty((len(rows), len(centre)), np.float32)
        for part in chunks(*values.shape):
            values[part] = read(rows[part]) - centre
        values -= values.mean(axis=0, dtype=float).astype(np.float32)
        targets = codes[labels[rows]] - codes[labels[rows]].mean(axis=0)
        inverse = np.linalg.inv(values @ values.T + penalty * np.eye(len(rows)))
        dual = inverse @ targets
        weights += values.T @ (dual / n_blocks).astype(np.float32)
        leverage = 1 - penalty * np.diag(inverse) + 1 / len(rows)
        shifts[rows] = _shifts(penalty * dual, leverage) / n_blocks
    return weights, shifts


def _shifts(residuals: np.ndarray, leverage: np.ndarray) -> np.ndarray:
    return -residuals * (leverage / np.maximum(1 - leverage, 1e-6))[:, None]
