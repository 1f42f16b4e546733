"""Dense SIFT at one scale."""

from functools import cache
from numbers import Integral

import numpy as np

from wordwood.errors import InputError
from wordwood.features.sift import _sift
from wordwood.native import simd

LENGTH = 128
MAX_SPACING = 4096  # of `step` and `bin_size`


def dense_sift(
    image: np.ndarray, step: int = 4, bin_size: int = 4
) -> tuple[np.ndarray, np.ndarray]:
    """`(centres, descriptors)` of a grey image: n×2 (x, y) and n×128 uint8, row by row.

    These are the descriptors of VLFeat's `vl_dsift` in its fast mode: one scale, no smoothing and
    no contrast cut. An image under 3 × bin_size + 1 pixels either way has none.
    """
    for name, value in (("step", step), ("bin_size", bin_size)):
        if not isinstance(value, Integral) or not 1 <= int(value) <= MAX_SPACING:
            raise InputError(f"{name}: {value!r} is not a whole number from 1 to {MAX_SPACING}")
    if getattr(image, "palette", None):
        image = image.convert("L")  # type: ignore[attr-defined]
    image = np.asarray(image)
    if image.ndim != 2 or image.dtype.kind not in "buif":
        raise InputError(
            f"dense_sift takes a grey image, a 2-D array of numbers, not {image.dtype} of shape "
            f"{image.shape}; read_image gives one"
        )
    if image.dtype.kind == "f" and not np.isfinite(image).all():
        raise InputError("dense_sift: the image holds NaN or infinity; replace those pixels")
    grid = centres(image.shape, int(step), int(bin_size))
    descriptors = np.empty((len(grid), LENGTH), np.uint8)
    describe(image, int(step), int(bin_size), descriptors)
    return grid, descriptors


def grid_shape(shape: tuple[int, ...], step: int, bin_size: int) -> tuple[int, int]:
    rows, columns = (max(0, (side - 1 - 3 * bin_size) // step + 1) for side in shape[:2])
    return rows, columns


def centres(shape: tuple[int, ...], step: int, bin_size: int) -> np.ndarray:
    rows, columns = grid_shape(shape, step, bin_size)
    grid = np.empty((rows, columns, 2), np.float32)
    grid[..., 0] = 1.5 * bin_size + step * np.arange(columns)
    grid[..., 1] = 1.5 * bin_size + step * np.arange(rows)[:, None]
    return grid.reshape(-1, 2)


def describe(
    image: np.ndarray,
    step: int,
    bin_size: int,
    out: np.ndarray,
    min_contrast: float = 0,
    root: bool = False,
) -> np.ndarray:
    """Fill `out` from its start with the descriptors that have contrast; give their grid indices.

    Contrast is VLFeat's: a descriptor's sum before normalisation, per pixel of its frame.
    """
    rows, columns = grid_shape(image.shape, step, bin_size)
    places = np.empty(rows * columns, np.int32)
    if len(out) < len(places) or out.shape[1] != LENGTH:
        raise ValueError(f"{len(places)} descriptors do not fit an array of shape {out.shape}")
    if not len(places):
        return places
    pixels = np.ascontiguousarray(image, np.float32)
    mass = min_contrast * (3 * bin_size + 1) ** 2
    window = _window(bin_size)
    return places[
        : _sift.sift(pixels, step, bin_size, window, mass, root, out, places, simd.chosen())
    ]


@cache
def _window(bin_size: int) -> np.ndarray:
    """The mean, over each bin, of a Gaussian with σ = 2 bins."""
    offsets = np.arange(1 - bin_size, bin_size) / bin_size - (np.arange(4)[:, None] - 1.5)
    return np.exp(-0.5 * (offsets / 2) ** 2).mean(axis=1).astype(np.float32)
