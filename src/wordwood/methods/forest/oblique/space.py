"""The few dimensions in which all the hyperplanes of an oblique forest lie.

A hyperplane over 40,000 features is too large to keep at every node. The directions that tell
classes apart are few, so one linear map to them is learnt first and shared by all the nodes.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from wordwood.methods.forest.oblique import _oblique
from wordwood.methods.forest.oblique.ridge import Read, chunks, ridge
from wordwood.native import simd
from wordwood.store import Format, State

SPACE = Format("oblique space")
STEP, MOST = 32, 512  # of a point's width, as in oblique.h
NARROW = 64  # rows this short keep all their dimensions
RANGE = 32767
# Least and most, of the rows' mean squared distance from their centre. Between them it is twice
# the rows a feature, since a fit with about as many rows as features is the least stable.
PENALTY = 0.15, 1.5
LEAST_SIGNAL = 0.1  # with less, points go only half way to their leave-one-out fits
SHRINKAGE = 0.5  # of the mean variance within classes, added to each direction's


def width_for(n_features: int, n_classes: int) -> int:
    """A dimension a class up to 128 classes, and then 32 more for each doubling of them."""
    growing = 128 + STEP * math.log2(max(n_classes, 128) / 128)
    needed = n_features if n_features <= NARROW else min(n_features, n_classes, growing)
    return min(MOST, STEP * math.ceil(needed / STEP))


@dataclass(frozen=True, eq=False)
class Space:
    """point = round(((row − centre) × scale) @ axes)."""

    centre: np.ndarray  # float32, by feature
    scale: np.ndarray  # float32, by feature
    axes: np.ndarray  # int8, features × width

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in self.state().values())

    def products(self, rows: np.ndarray, threads: int = 1) -> np.ndarray:
        if rows.shape[1:] != self.centre.shape:
            raise ValueError(f"rows of shape {rows.shape} for {len(self.centre)} features")
        rows = np.ascontiguousarray(rows, np.float32)
        return _oblique.project(rows, self.centre, self.scale, self.axes, threads, simd.chosen())

    def points(self, rows: np.ndarray, threads: int = 1) -> np.ndarray:
        return _rounded(self.products(rows, threads))

    def state(self) -> State:
        return dict(vars(self))

    @classmethod
    def from_state(cls, state: State) -> Self:
        space = cls(**state)
        length, width = space.axes.shape
        if space.axes.dtype != np.int8 or not length or width not in range(STEP, MOST + 1, STEP):
            raise ValueError(f"the forest's axes are {space.axes.dtype} {space.axes.shape}")
        for array in (space.centre, space.scale):
            if (
                array.dtype != np.float32
                or array.shape != (length,)
                or not np.isfinite(array).all()
            ):
                raise ValueError("the forest's centre or scale does not fit its axes")
        return space


def learn_space(
    read: Read, labels: np.ndarray, n_features: int, threads: int = 1
) -> tuple[Space, np.ndarray]:
    """The space, and the training rows' points in it as if each had been left out."""
    labels = np.unique(labels, return_inverse=True)[1]
    counts, parts = np.bincount(labels), chunks(len(labels), n_features)
    width = width_for(n_features, len(counts))
    with threadpool_limits(1):  # BLAS's sums change with its threads
        sums, squares = np.zeros((len(counts), n_features)), np.zeros(n_features)
        origin = read(parts[0][:1])[0].astype(float)
        for rows in parts:
            values = read(rows) - origin
            _add_by_class(sums, labels[rows], values)
            squares += np.einsum("ij,ij->j", values, values)
        mean = sums.sum(axis=0) / len(labels)
        centre, variances = origin + mean, (squares / len(labels) - mean**2).clip(0)
        if n_features <= NARROW or not variances.any():
            deviations = np.sqrt(np.where(variances > 0, variances, np.inf))
            weights = np.eye(n_features, min(n_features, width)) / deviations[:, None]
            shifts = np.zeros((len(labels), weights.shape[1]), np.float32)
        else:
            codes = _codes(sums / counts[:, None] - mean, width)
            penalty = np.clip(2 * len(labels) / n_features, *PENALTY) * variances.sum()
            weights, shifts = ridge(read, centre, labels, codes, penalty)
            if _signal_left(sums - np.outer(counts, mean), weights, shifts, labels) < LEAST_SIGNAL:
                shifts /= 2
            shifts[counts[labels] == 1] = 0  # left out, a class's only row would say nothing of it

        fits, first = shifts, _quantised(centre, weights, width)
        for rows in parts:
            fits[rows] += first.products(read(rows), threads)[:, : fits.shape[1]]
        whitening = _whitening(fits, labels)
        blocks = chunks(*fits.shape)
        # Test rows may lie twice as far out as any training row before they are clipped.
        whitening *= RANGE / (2 * max(np.abs(fits[rows] @ whitening).max() for rows in blocks) or 1)
        points = np.zeros((len(labels), width), np.int16)
        for rows in blocks:
            points[rows, : fits.shape[1]] = _rounded(fits[rows] @ whitening)
        return _quantised(centre, weights @ whitening, width), points


def _signal_left(
    sums: np.ndarray, weights: np.ndarray, shifts: np.ndarray, labels: np.ndarray
) -> float:
    """The share of the classes' separation that survives leaving each row out.

    It can be negative though test rows are easy: the Fisher vectors of the few images that a
    mixture was fitted to add up to zero, so each points away from the rest of its class.
    """
    fitted = sums @ weights
    lost = np.zeros_like(fitted)
    for rows in chunks(*shifts.shape):
        _add_by_class(lost, labels[rows], shifts[rows])
    return float(1 + (fitted * lost).sum() / ((fitted * fitted).sum() or 1))


def _add_by_class(sums: np.ndarray, labels: np.ndarray, values: np.ndarray) -> None:
    order = np.argsort(labels, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(labels[order])) + 1):
        sums[labels[rows[0]]] += values[rows].sum(axis=0)


def _codes(means: np.ndarray, width: int) -> np.ndarray:
    """A unit vector a class; for too many classes, the leading directions among their means."""
    if len(means) <= width:
        return np.eye(len(means))
    if len(means) > means.shape[1]:
        return np.linalg.svd(means, full_matrices=False)[0][:, :width]
    return np.linalg.eigh(means @ means.T)[1][:, -width:]


def _whitening(fits: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Makes classes roughly round, so that a difference of means is a good normal."""
    counts = np.bincount(labels)
    means = np.zeros((len(counts), fits.shape[1]))
    blocks = chunks(*fits.shape)
    for rows in blocks:
        _add_by_class(means, labels[rows], fits[rows] / counts[labels[rows], None])
    within = sum(r.T @ r for r in (fits[rows] - means[labels[rows]] for rows in blocks))
    variances, vectors = np.linalg.eigh(within)
    return vectors / np.sqrt(variances.clip(0) + (SHRINKAGE * variances.mean() or 1)) @ vectors.T


def _quantised(centre: np.ndarray, weights: np.ndarray, width: int) -> Space:
    scale = np.abs(weights).max(axis=1) / 127
    axes = np.zeros((len(weights), width), np.int8)
    axes[:, : weights.shape[1]] = np.rint(weights / np.where(scale > 0, scale, 1)[:, None])
    return Space(centre.astype(np.float32), scale.astype(np.float32), axes)


def _rounded(products: np.ndarray) -> np.ndarray:
    return np.rint(np.nan_to_num(products).clip(-RANGE, RANGE)).astype(np.int16)
