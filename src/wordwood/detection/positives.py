"""Pictures of the object: cut to the window, split for validation, and jittered."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from wordwood.detection.haar import Size
from wordwood.store import Format, StrPath

POSITIVES = Format("detector positives")
# At `jitter` 1, the most that a copy is moved (pixels), zoomed (factor) and turned (degrees).
# The first two are the gaps of a scan at scale factor 1.25.
SHIFT, ZOOM, TURN = 0.5, 1.25**0.5, 10.0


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


@dataclass(frozen=True)
class Positives:
    crops: np.ndarray  # uint8, n × height × width, each with its surround
    held: np.ndarray  # bool: kept for validation
    window: Size

    def plain(self) -> np.ndarray:
        """The windows themselves."""
        edge = surround(self.window)
        return self.crops[:, edge:-edge, edge:-edge]

    def jittered(
        self, held: bool, count: int, jitter: float, mirror: bool, rng: np.random.Generator
    ) -> np.ndarray:
        """`count` windows from one side of the split, using all its crops about equally often."""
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
        return windows

    def save(self, path: StrPath) -> None:
        POSITIVES.write(path, vars(self) | {"window": np.array(self.window)})

    @classmethod
    def load(cls, path: StrPath) -> Self:
        state = POSITIVES.read(path)
        return cls(state["crops"], state["held"], tuple(state["window"].tolist()))
