"""Runs a model over its test samples, and measures what that costs."""

import time
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from wordwood.evaluation.stored import read_metrics
from wordwood.files import StrPath
from wordwood.models.saved import SavedModel
from wordwood.store import State

_N_COST_SAMPLES = 64


@dataclass
class Effort:
    """What it took to score a test set, and what the model noted about it.

    Attributes
    ----------
    seconds : float
        The time that the model took to score all the samples.
    processor_seconds : float
        The same in processor time, over all threads.
    operations : float
        The comparisons and multiply-adds for one sample.
    trace : State or None
        What `Model.trace` returned.
    encoding_seconds : float
        The time that it took to get from one file to what the model takes.
    """

    seconds: float = 0
    processor_seconds: float = 0
    operations: float = 0
    trace: State | None = None
    encoding_seconds: float = 0

    @classmethod
    def of_members(cls, evaluations: Sequence[StrPath], n_samples: int) -> Self:
        """Add up what a fusion's members took, so that its costs are measured as theirs are."""
        by_member = [read_metrics(evaluation) for evaluation in evaluations]

        def total(cost: str) -> float:
            return sum(costs[cost] for costs in by_member)

        return cls(
            seconds=total("test_seconds"),
            processor_seconds=total("classifier_seconds") * n_samples,
            operations=total("operations_per_image"),
            encoding_seconds=total("file_to_label_seconds") - total("classifier_seconds"),
        )


def cost_samples(count: int) -> np.ndarray:
    """Return the evenly spread indices of the samples on which operations are counted."""
    return np.linspace(0, count - 1, min(count, _N_COST_SAMPLES)).astype(int)


class Scorer:
    """Runs a model over chunks of data, and adds up its `effort` as it goes."""

    def __init__(self, saved: SavedModel, targets: np.ndarray, threads: int) -> None:
        self.saved = saved
        self.model = saved.model
        self.targets = targets
        self.threads = threads
        self.effort = Effort()

    def scores(self, chunks: Iterable[Any]) -> Iterator[np.ndarray]:
        """Yield the scores of each chunk of raw rows or of images."""
        # With `map`, no raw chunk stays in memory beside its normalised copy.
        for number, data in enumerate(map(self.saved.model_input, chunks)):
            started = time.perf_counter()
            processor_started = time.process_time()
            scores = self.model.scores(data, self.threads)
            self.effort.processor_seconds += time.process_time() - processor_started
            self.effort.seconds += time.perf_counter() - started
            if np.isnan(scores.min()):
                raise RuntimeError(f"the {self.model.type} model gave a score that is NaN")
            if number == 0:
                self._inspect(data)
            yield scores

    def _inspect(self, data: Any) -> None:
        """Count the model's operations, and take its trace, on the first chunk."""
        indices = cost_samples(len(data))
        if self.model.takes_images:
            counted = [data[index] for index in indices.tolist()]
        else:
            counted = data[indices]
        self.effort.operations = float(self.model.operations(counted))
        self.effort.trace = self.model.trace(data, self.targets[: len(data)])
