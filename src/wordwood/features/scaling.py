"""Bringing images to size."""

import cv2
import numpy as np


def fitted(shape: tuple[int, ...], max_side: int, shrink: float = 1) -> tuple[int, int]:
    """Height and width within `max_side`, never enlarged, and then divided by `shrink`."""
    factor = min(1, max_side / max(*shape[:2], 1)) / shrink
    return max(1, round(shape[0] * factor)), max(1, round(shape[1] * factor))


def resized(image: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    if image.shape[:2] == shape:
        return image
    return cv2.resize(image, shape[::-1], interpolation=cv2.INTER_AREA)
