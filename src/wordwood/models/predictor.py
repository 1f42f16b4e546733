"""The way from a model file and some images to scores, for jobs, commands and Python alike."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np

from wordwood.datasets.reading import Reading
from wordwood.errors import InputError, prefix_errors
from wordwood.features.encoder import Encoder, load_encoder
from wordwood.files import StrPath
from wordwood.models.loading import load_model
from wordwood.models.model import ImageModel
from wordwood.models.saved import MODEL, SavedModel
from wordwood.targets import normal_index, target_kind

# A batch holds at most this many features or scores, and at most this many samples.
CHUNK_VALUES = 1 << 24
CHUNK_IMAGES = 4096


class Predictor:
    """A model file, opened with its encoder. `ReviewingPredictor` also reviews the answers.

    Attributes
    ----------
    saved : SavedModel
        The contents of the file.
    target : TargetKind
        Whether it predicts classes or a number, and whether it has seen only good parts.
    normal : int or None
        The index of the class of good parts, if its dataset named one.
    takes_images : bool
        Whether new samples are images, for the model or for its encoder, rather than vectors.
    layout : dict
        The `Samples.layout` of its training samples, such as the names of a table's columns.
    reading : Reading
        How its training images were turned into 8-bit pixels. New images are read alike.
    """

    def __init__(self, path: StrPath) -> None:
        self.path = Path(path)
        self.saved = load_model(path)
        self.model = self.saved.model
        self.classes = self.saved.classes
        self.takes_images = self.saved.encoder is not None or self.model.takes_images
        with MODEL.open(path):  # It reports a fault below as damage to the file.
            self.layout: dict[str, Any] = dict(self.saved.about.get("layout", {}))
            self.reading = Reading.of(self.layout)
            self.normal = normal_index(self.classes, self.layout)
        self.target = target_kind(self.classes, self.layout)

    @classmethod
    def checked(cls, path: StrPath) -> Self:
        """Open a model and load its encoder, so that a damaged encoder is refused at once."""
        predictor = cls(path)
        if predictor.encoder and predictor.encoder.n_features != predictor.model.n_features:
            with MODEL.open(path):
                raise ValueError("its encoder and its model disagree in their number of features")
        return predictor

    @cached_property
    def encoder(self) -> Encoder | None:
        """The encoder, which is loaded on first use, as scoring stored features needs none."""
        if self.saved.encoder is None:
            return None
        with prefix_errors(self.path):
            return load_encoder(self.saved.encoder)

    @property
    def colour(self) -> bool:
        """Whether images are read in RGB rather than in grey."""
        return self._image_taker.colour

    @property
    def max_side(self) -> int | None:
        """The longest side, in pixels, at which images are read."""
        return self._image_taker.max_side

    @property
    def preview_side(self) -> int | None:
        """The size from which a study's jobs may use a large photo's preview in its place."""
        return self._image_taker.preview_side

    @property
    def _image_taker(self) -> Encoder | ImageModel:
        if self.encoder:
            return self.encoder
        if isinstance(self.model, ImageModel):
            return self.model
        raise InputError(f"{self.path}: learnt from vectors, so it takes no images")

    def batches(self, count: int) -> Iterator[slice]:
        """Cut `count` samples into ranges whose rows and scores fit in bounded memory."""
        step = CHUNK_VALUES // max(self.model.n_features, self.model.n_outputs)
        step = max(1, min(step, CHUNK_IMAGES))
        return (slice(start, start + step) for start in range(0, count, step))

    def encode(self, images: Sequence[np.ndarray], threads: int) -> Any:
        """Return what `scores` takes: raw rows or, without an encoder, the images themselves."""
        return self.encoder.encode(images, threads) if self.encoder else images

    def scores(self, data: Any, threads: int) -> np.ndarray:
        """Score raw rows, or whatever `encode` has returned."""
        return self.saved.scores(data, threads)

    def labels(self, scores: np.ndarray) -> np.ndarray:
        """Return the index of the class that each row of scores is answered with."""
        return scores.argmax(axis=1)

    def self_contained(self) -> SavedModel:
        """Return the model with its own encoder, and so with no link to a study's other results."""
        return replace(self.saved, encoder=self.encoder.state() if self.encoder else None)

    def export(self, target: StrPath) -> None:
        """Write the model as one file that works alone."""
        self.self_contained().save(target)
