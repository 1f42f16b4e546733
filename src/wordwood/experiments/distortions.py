"""Rotation, scaling and occlusion of an image within its own frame."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np


def rotated(image: np.ndarray, degrees: float) -> np.ndarray:
    """Turned anticlockwise about its centre."""
    return _placed(image, image, degrees, 1)


def scaled(image: np.ndarray, factor: float) -> np.ndarray:
    """Its content enlarged or shrunk about its centre."""
    if factor >= 1:
        return _placed(image, image, 0, factor)
    size = [max(1, round(side * factor)) for side in image.shape[1::-1]]
    # Averaged first, since a warp only samples and would alias.
    return _placed(cv2.resize(image, size, interpolation=cv2.INTER_AREA), image, 0, 1)


def occluded(image: np.ndarray, share: float) -> np.ndarray:
    """With this share of its width, on the right, painted black."""
    hidden = image.copy()
    hidden[:, round(image.shape[1] * (1 - share)) :] = 0
    return hidden


@dataclass(frozen=True)
class Distortion:
    apply: Callable[[np.ndarray, float], np.ndarray]
    neutral: float  # the amount that changes nothing
    axis: str


DISTORTIONS = {
    "rotation": Distortion(rotated, 0, "rotation (degrees)"),
    "scale": Distortion(scaled, 1, "scale factor"),
    "occlusion": Distortion(occluded, 0, "share of the width hidden"),
}


class Distorted(Sequence[np.ndarray]):
    def __init__(self, images: Sequence[np.ndarray], kind: str, amount: float) -> None:
        self.images, self.kind, self.amount = images, kind, amount

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return Distorted(self.images[index], self.kind, self.amount)
        return DISTORTIONS[self.kind].apply(self.images[index], self.amount)


def _placed(content: np.ndarray, frame: np.ndarray, degrees: float, factor: float) -> np.ndarray:
    """`content` in the middle of `frame`. Gaps take the median colour of the frame's edge."""
    centre, middle = ((np.array(image.shape[1::-1]) - 1) / 2 for image in (content, frame))
    warp = cv2.getRotationMatrix2D(centre.tolist(), degrees, factor)
    warp[:, 2] += np.round(middle - centre)  # whole pixels: half of one would blur
    edge = np.concatenate([frame[0], frame[-1], frame[:, 0], frame[:, -1]])
    fill = np.atleast_1d(np.median(edge, axis=0)).tolist()
    return cv2.warpAffine(content, warp, frame.shape[1::-1], borderValue=fill)
