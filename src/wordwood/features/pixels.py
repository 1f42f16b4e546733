"""The image itself, brought to one size."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from wordwood.features.encoder import Encoder
from wordwood.features.scaling import fitted, resized
from wordwood.store import State

MEASURED = 15


class Pixels(Encoder):
    encoding = "pixels"
    batch = 256

    def __init__(self, height: int, width: int, colour: bool) -> None:
        if not all(isinstance(side, int) and 1 <= side <= 8192 for side in (height, width)):
            raise ValueError(f"the size is {width!r} × {height!r}")
        self.shape, self.colour, self.max_side = (height, width), bool(colour), max(height, width)
        self.n_features, self.dtype = height * width * (3 if colour else 1), np.dtype(np.uint8)

    @classmethod
    def for_images(cls, settings: Mapping[str, Any], images: Sequence[np.ndarray]) -> Self:
        """At the median size of some of the training images."""
        spread = np.unique(np.linspace(0, len(images) - 1, MEASURED).astype(int))
        shapes = [fitted(images[index].shape, settings["max_side"]) for index in spread]
        height, width = np.sort(shapes, axis=0)[len(shapes) // 2].tolist()
        return cls(height, width, settings["colour"])

    def row(self, image: np.ndarray) -> np.ndarray:
        return resized(image, self.shape).ravel()

    def settings(self) -> dict[str, Any]:
        return {"max_side": self.max_side, "colour": self.colour}

    def state(self) -> State:
        height, width = self.shape
        return {"encoding": self.encoding, "height": height, "width": width, "colour": self.colour}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(state["height"], state["width"], state["colour"])
