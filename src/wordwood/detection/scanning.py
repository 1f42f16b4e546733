"""Runs a cascade at every position and scale of an image."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from wordwood.detection._resample import resample
from wordwood.detection._scan import Kernel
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
        (x, y), corners = self.border, np.array([hits["x"], hits["y"]] * 2).T
        return (corners + np.array([-x, -y, window[0] - x, window[1] - y])) * (self.scale * 2)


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


class Scanner:
    def __init__(self, cascade: Cascade, threads: int = 1) -> None:
        self._kernel, self._threads = Kernel(chosen(), cascade), threads
        # Over all scans: the windows that entered each stage, then those that passed the last.
        self.alive = np.zeros(len(cascade) + 1, np.int64)

    def scan(self, pixels: np.ndarray, share: float = 1, salt: int = 0) -> np.ndarray:
        """The windows that pass, row by row: all, or a `share` of them that `salt` draws."""
        room, highest = max(1 << 12, pixels.size >> 5), int(share * (2**32 - 1))
        records = np.empty(room * HIT.itemsize, np.uint8)
        found = self._kernel.scan(self._threads, pixels, highest, salt, self.alive, records)
        if share * self.alive[-1] > MAX_HITS:
            raise InputError(
                f"the detector accepts over {MAX_HITS:,} windows of one image; "
                "train more stages, or raise min_size"
            )
        if found > room:
            records = np.empty(found * HIT.itemsize, np.uint8)
            self._kernel.scan(self._threads, pixels, highest, salt, self.alive.copy(), records)
        hits = records.view(HIT)[:found]
        return hits.take(np.lexsort((hits["x"], hits["y"]))) if found > 1 else hits
