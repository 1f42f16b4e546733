"""A saved model, applied to new images or vectors exactly as the workflow applies it."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wordwood.encoding.encoder import load_encoder
from wordwood.encoding.normalise import NORMS, normalise
from wordwood.errors import InputError
from wordwood.models.saved import MODEL, SavedModel
from wordwood.store import StrPath

CHUNK_VALUES = 1 << 24
CHUNK_IMAGES = 4096


class Predictor:
    def __init__(self, path: StrPath) -> None:
        self.path, self.saved = Path(path), SavedModel.load(path)
        self.model, self.classes = self.saved.model, self.saved.classes
        try:
            self.encoder = None if self.saved.encoder is None else load_encoder(self.saved.encoder)
        except InputError as fault:
            raise InputError(f"{path}: {fault}") from fault
        with MODEL.open(path):  # which reports these faults as damage to the file
            if self.saved.norm not in NORMS:
                raise ValueError(f"unknown norm {self.saved.norm!r}")
            if not all(isinstance(name, str) for name in self.classes):
                raise ValueError("its class names are not text")
            if self.encoder and self.encoder.n_features != self.model.n_features:
                raise ValueError("its encoder and its model disagree in their number of features")
            self.layout: dict[str, Any] = dict(self.saved.about.get("layout", {}))
        self.takes_images = self.encoder is not None or not self.model.n_features
        # How to read its images: the arguments of `read_pixels`.
        self.reading = self.saved.reading
        self.colour: bool = getattr(self.encoder or self.model, "colour", False)
        self.max_side: int | None = getattr(self.encoder or self.model, "max_side", None)

    def batches(self, count: int) -> Iterator[slice]:
        """Ranges of images whose rows and scores fit in bounded memory."""
        step = CHUNK_VALUES // max(self.model.n_features, self.model.n_outputs)
        step = max(1, min(step, CHUNK_IMAGES))
        return (slice(start, start + step) for start in range(0, count, step))

    def encode(self, images: Sequence[np.ndarray], threads: int) -> Any:
        """What `scores` takes: raw rows or, for a model of pixels, the images themselves."""
        return self.encoder.encode(images, threads) if self.encoder else images

    def scores(self, data: Any, threads: int) -> np.ndarray:
        if self.model.n_features:
            data = normalise(data, self.saved.norm)
        return self.model.scores(data, threads)
