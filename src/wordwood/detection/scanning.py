"""Runs a cascade at every position and scale of an image."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wordwood.detection import _scan
from wordwood.detection._resample import resample
from wordwood.detection.cascade import Cascade
from wordwood.detection.haar import Size
from wordwood.errors import InputError
from wordwood.native.simd import chosen

HIT = np.dtype([("x", np.int32), ("y", np.int32), ("margin", np.float32)])
MAX_HITS = 10_000_000  # in one image
OVERHANG = 1 / 8  # of a window, past the edge of the image


@dataclass(frozen=True)
class Level:
    """The image at one scale."""

    pixels: np.ndarray
    scale: tuple[float, float]  # image pixels to one of these, across and down
    border: Size  # repeated edge pixels on each side, so that windows can overhang

    def positions(self, window: Size) -> int:
        height, width = self.pixels.shape
        return (width - window[0] + 1) * (height - window[1] + 1)

    def boxes(self, hits: np.ndarray, window: Size) -> np.ndarray:
        """The hits as n × (x1, y1, x2, y2) in the image."""
        corner = np.column_stack([hits["x"], hits["y"]]) - self.border
        return np.hstack([corner * self.scale, (corner + window) * self.scale])


def pyramid(
    image: np.ndarray,
    window: Size,
    factor: float,
    first: float = 1,
    last: float = np.inf,
    threads: int = 1,
) -> Iterator[Level]:
    """`image` shrunk by `first`, `first` × `factor`, … while it holds a window, up to `last`."""
    height, width = image.shape
    x, y = border = int(OVERHANG * window[0]), int(OVERHANG * window[1])
    octave, scale, simd = np.ascontiguousarray(image), first, chosen()
    while scale <= last:
        size = round(width / scale), round(height / scale)
        if size[0] + 2 * x < window[0] or size[1] + 2 * y < window[1]:
            return
        # Interpolation alone would skip pixels where it shrinks by more than two.
        while octave.shape[1] > 2 * size[0] or octave.shape[0] > 2 * size[1]:
            half = (octave.shape[1] + 1) // 2, (octave.shape[0] + 1) // 2
            octave = resample(simd, threads, octave, half, (0, 0))
        pixels = resample(simd, threads, octave, size, border)
        yield Level(pixels, (width / size[0], height / size[1]), border)
        scale *= factor


def scan(
    cascade: Cascade,
    pixels: np.ndarray,
    threads: int = 1,
    share: float = 1,
    salt: int = 0,
    limit: int = MAX_HITS,
) -> tuple[np.ndarray, np.ndarray]:
    """The windows that pass, row by row; and how many entered each stage, then passed the last.

    With a `share` below 1, only a sample of the hits is returned, which `salt` decides.
    """
    room, highest = max(1 << 12, pixels.size >> 5), int(share * (2**32 - 1))
    while True:
        hits, alive = np.empty(room, HIT), np.zeros(len(cascade) + 1, np.int64)
        found = _scan.scan(chosen(), threads, cascade, pixels, highest, salt, alive, hits)
        if found > limit:
            raise InputError(
                f"the detector accepts over {MAX_HITS:,} windows of one image; "
                "train more stages, or raise min_size"
            )
        if found <= room:
            hits = hits[:found]
            return hits[np.lexsort((hits["x"], hits["y"]))], alive
        room = found
