"""A weighted vote of other models. Each votes for its top class, or shares its vote over a tie."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from wordwood.models.model import Model, restore
from wordwood.store import State


def ballots(scores: np.ndarray) -> np.ndarray:
    top = scores == scores.max(axis=1, keepdims=True)
    return top / top.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Vote:
    type: ClassVar[str] = "vote"
    members: list[Model]
    weights: np.ndarray

    @property
    def n_features(self) -> int:
        return self.members[0].n_features

    @property
    def n_outputs(self) -> int:
        return self.members[0].n_outputs

    def scores(self, data: np.ndarray, threads: int = 1) -> np.ndarray:
        scores = np.zeros((len(data), self.n_outputs))
        for member, weight in zip(self.members, self.weights / self.weights.sum(), strict=True):
            scores += weight * ballots(member.scores(data, threads))
        return scores

    def operations(self, data: np.ndarray) -> float:
        return sum(member.operations(data) for member in self.members)

    def state(self) -> State:
        members = ({"type": member.type, "model": member.state()} for member in self.members)
        return {"members": members, "weights": self.weights}

    @classmethod
    def from_state(cls, state: State) -> Self:
        members, weights = (
            [restore(m["type"], m["model"]) for m in state["members"]],
            state["weights"],
        )
        shapes = {(member.n_features, member.n_outputs) for member in members}
        if len(shapes) != 1 or not members[0].n_features or weights.shape != (len(members),):
            raise ValueError("the voters disagree in shape")
        if not (np.isfinite(weights).all() and weights.min() > 0):
            raise ValueError("a voter's weight is not a positive number")
        return cls(members, weights)
