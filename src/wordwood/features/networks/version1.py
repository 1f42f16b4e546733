"""The networks of classifiers of format version 1, which name their network instead of holding it.

They see the centre of the picture, in float32, and give the class token or else the mean.
"""

import json
from functools import cached_property
from importlib import import_module
from typing import Any, Self

import numpy as np
from PIL import Image

from wordwood.errors import InputError
from wordwood.features.encoder import Encoder
from wordwood.features.networks.building import EXPORTING, build
from wordwood.features.networks.hub import Network, locate, preprocessing_of
from wordwood.features.pretrained import Pretrained
from wordwood.features.scaling import resized
from wordwood.store import State

MAX_ASPECT = 16  # the short side is scaled up before the crop, so a sliver would become huge
DINOV2 = {
    "image_processor_type": "BitImageProcessor",
    "size": {"shortest_edge": 256},
    "crop_size": {"height": 224, "width": 224},
    "resample": Image.Resampling.BICUBIC,
    "do_resize": True,
    "do_center_crop": True,
}


class NamedNetwork(Encoder):
    encoding = "pretrained"
    colour, max_side, dtype = True, 1024, np.dtype(np.float32)

    def __init__(self, model: str, revision: str, n_features: int) -> None:
        self.model, self.revision, self.n_features = model, revision, n_features

    @cached_property
    def _loaded(self) -> tuple[Pretrained, Any]:
        """With transformers' processor, unless it is DINOv2's."""
        folder = locate(self.model, self.revision)[0]
        given = json.loads(file.read_bytes()) if (file := preprocessing_of(folder)) else {}
        plain = all(given.get(key) == value for key, value in DINOV2.items())
        dinov2 = json.loads((folder / "config.json").read_bytes()).get("model_type") == "dinov2"
        size = 224 if plain or dinov2 else "auto"
        network = build(Network(self.model, self.revision, size, "float32", "both"))
        return network, None if plain else import_module(EXPORTING).processor_of(folder)

    def row(self, image: np.ndarray) -> np.ndarray:
        network, processor = self._loaded
        longest = MAX_ASPECT * min(image.shape[:2])
        shape = min(image.shape[0], longest), min(image.shape[1], longest)
        picture = Image.fromarray(resized(image, shape))
        if processor:
            pixels = processor(images=picture, return_tensors="np")["pixel_values"][0]
            row = network.embedded(pixels.transpose(1, 2, 0))
        else:
            width, height = (int(256 * side / min(shape)) for side in picture.size)
            left, top = (width - 224) // 2, (height - 224) // 2
            scaled = picture.resize((width, height), Image.Resampling.BICUBIC)
            row = network.row(np.asarray(scaled)[top : top + 224, left : left + 224])
        if len(row) not in (self.n_features, 2 * self.n_features):
            raise InputError(f"{self.model} gives {len(row)} values, not {self.n_features}")
        return row[: self.n_features]

    def settings(self) -> dict[str, Any]:
        return {"model": self.model, "revision": self.revision}

    def state(self) -> State:
        return {"encoding": self.encoding, "n_features": self.n_features} | self.settings()

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(str(state["model"]), str(state["revision"]), state["n_features"])
