"""Pictures of the object: cut to the window, split for validation, and jittered."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from wordwood.detection.haar import Size
from wordwood.detection.holdout import hold_out
from wordwood.errors import InputError
from wordwood.store import Format, StrPath

POSITIVES = Format("detector positives")
# At `jitter` 1, the most that a copy is moved (pixels), zoomed (factor) and turned (degrees).
# The first two are the gaps of a scan at scale factor 1.25.
SHIFT, ZOOM, TURN = 0.5, 1.25**0.5, 10.0
FEWEST = 6
MAX_BYTES = 500_000_000
MAX_STRETCH = 1.6  # between the shapes of the usual positive and the window


def surround(window: Size) -> int:
    """Pixels kept on each side of a positive, for jittered copies to reach into."""
    return max(window) // 6 + 2


def cut(photo: np.ndarray, box: np.ndarray, window: Size) -> np.ndarray:
    """What a window of the same centre and area as `box` sees, with its surround."""
    x1, y1, x2, y2 = box
    scale = np.sqrt((x2 - x1) * (y2 - y1) / (window[0] * window[1]))
    size = np.add(window, 2 * surround(window))
    corner = np.array([x1 + x2, y1 + y2]) / 2 - scale * size / 2
    # Warps skip pixels when they shrink, so the photo is averaged down first.
    low = np.clip(np.floor(corner).astype(int) - 2, 0, None)
    high = np.ceil(corner + scale * size).astype(int) + 2
    part = photo[low[1] : high[1], low[0] : high[0]]
    extent = np.array(part.shape[::-1])
    shrunk = np.maximum(1, np.round(extent / max(1, scale))).astype(int)
    part = cv2.resize(part, tuple(shrunk.tolist()), interpolation=cv2.INTER_AREA)
    step = scale * shrunk / extent
    origin = (corner - low) * shrunk / extent + step / 2 - 0.5
    return _warp(part, np.column_stack([np.diag(step), origin]), tuple(size.tolist()))


def _warp(image: np.ndarray, source: np.ndarray, size: Size) -> np.ndarray:
    """`source` maps each new pixel to its place in `image`."""
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, source, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _digest(pixels: np.ndarray) -> int:
    return int.from_bytes(hashlib.sha256(pixels.tobytes()).digest()[:8], "little")


@dataclass(frozen=True)
class Positives:
    crops: np.ndarray  # uint8, n × height × width, each with its surround
    held: np.ndarray  # bool: kept for validation
    window: Size

    @classmethod
    def collect(
        cls, objects: Iterable[tuple[np.ndarray, np.ndarray]], window: Size, seed: int
    ) -> Self:
        """From (picture, box) pairs. Repeats and mirror images stay on one side of the split."""
        crops, digests, shapes = [], [], []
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
            shapes.append((box[2] - box[0]) / (box[3] - box[1]))
        shape = float(np.median(shapes))
        if not 1 / MAX_STRETCH <= shape * window[1] / window[0] <= MAX_STRETCH:
            raise InputError(
                f"window: {window[0]} × {window[1]} does not suit the shape of the positives; "
                f"set `window: [{round(24 * shape**0.5)}, {round(24 / shape**0.5)}]`"
            )
        held = hold_out(np.array(digests, np.uint64), FEWEST, "positives", seed)
        return cls(np.stack(crops), held, window)

    def plain(self) -> np.ndarray:
        """The windows themselves."""
        edge = surround(self.window)
        return self.crops[:, edge:-edge, edge:-edge]

    def jittered(
        self, held: bool, count: int, jitter: float, mirror: bool, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """`count` windows, evenly from the crops of one side of the split, and each one's crop."""
        numbers = np.resize(rng.permutation(np.flatnonzero(self.held == held)), count)
        shift_x, shift_y, zoom, turn = jitter * rng.uniform(-1, 1, (4, count))
        cos, sin = (ZOOM**zoom * f(np.radians(TURN * turn)) for f in (np.cos, np.sin))
        flip = rng.choice([-1, 1] if mirror else [1], count)
        linear = np.stack([flip * cos, -sin, flip * sin, cos], axis=1).reshape(count, 2, 2)
        centre = (np.array(self.window) - 1) / 2
        origin = centre + surround(self.window) - (linear * centre).sum(axis=2)
        origin += SHIFT * np.column_stack([shift_x, shift_y])
        maps = np.concatenate([linear, origin[:, :, None]], axis=2)
        windows = np.empty((count, *self.window[::-1]), np.uint8)
        for index, number in enumerate(numbers):
            windows[index] = _warp(self.crops[number], maps[index], self.window)
        return windows, numbers

    def save(self, path: StrPath) -> None:
        POSITIVES.write(path, vars(self) | {"window": np.array(self.window)})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        state = POSITIVES.read(path)
        return cls(state["crops"], state["held"], tuple(state["window"].tolist()))
