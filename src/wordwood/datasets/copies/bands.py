"""Filters for stacks of thumbnails. They leave what a copy keeps: edges, but not light or tone."""

from functools import cache

import numpy as np

from wordwood.datasets.looks import SIDE

COARSE = SIDE // 2


def places(side: int) -> np.ndarray:
    """The centres of pixels, from −1 to 1."""
    return (2 * np.arange(side) + 1) / side - 1


def coarse_detail(thumbnails: np.ndarray) -> np.ndarray:
    """In bytes, since it is held for all pictures at once."""
    return np.rint(32 * _detail(thumbnails, COARSE, 0.8)).clip(-127, 127).astype(np.int8)


def fine_detail(thumbnails: np.ndarray) -> np.ndarray:
    return _detail(thumbnails, SIDE, 0.7)


def _blurred(pictures: np.ndarray, sigma: float, side: int) -> np.ndarray:
    """Square pictures, brought to `side` pixels and smoothed by `sigma` of those."""
    weights = _gaussian(pictures.shape[-1], side, sigma)
    return weights @ (pictures @ weights.T)


def _detail(thumbnails: np.ndarray, side: int, sigma: float) -> np.ndarray:
    """One band of detail, with its contrast evened out so that no single edge decides a match."""
    pictures = thumbnails.astype(np.float32, copy=False)
    band = _blurred(pictures, sigma, side) - _blurred(pictures, 3 * sigma, side)
    energy = _blurred(band * band, side / 16, side)
    # Flat parts stay faint, as all that they hold is noise.
    energy += 0.1 * energy.mean(axis=(1, 2), keepdims=True) + 0.01
    return band / np.sqrt(energy)


@cache
def _gaussian(given: int, side: int, sigma: float) -> np.ndarray:
    distances = (places(side)[:, None] - places(given)) * side / 2 / sigma
    weights = np.exp(-(distances**2) / 2) * (abs(distances) < 4)  # denormal tails are slow
    return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)
