"""Images as estimators are given them: paths or arrays, in any kind of list."""

import os
from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np

from wordwood.datasets.decoding import read_image
from wordwood.datasets.image_arrays import checked_image
from wordwood.errors import InputError


def listed(images: Any) -> list[Any]:
    if isinstance(images, str | os.PathLike):
        raise InputError(f"give a list of images, not the one path {images}")
    if getattr(images, "ndim", 1) == 2 and images.shape[1] == 1:  # a table's column
        images = np.asarray(images)[:, 0]
    return list(images)


class Pictures(Sequence[np.ndarray]):
    """Paths and arrays alike as `read_image` gives them, decoded when they are asked for."""

    def __init__(self, sources: Any, colour: bool, max_side: int | None) -> None:
        self.sources, self.colour, self.max_side = listed(sources), colour, max_side

    def __len__(self) -> int:
        return len(self.sources)

    def __getitem__(self, index: Any) -> Any:
        source = self.sources[index]
        if isinstance(source, str | os.PathLike):
            return read_image(source, self.colour, self.max_side)
        image = checked_image(source, f"image {index}")
        if (image.ndim == 3) == self.colour:
            return image
        return cv2.cvtColor(image, cv2.COLOR_GRAY2RGB if self.colour else cv2.COLOR_RGB2GRAY)
