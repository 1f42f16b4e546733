"""Cuts pictures of the object to the window's size, and makes jittered copies to train on."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from wordwood.detection.haar import Size
from wordwood.detection.holdout import hold_out
from wordwood.errors import InputError
from wordwood.files import StrPath
from wordwood.store import Format

POSITIVES = Format("detector positives")
# The most that a copy is changed when `jitter` is 1. The shift and the zoom are half the steps of a
# scan at scale factor 1.25, so the copies cover what such a scan meets.
MAX_SHIFT = 0.5  # pixels
MAX_ZOOM = 1.25**0.5
MAX_TURN = 10.0  # degrees
MIN_POSITIVES = 6
MAX_BYTES = 500_000_000
MAX_ASPECT_MISMATCH = 1.6  # the factor between the aspect ratios of the median box and the window


@dataclass(frozen=True)
class Positives:
    """Crops of the object at the window's size, split into a training and a validation set."""

    crops: np.ndarray  # uint8, n × height × width, with `padding` pixels around the window
    held: np.ndarray  # true for the crops that are held out for validation
    window: Size

    @classmethod
    def collect(
        cls, objects: Iterable[tuple[np.ndarray, np.ndarray]], window: Size, seed: int
    ) -> Self:
        """Cut a crop from each (picture, box) pair, and split the crops.

        Repeats of a crop and its mirror image stay on one side of the split.
        """
        crops = []
        digests = []
        aspect_ratios = []
        for picture, box in objects:
            crops.append(cut(picture, box, window))
            if len(crops) * crops[0].size > MAX_BYTES:
                raise InputError(
                    f"positives: at most {len(crops) - 1:,} of this size fit in memory; "
                    "give fewer, or a smaller window"
                )
            x1, y1, x2, y2 = np.rint(box).clip(0).astype(int)
            inside = picture[y1:y2, x1:x2]
            digests.append(min(_digest(inside), _digest(inside[:, ::-1])))
            aspect_ratios.append((box[2] - box[0]) / (box[3] - box[1]))
        _check_aspect_ratio(aspect_ratios, window)
        held = hold_out(np.array(digests, np.uint64), MIN_POSITIVES, "positives", seed)
        return cls(np.stack(crops), held, window)

    def unpadded(self) -> np.ndarray:
        """Return the crops at exactly the window's size."""
        margin = padding(self.window)
        return self.crops[:, margin:-margin, margin:-margin]

    def jittered(
        self, held: bool, count: int, jitter: float, mirror: bool, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """Make `count` slightly changed copies of the validation crops, or of the training crops.

        Every crop is copied about equally often. Return the copies, and the index of each one's
        crop.
        """
        crop_indices = np.resize(rng.permutation(np.flatnonzero(self.held == held)), count)
        transforms = self._random_transforms(count, jitter, mirror, rng)
        width, height = self.window
        copies = np.empty((count, height, width), np.uint8)
        for number, crop_index in enumerate(crop_indices):
            copies[number] = _warp(self.crops[crop_index], transforms[number], self.window)
        return copies, crop_indices

    def _random_transforms(
        self, count: int, jitter: float, mirror: bool, rng: np.random.Generator
    ) -> np.ndarray:
        """Draw affine maps, count × 2 × 3, that move, zoom, turn and flip about a crop's centre."""
        shift_x, shift_y, zoom, turn = jitter * rng.uniform(-1, 1, (4, count))
        scale = MAX_ZOOM**zoom
        angle = np.radians(MAX_TURN * turn)
        cos = scale * np.cos(angle)
        sin = scale * np.sin(angle)
        flip = rng.choice([-1, 1] if mirror else [1], count)
        linear = np.stack([flip * cos, -sin, flip * sin, cos], axis=1).reshape(count, 2, 2)
        centre = (np.array(self.window) - 1) / 2
        offset = centre + padding(self.window) - (linear * centre).sum(axis=2)
        offset += MAX_SHIFT * np.column_stack([shift_x, shift_y])
        return np.concatenate([linear, offset[:, :, None]], axis=2)

    def save(self, path: StrPath) -> None:
        state = {"crops": self.crops, "held": self.held, "window": np.array(self.window)}
        POSITIVES.write(path, state)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        state = POSITIVES.read(path)
        return cls(state["crops"], state["held"], tuple(state["window"].tolist()))


def padding(window: Size) -> int:
    """Return how many pixels a crop keeps around its window, for jittered copies to reach into."""
    return max(window) // 6 + 2


def cut(photo: np.ndarray, box: np.ndarray, window: Size) -> np.ndarray:
    """Return the padded crop of a window that has the same centre and area as `box`.

    The window keeps its own shape, so the object is never stretched.
    """
    x1, y1, x2, y2 = box
    scale = np.sqrt((x2 - x1) * (y2 - y1) / (window[0] * window[1]))
    crop_size = np.add(window, 2 * padding(window))
    top_left = np.array([x1 + x2, y1 + y2]) / 2 - scale * crop_size / 2

    # A warp skips pixels when it shrinks, so the region around the box is averaged down first.
    region_start = np.clip(np.floor(top_left).astype(int) - 2, 0, None)
    region_end = np.ceil(top_left + scale * crop_size).astype(int) + 2
    region = photo[region_start[1] : region_end[1], region_start[0] : region_end[0]]
    region_size = np.array(region.shape[::-1])
    shrunk_size = np.maximum(1, np.round(region_size / max(1, scale))).astype(int)
    shrunk = cv2.resize(region, tuple(shrunk_size.tolist()), interpolation=cv2.INTER_AREA)

    # The warp then corrects for the rounding of the region's position and size.
    step = scale * shrunk_size / region_size
    first_pixel = (top_left - region_start) * shrunk_size / region_size + step / 2 - 0.5
    transform = np.column_stack([np.diag(step), first_pixel])
    return _warp(shrunk, transform, tuple(crop_size.tolist()))


def _warp(image: np.ndarray, transform: np.ndarray, size: Size) -> np.ndarray:
    """Resample an image. The affine `transform` maps each new pixel to its place in `image`."""
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, transform, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _digest(pixels: np.ndarray) -> int:
    return int.from_bytes(hashlib.sha256(pixels.tobytes()).digest()[:8], "little")


def _check_aspect_ratio(aspect_ratios: Sequence[float], window: Size) -> None:
    """Raise an error that suggests a window, if this one is far from the shape of the boxes."""
    median = float(np.median(aspect_ratios))
    mismatch = median * window[1] / window[0]
    if not 1 / MAX_ASPECT_MISMATCH <= mismatch <= MAX_ASPECT_MISMATCH:
        raise InputError(
            f"window: {window[0]} × {window[1]} does not suit the shape of the positives; "
            f"set `window: [{round(24 * median**0.5)}, {round(24 / median**0.5)}]`"
        )
