"""The model file, which holds a fitted model with all that leads from an image to a label.

Every job that trains a model imports this module. So the encoder and the reviewer are held here
only as their states, and `loading` reads the file.
"""

import json
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wordwood.features.normalise import normalise
from wordwood.files import StrPath
from wordwood.models.model import Model
from wordwood.store import FileReference, Format, State, refuse_other_formats

MODEL = Format("model", 3)


@dataclass
class SavedModel:
    """The contents of a model file.

    Attributes
    ----------
    model : Model
        The fitted model.
    classes : list of str
        The names of its classes. The list is empty if the target is a number.
    norm : str
        How raw rows are normalised before the model scores them.
    encoder : State, FileReference or None
        What turns images into rows. Models of ready features and `ImageModel`s have none.
    about : dict
        JSON values: the `method`, its `settings`, its `provenance`, and the `layout` of the
        training samples.
    costs : State
        `train_seconds`, `train_memory` and `model_bytes`, and `tree_bytes` for an ensemble.
    diagnostics : State
        Arrays for the browser, such as a forest's `levels` and `importances`.
    reviewer : State or None
        The state of the `review.Reviewer` of a model that a study selected.
    learnt : State or None
        The `digests` and the `targets` of the training samples. Only a study's models have them.
    """

    model: Model
    classes: list[str]
    norm: str = "none"
    encoder: State | FileReference | None = None
    about: dict[str, Any] = field(default_factory=dict)
    costs: State = field(default_factory=dict)
    diagnostics: State = field(default_factory=dict)
    reviewer: State | None = None
    learnt: State | None = None

    def model_input(self, data: Any) -> Any:
        """Normalise raw rows. The images of a model that takes images stay as they are."""
        return data if self.model.takes_images else normalise(data, self.norm)

    def scores(self, data: Any, threads: int) -> np.ndarray:
        """Score raw rows or, if the model takes images, images."""
        return self.model.scores(self.model_input(data), threads)

    def state(self, model_state: State | None = None) -> State:
        """Return what the file holds. A `model_state` with links replaces the model's own."""
        return vars(self) | {
            "type": self.model.type,
            "model": self.model.state() if model_state is None else model_state,
            "about": json.dumps(self.about),
        }

    def save(self, path: StrPath, model_state: State | None = None) -> None:
        """Write the `state` as a file."""
        refuse_other_formats(path)
        MODEL.write(path, self.state(model_state))
