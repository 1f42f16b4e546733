"""Dense SIFT at several scales, in grey or in colour."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np

from wordwood.features.scaling import fitted, resized
from wordwood.features.sift import dense as sift

# Rows: intensity, red against green, yellow against blue. Each has the range of one channel.
OPPONENTS = np.array([[1 / 3, 1 / 3, 1 / 3], [0.5, -0.5, 0], [0.25, 0.25, -0.5]], np.float32)
# SIFT is blind to a patch's own colour. Its two chroma means are appended, doubled and repeated
# so as to weigh about as much as one channel's descriptor.
TINT_COPIES = 8


class Patches(NamedTuple):
    descriptors: np.ndarray  # n × length, uint8
    frames: np.ndarray  # n × 4, float32: centre x, y, width, height, as shares of the image


@dataclass(frozen=True)
class Extractor:
    """Its fields are the keys of the same names in the `features` section."""

    max_side: int
    step: int
    bin_size: int
    scales: int
    min_contrast: float
    colour: bool
    root_sift: bool

    def __post_init__(self) -> None:
        limits = {"max_side": 8192, "step": 256, "bin_size": 256, "scales": 16}
        for key, limit in limits.items():
            if not isinstance(value := getattr(self, key), int) or not 1 <= value <= limit:
                raise ValueError(f"{key} is {value!r}")
        if not 0 <= self.min_contrast <= 1:
            raise ValueError(f"min_contrast is {self.min_contrast!r}")

    @property
    def length(self) -> int:
        return 3 * sift.LENGTH + 2 * TINT_COPIES if self.colour else sift.LENGTH

    @property
    def most_patches(self) -> int:
        """The count for the largest image that is not shrunk."""
        shapes = self._shapes((self.max_side, self.max_side))
        return sum(int(np.prod(sift.grid_shape(s, self.step, self.bin_size))) for s in shapes)

    def __call__(self, image: np.ndarray) -> Patches:
        """The patches of a uint8 image, largest scale first. Flat grey ones are left out."""
        shapes = self._shapes(image.shape)
        grids = [_frames(shape, self.step, self.bin_size) for shape in shapes]
        descriptors = np.empty((sum(map(len, grids)), self.length), np.uint8)
        frames, count = np.empty((len(descriptors), 4), np.float32), 0
        for scale, (shape, grid) in enumerate(zip(shapes, grids, strict=True)):
            if not len(grid):
                break
            if scale == 0:
                image = resized(image, shape).astype(np.float32)
            smooth = cv2.GaussianBlur(resized(image, shape), (0, 0), self.bin_size / 6)
            describe = self._describe_colour if self.colour else self._describe
            places = describe(smooth, descriptors[count:])
            grid.take(places, axis=0, out=frames[count : count + len(places)], mode="clip")
            count += len(places)
        return Patches(descriptors[:count], frames[:count])

    def _shapes(self, shape: tuple[int, ...]) -> list[tuple[int, int]]:
        side = self.max_side
        if min(fitted(shape, side)) <= 3 * self.bin_size < min(shape[:2]):
            # A strip would shrink to nothing. It stays two descriptors wide, and is squeezed
            # lengthwise if it would then have more of them than a square.
            short = min(*shape[:2], 6 * self.bin_size + 1)
            across = sift.grid_shape((short, short), self.step, self.bin_size)[0]
            most = sift.grid_shape((side, side), self.step, self.bin_size)[0] ** 2 // across
            side = min(max(shape[:2]) * short // min(shape[:2]), max(side, most * self.step // 2))
            shape = (short, side) if shape[0] < shape[1] else (side, short)
        return [fitted(shape, side, 2 ** (scale / 2)) for scale in range(self.scales)]

    def _describe(self, channel: np.ndarray, out: np.ndarray) -> np.ndarray:
        contrast = 255 * self.min_contrast
        return sift.describe(channel, self.step, self.bin_size, out, contrast, self.root_sift)

    def _describe_colour(self, image: np.ndarray, out: np.ndarray) -> np.ndarray:
        """A flat channel leaves zeros. No patch is dropped, since a flat one still has a colour."""
        x, y = sift.centres(image.shape, self.step, self.bin_size).astype(int).T
        channels = cv2.split(cv2.transform(image, OPPONENTS))
        out, found = out[: len(x)], np.empty((len(x), sift.LENGTH), np.uint8)
        out[:] = 0
        for index, channel in enumerate(channels):
            places = self._describe(channel, found)
            out[places, index * sift.LENGTH : (index + 1) * sift.LENGTH] = found[: len(places)]
        side = 3 * self.bin_size | 1
        tints = np.stack([cv2.blur(chroma, (side, side))[y, x] for chroma in channels[1:]], axis=1)
        out[:, 3 * sift.LENGTH :] = np.clip(2 * tints + 128.25, 0, 255).repeat(TINT_COPIES, axis=1)
        return np.arange(len(x))


@lru_cache(maxsize=64)
def _frames(shape: tuple[int, int], step: int, bin_size: int) -> np.ndarray:
    (height, width), (rows, columns) = shape, sift.grid_shape(shape, step, bin_size)
    along = 1.5 * bin_size + 0.5 + step * np.arange(max(rows, columns))
    first_row = np.empty((columns, 4), np.float32)
    first_row[:] = 0, 0, 4 * bin_size / width, 4 * bin_size / height
    first_row[:, 0] = along[:columns] / width
    frames = np.repeat(first_row[None], rows, axis=0)
    frames[:, :, 1] = (along[:rows, None] / height).astype(np.float32)
    return frames.reshape(-1, 4)
