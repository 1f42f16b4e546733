"""A network's graph, together with the preprocessing of its images."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from PIL import Image

from wordwood.errors import InputError
from wordwood.features.networks.runtime import ImageSession, check_self_contained
from wordwood.features.networks.scaler import Scaler

MAX_SIDE = 4096
REDUCING_GAP = 3  # Pillow first averages blocks, and leaves this many for each new pixel.


@dataclass(eq=False)
class Backbone:
    """All that it takes to turn an image into a network's output.

    Attributes
    ----------
    graph
        A serialised ONNX model that holds all its weights.
    shape
        The height and width to which every image is scaled.
    colours
        4 × channels; the factors of red, green and blue, and then an offset. A graph that takes
        bytes scales them itself, and these are not applied to its input.
    precision
        `float32`, or `int8` once the graph is quantised.
    scaler
        What scales the images. A backbone that was stored without one keeps using Pillow.
    """

    graph: bytes
    shape: tuple[int, int]
    colours: np.ndarray
    precision: str = "float32"
    scaler: Scaler | None = field(default_factory=Scaler.new)

    def __post_init__(self) -> None:
        height, width = self.shape
        if not (1 <= height <= MAX_SIDE and 1 <= width <= MAX_SIDE):
            raise InputError(
                f"the network takes pictures of {width} × {height}, and each side has to be "
                f"between 1 and {MAX_SIDE}"
            )
        if self.colours.shape not in ((4, 1), (4, 3)):
            raise ValueError(f"the network's colour scaling has the shape {self.colours.shape}")
        self.colours = self.colours.astype(np.float32)
        check_self_contained(self.graph)

    @cached_property
    def session(self) -> ImageSession:
        return ImageSession(self.graph, is_checked=True)

    def output(self, image: np.ndarray) -> np.ndarray:
        """Return the network's output for an RGB image of any size, without the batch axis."""
        return self.session.run(self.pixels(image))[0]

    def outputs(self, images: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
        """Yield the `output` for each image. This is faster if the graph takes batches."""
        pictures = map(self.pixels, images)
        while batch := list(islice(pictures, self.session.batch_size)):
            yield from self.session.run(*batch)[: len(batch)]

    def pixels(self, image: np.ndarray) -> np.ndarray:
        """Scale an RGB image to the height × width × channels values that the graph takes."""
        scaled = self.scaler(image, self.shape) if self.scaler else self._scaled_by_pillow(image)
        if self.session.input.dtype != np.uint8:
            values = scaled.astype(self.sum_type) @ self.colours[:3] + self.colours[3]
            return values.astype(np.float32, copy=False)
        # A graph that takes bytes scales them itself.
        if self.colours.shape[1] == 1:
            scaled = np.asarray(Image.fromarray(scaled).convert("L"))
        return np.atleast_3d(scaled)

    @property
    def sum_type(self) -> type:
        """The type in which colours are mixed and outputs are pooled.

        In double precision the order of a sum does not show, and an export gets the same bits.
        """
        return np.float64 if self.scaler else np.float32

    def _scaled_by_pillow(self, image: np.ndarray) -> np.ndarray:
        height, width = self.shape
        bicubic = Image.Resampling.BICUBIC
        picture = Image.fromarray(image).resize((width, height), bicubic, reducing_gap=REDUCING_GAP)
        return np.asarray(picture)

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the session, which cannot be pickled or copied."""
        return {key: value for key, value in vars(self).items() if key != "session"}
