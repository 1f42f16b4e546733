"""Square windows of images, read where they lie. No windows × pixels matrix is ever built."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wordwood.features.scaling import fitted, resized
from wordwood.seeds import generator
from wordwood.trees.source import Source


def prepared(image: np.ndarray, size: int, max_side: int) -> np.ndarray:
    """Shrunk to `max_side`, and if then smaller than a window, extended by its edge pixels."""
    image = resized(image, fitted(image.shape, max_side))
    short = [max(0, size - side) for side in image.shape[:2]]
    if not any(short):
        return image
    margins = [(gap // 2, gap - gap // 2) for gap in short] + [(0, 0)] * (image.ndim - 2)
    return np.pad(image, margins, "edge")


@dataclass(frozen=True, eq=False)
class Windows:
    images: Sequence[np.ndarray]  # prepared
    corners: Sequence[np.ndarray]  # for each image, its windows' tops and lefts: 2 × n
    size: int

    @classmethod
    def random(
        cls, images: Sequence[np.ndarray], names: Sequence[str], size: int, count: int, seed: int
    ) -> "Windows":
        """`count` windows, spread evenly over the images. Each image gets at least one."""
        each, spare = divmod(max(count, len(images)), len(images))
        counts = each + (generator(seed, "spare windows").permutation(len(images)) < spare)
        corners = [
            generator(seed, "windows", name)
            .integers(np.subtract(image.shape[:2], size - 1), size=(n, 2))
            .T
            for image, name, n in zip(images, names, counts, strict=True)
        ]
        return cls(images, corners, size)

    @classmethod
    def every(cls, images: Sequence[np.ndarray], size: int, stride: int) -> "Windows":
        grids = {
            shape: np.mgrid[: shape[0] - size + 1 : stride, : shape[1] - size + 1 : stride].reshape(
                2, -1
            )
            for shape in {image.shape for image in images}
        }
        return cls(images, [grids[image.shape] for image in images], size)

    @cached_property
    def counts(self) -> np.ndarray:
        return np.array([corners.shape[1] for corners in self.corners])

    def source(self) -> Source:
        """The images stacked on one canvas, so that all windows have one row pitch."""
        tops = np.cumsum([0] + [len(image) for image in self.images])
        width = max(image.shape[1] for image in self.images)
        canvas = np.zeros((tops[-1], width, *self.images[0].shape[2:]), np.uint8)
        for top, image in zip(tops, self.images, strict=False):
            canvas[top : top + len(image), : image.shape[1]] = image
        top, left = np.hstack(self.corners)
        return Source.windows(canvas, top + tops[:-1].repeat(self.counts), left, self.size)
