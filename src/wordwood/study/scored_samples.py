"""A model's stored scores for some samples, together with those samples and their features."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from wordwood.datasets.copies.grouping import with_copies_grouped
from wordwood.datasets.samples import Samples
from wordwood.evaluation.stored import EVALUATION
from wordwood.features.matrix import FeatureMatrix
from wordwood.features.sample_lookup import find_samples
from wordwood.files import StrPath
from wordwood.methods.fusion.centring import centred
from wordwood.models.calibration import Calibration
from wordwood.models.familiarity import sketched
from wordwood.threads import threaded_map

MAX_FITTED_SAMPLES = 10_000
_MOST_SKETCHES_KEPT = 5000  # a review passes over them several times; each takes up to 8 kB
_VALUES_AT_ONCE = 2_000_000
_ROWS_AT_ONCE = 512
_MOST_THREADS = 6  # each holds a few copies of a chunk

T = TypeVar("T")


@dataclass(frozen=True)
class ClassScores:
    """Each sample's scores: in all classes or, where those are too many to store, in the best."""

    scores: np.ndarray
    classes: np.ndarray  # the class of each score
    label_columns: np.ndarray  # for each sample, the column that holds the score of its label
    has_all_classes: bool

    @classmethod
    def of_all_classes(cls, scores: np.ndarray, targets: np.ndarray) -> Self:
        classes = np.broadcast_to(np.arange(scores.shape[1]), scores.shape)
        return cls(scores, classes, targets, has_all_classes=True)

    @classmethod
    def read(cls, evaluations: Sequence[StrPath]) -> Self:
        """Read some evaluation files, one after the other."""
        states = [EVALUATION.read(path) for path in evaluations]
        targets = np.concatenate([state["targets"] for state in states])
        if all("scores" in state for state in states):
            scores = np.concatenate([state["scores"] for state in states])
            return cls.of_all_classes(scores, targets)

        def joined(key: str) -> np.ndarray:
            return np.concatenate([state["by_sample"][key] for state in states])

        # One more column holds the label's score, if the label is not among the best classes.
        classes = np.column_stack([joined("top_classes"), targets])
        label_columns = (classes == targets[:, None]).argmax(axis=1)
        is_missing = label_columns == classes.shape[1] - 1
        last_column = np.where(is_missing, joined("true_score"), -np.inf)
        scores = np.column_stack([joined("top_scores"), last_column])
        return cls(scores, classes, label_columns, has_all_classes=False)

    @classmethod
    def read_chosen(cls, members: Sequence[Sequence[StrPath]], weights: Sequence[float]) -> Self:
        """Read the evaluation files of one cell or, given `weights`, of a fusion's members."""
        if not weights:
            return cls.read(members[0])
        targets = cls.read(members[0]).label_columns
        by_member = (cls.read(evaluations).scores for evaluations in members)
        return cls.of_all_classes(fused_scores(by_member, weights), targets)

    @cached_property
    def correct(self) -> np.ndarray:
        """Whether each sample's best class is its label."""
        return self.scores.argmax(axis=1) == self.label_columns

    @cached_property
    def fitting_subset(self) -> np.ndarray:
        """The indices of evenly spaced samples, enough to fit a temperature or a threshold."""
        n_samples, n_columns = self.scores.shape
        most = max(1, min(MAX_FITTED_SAMPLES, _VALUES_AT_ONCE // n_columns))
        return np.linspace(0, n_samples - 1, min(n_samples, most)).round().astype(int)

    def fit_calibration(self, weights: np.ndarray | None = None) -> Calibration:
        subset = self.fitting_subset
        subset_weights = None if weights is None else weights[subset]
        return Calibration.fit(self.scores[subset], self.label_columns[subset], subset_weights)


@dataclass(frozen=True)
class ScoredSamples:
    """Samples that the model was not trained on, with its scores for them."""

    samples: Samples
    class_scores: ClassScores
    features: FeatureMatrix | None  # it may hold other samples too; None for a model of raw images
    threads: int = 1  # that work on its chunks

    @cached_property
    def groups(self) -> np.ndarray:
        """Each sample's group, where copies are in one group."""
        if self.features is None:
            return with_copies_grouped(self.samples).groups
        return with_copies_grouped(self.features.samples).groups[self._feature_rows]

    @cached_property
    def _feature_rows(self) -> np.ndarray:
        assert self.features is not None
        return find_samples(self.samples, [self.features.samples])

    def sketches(self, indices: np.ndarray) -> np.ndarray:
        """Return the sketched feature rows of these samples."""
        if len(self.samples) > _MOST_SKETCHES_KEPT:
            return self._read_sketches(indices)
        return self._all_sketches[indices]

    @cached_property
    def _all_sketches(self) -> np.ndarray:
        return np.concatenate(list(self.map_chunks(self._read_sketches)))

    def _read_sketches(self, indices: np.ndarray) -> np.ndarray:
        assert self.features is not None
        return sketched(self.features.read(self._feature_rows[indices]))

    def map_chunks(
        self, work: Callable[[np.ndarray], T], indices: np.ndarray | None = None
    ) -> Iterator[T]:
        """Yield the result of `work` for each of the `chunks`, computed on threads."""
        chunks = list(self.chunks(indices))
        yield from map(work, chunks[:1])  # What all chunks share is then computed only once.
        threads = min(self.threads, _MOST_THREADS)
        yield from threaded_map(work, chunks[1:], threads, pending_per_thread=1)

    def chunks(self, indices: np.ndarray | None = None) -> Iterator[np.ndarray]:
        """Yield `indices`, or those of all samples, in parts that take little memory."""
        if indices is None:
            indices = np.arange(len(self.samples))
        n_features = self.features.shape[1] if self.features else 0
        return in_chunks(indices, max(n_features, self.class_scores.scores.shape[1]))


def fused_scores(by_member: Iterable[np.ndarray], weights: Sequence[float]) -> np.ndarray:
    """Return the scores that a fusion gives, holding only one member's scores at a time."""
    total = np.zeros(())
    for scores, weight in zip(by_member, weights, strict=True):
        total = total + weight / len(weights) * centred(scores)
    return total


def in_chunks(indices: np.ndarray, row_length: int) -> Iterator[np.ndarray]:
    """Yield `indices` in parts that are small enough to hold a row of this length for each."""
    step = max(1, min(_ROWS_AT_ONCE, _VALUES_AT_ONCE // row_length))
    for start in range(0, len(indices), step):
        yield indices[start : start + step]
