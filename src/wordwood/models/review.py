"""Whether a person should look at an answer, and why."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from wordwood.models.calibration import Calibration
from wordwood.models.familiarity import Memory, Strangeness, sketched
from wordwood.models.model import Model
from wordwood.store import State

_NOISE = 4  # grey levels


def is_blank(image: np.ndarray) -> bool:
    """Nothing but a sensor's noise: neither its pixels nor their local means vary by more."""
    from PIL import Image  # here, as scoring stored features needs no image library

    step = max(1, min(image.shape[:2]) // 24)
    # A few pixels settle it for nearly every image, but could miss a fine grid.
    if any(np.max(own.std(axis=(0, 1))) > _NOISE for own in (image[::step, ::step], image)):
        return False
    means = np.asarray(Image.fromarray(image).reduce(min(max(step, 4), 16)))
    return bool(np.max(np.ptp(means, axis=(0, 1))) <= _NOISE)


class Watched(Sequence[np.ndarray]):
    """Images, of which it notes the blank ones as they are read."""

    def __init__(self, images: Sequence[np.ndarray]) -> None:
        self.images, self.blank = images, np.zeros(len(images), bool)

    def __len__(self) -> int:
        return len(self.blank)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[one] for one in range(len(self))[index]]
        self.blank[index] = is_blank(image := self.images[index])
        return image


@dataclass(frozen=True, eq=False)
class Reviewer:
    """What selection learnt of a model's answers on samples that it had not seen."""

    calibration: Calibration
    memory: Memory | None  # None for a model that has no rows
    strangeness: Strangeness
    least_probability: float

    def strange(self, scores: np.ndarray, rows: np.ndarray | None) -> np.ndarray:
        far = np.zeros(len(scores))
        if self.memory and rows is not None:
            far = self.memory.distances(sketched(rows))
        return self.strangeness(far, scores.max(axis=1))

    def reasons(self, probabilities: np.ndarray, strange: np.ndarray) -> np.ndarray:
        """Given each answer's own probability."""
        doubts = [strange > self.strangeness.limit, probabilities < self.least_probability]
        return np.select(doubts, ["unfamiliar", "unsure"], "")

    def state(self) -> State:
        parts = {key: getattr(self, key) for key in ("calibration", "memory", "strangeness")}
        fields = {
            key: own and {name: getattr(own, name) for name in own.__dataclass_fields__}
            for key, own in parts.items()
        }
        return fields | {"least_probability": self.least_probability}

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(
            Calibration(**state["calibration"]),
            Memory(**state["memory"]) if state["memory"] else None,
            Strangeness(**state["strangeness"]),
            float(state["least_probability"]),
        )


@dataclass(frozen=True)
class Verdicts:
    scores: np.ndarray
    probabilities: np.ndarray | None  # None unless the model was selected
    reviews: np.ndarray  # "", "blank", "unfamiliar" or "unsure"

    def take(self, which: Any) -> "Verdicts":
        known = None if self.probabilities is None else self.probabilities[which]
        return Verdicts(self.scores[which], known, self.reviews[which])


def described(model: Model, data: Any, threads: int) -> tuple[np.ndarray, np.ndarray | None]:
    """Its scores, and the rows that it saw the samples as, if any."""
    if hasattr(model, "scores_and_rows"):
        return model.scores_and_rows(data, threads)
    return model.scores(data, threads), data if model.n_features else None


def judge(
    model: Model, reviewer: Reviewer | None, data: Any, watched: Watched | None, threads: int
) -> Verdicts:
    """`data` is what the model takes: the `watched` images, their rows, or ready ones."""
    scores, rows = described(model, data, threads)
    probabilities, reviews = None, np.full(len(scores), "", "U10")
    if reviewer:
        probabilities = reviewer.calibration(scores)
        reviews[:] = reviewer.reasons(probabilities.max(axis=1), reviewer.strange(scores, rows))
    if watched:
        reviews[watched.blank] = "blank"
    return Verdicts(scores, probabilities, reviews)
