"""The one shape that every fitted model has."""

from typing import Any, ClassVar, Protocol, Self

import numpy as np

from wordwood import registry
from wordwood.store import State


class Model(Protocol):
    """A model may also have what only it can show:

    `trace(data, targets) -> State`: the state of Figures about the test set.
    `vote_map(image, class_index) -> np.ndarray`: how much each pixel spoke for the class.
    `scores_and_rows(images, threads)`: with the rows that it made of them, to tell unfamiliar ones.
    `classifier_costs(images)`: its operations and seconds for one, without making those rows.
    """

    type: ClassVar[str]

    @property
    def n_features(self) -> int:
        """The length of a row; 0 for a model that takes images."""

    @property
    def n_outputs(self) -> int:
        """The number of classes; 1 where the target is a number."""

    def scores(self, data: Any, threads: int = 1) -> np.ndarray:
        """n × n_outputs, higher is likelier, for normalised rows or a sequence of images.

        A row's scores depend neither on the other rows nor on `threads`.
        """

    def operations(self, data: Any) -> float:
        """Mean comparisons and multiply-adds spent on one of these samples."""

    def state(self) -> State:
        """All that `scores` needs, without links to other files."""

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Raises ValueError for an inconsistent state, before any kernel sees it."""


def restore(type_name: str, state: State) -> Model:
    if not (home := registry.model_types().get(type_name)):
        raise ValueError(f"unknown model type {type_name!r}, perhaps of a newer wordwood")
    return registry.member(*home).from_state(state)


def check_class_weights(weights: np.ndarray | None, n_classes: int) -> None:
    if weights is not None and (weights.shape != (n_classes,) or not (weights > 0).all()):
        raise ValueError("the class weights don't fit the classes")
