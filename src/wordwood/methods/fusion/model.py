"""The weighted sum of several models' centred scores. Each has its own encoder."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from PIL import Image

from wordwood.features.encoder import Encoder, load_encoder
from wordwood.features.normalise import NORMS, normalise
from wordwood.methods.fusion.train import centred
from wordwood.models.familiarity import sketched
from wordwood.models.model import Model, restore
from wordwood.store import State
from wordwood.threads import in_order

_IMAGES_AT_ONCE = 16


@dataclass(frozen=True)
class Member:
    encoder: Encoder
    norm: str
    model: Model
    weight: float

    def rows(self, images: Sequence[np.ndarray]) -> np.ndarray:
        if not self.encoder.colour:
            images = [np.asarray(Image.fromarray(own).convert("L")) for own in images]
        return normalise(self.encoder.encode(images), self.norm)


@dataclass(frozen=True)
class Fusion:
    type: ClassVar[str] = "fusion"
    n_features: ClassVar[int] = 0
    members: list[Member]

    @property
    def n_outputs(self) -> int:
        return self.members[0].model.n_outputs

    @property
    def colour(self) -> bool:
        return any(own.encoder.colour for own in self.members)

    @property
    def max_side(self) -> int | None:
        return max(own.encoder.max_side or 1 << 30 for own in self.members)

    def scores(self, data: Sequence[np.ndarray], threads: int = 1) -> np.ndarray:
        return np.concatenate([scores for scores, _ in self._parts(data, threads)])

    def scores_and_rows(self, data: Sequence[np.ndarray], threads: int) -> tuple[np.ndarray, ...]:
        """The rows are its first member's, in short."""
        parts = ((scores, sketched(rows)) for scores, rows in self._parts(data, threads))
        return tuple(map(np.concatenate, zip(*parts, strict=True)))

    def _parts(self, data: Sequence[np.ndarray], threads: int) -> Iterator[tuple[np.ndarray, ...]]:
        def some(start: int) -> tuple[np.ndarray, ...]:
            images = [data[i] for i in range(start, min(start + _IMAGES_AT_ONCE, len(data)))]
            rows = [own.rows(images) for own in self.members]
            pairs = zip(self.members, rows, strict=True)
            scores = [own.weight * centred(own.model.scores(x)) for own, x in pairs]
            return np.mean(scores, axis=0), rows[0]

        return in_order(some, range(0, max(1, len(data)), _IMAGES_AT_ONCE), threads)

    def operations(self, data: Sequence[np.ndarray]) -> float:
        return self.classifier_costs(data)[0]

    def classifier_costs(self, data: Sequence[np.ndarray]) -> tuple[float, float]:
        pairs = [(own.model, own.rows(data)) for own in self.members]
        started = time.thread_time()
        for model, rows in pairs:
            model.scores(rows[:_IMAGES_AT_ONCE])
        seconds = (time.thread_time() - started) / min(len(data), _IMAGES_AT_ONCE)
        return sum(model.operations(rows) for model, rows in pairs), seconds

    def state(self) -> State:
        members = (
            vars(own)
            | {"encoder": own.encoder.state(), "type": own.model.type, "model": own.model.state()}
            for own in self.members
        )
        return {"members": members}

    @classmethod
    def from_state(cls, state: State) -> Self:
        members = [
            Member(
                load_encoder(m["encoder"]), m["norm"], restore(m["type"], m["model"]), m["weight"]
            )
            for m in state["members"]
        ]
        fitting = (m.encoder.n_features == m.model.n_features and m.norm in NORMS for m in members)
        if len({own.model.n_outputs for own in members}) != 1 or not all(fitting):
            raise ValueError("the fused models disagree in shape")
        return cls(members)
