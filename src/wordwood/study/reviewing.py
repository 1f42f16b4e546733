"""Learns from a selected cell's held-out scores when to doubt it, and audits the labels with them.

The test set only measures the result, and is audited too.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.datasets.splits import with_copies_grouped
from wordwood.evaluation.ranking import in_turns
from wordwood.evaluation.stored import EVALUATION
from wordwood.features.gathering import find
from wordwood.features.matrix import Matrix
from wordwood.jobs.stage import Input, Job, Stage, filled
from wordwood.methods.fusion.train import centred
from wordwood.models.calibration import Calibration, calibration_error, reliability
from wordwood.models.familiarity import MOST_VALUES, MOST_WIDTH, Memory, Strangeness, sketched
from wordwood.models.review import Reviewer
from wordwood.spreadsheet import fields, write_columns
from wordwood.store import Format, StrPath
from wordwood.study.held_out import HeldOut

REVIEW = Format("review")
AUDIT = "audit.csv"  # beside it
MOST_FITTED = 10_000  # held-out samples
_ROWS_AT_ONCE = 500


@dataclass(frozen=True)
class Scored:
    """Scores in some `classes` of each sample: all, or where those are too many, the best."""

    scores: np.ndarray
    classes: np.ndarray
    true: np.ndarray  # the column of each sample's label

    @classmethod
    def read(cls, paths: Sequence[StrPath]) -> "Scored":
        stored = list(map(EVALUATION.read, paths))
        targets = np.concatenate([own["targets"] for own in stored])
        if all("scores" in own for own in stored):
            return cls.whole(np.concatenate([own["scores"] for own in stored]), targets)
        keys = "top_scores", "top_classes", "true_score"
        scores, classes, true = (np.concatenate([s["by_sample"][k] for s in stored]) for k in keys)
        classes = np.column_stack([classes, targets])
        columns = (classes == targets[:, None]).argmax(axis=1)
        last = np.where(columns == scores.shape[1], true, -np.inf)
        return cls(np.column_stack([scores, last]), classes, columns)

    @classmethod
    def whole(cls, scores: np.ndarray, targets: np.ndarray) -> "Scored":
        return cls(scores, np.broadcast_to(np.arange(scores.shape[1]), scores.shape), targets)

    @cached_property
    def some(self) -> np.ndarray:
        return np.arange(0, len(self.true), -(-len(self.true) // MOST_FITTED))

    @cached_property
    def calibration(self) -> Calibration:
        return Calibration.fit(self.scores[self.some], self.true[self.some])

    @property
    def right(self) -> np.ndarray:
        return self.scores.argmax(axis=1) == self.true


class Review(Stage, rule="review", output="review.h5"):
    held: Sequence[Input]
    evaluations: Sequence[Input]  # by cell and fold: the selected cell, or else its members
    fused: list[float]  # their weights
    train: Input | None  # the features of that cell, or of its first member
    test: Input  # the same of the test set, or else its samples
    norm: str
    tested: Input  # the selected cell's evaluation
    accuracy: float | None
    unfamiliar: float

    def run(self, job: Job) -> None:
        folds = HeldOut(self.held, self.evaluations)
        parts = [Scored.read(own) for own in folds.files]
        held, tested = parts[0], Scored.read([self.tested])
        if self.fused:
            sums = [w * centred(own.scores) for w, own in zip(self.fused, parts, strict=True)]
            held = Scored.whole(np.mean(sums, axis=0), held.true)
        reviewer = self._learn(held, folds.samples)

        test = Matrix(self.test, self.norm) if self.train else None
        strange = reviewer.strange(tested.scores, None)
        if test:
            parts_of = (reviewer.strange(tested.scores[s], test.read(s)) for s in test.slices())
            strange = np.concatenate(list(parts_of))
        probabilities = reviewer.calibration(tested.scores).max(axis=1)
        reasons = reviewer.reasons(probabilities, strange)
        answered = tested.right[reasons == ""]
        measures = {
            "calibration_error": calibration_error(probabilities, tested.right),
            "answered": len(answered) / len(reasons),
            "answered_accuracy": float(answered.mean()) if len(answered) else None,
            "unfamiliar": float(np.mean(reasons == "unfamiliar")),
        }
        sides = {"train": (folds.samples, held), "test": (_samples(self.test, test), tested)}
        _audit(job.output.with_name(AUDIT), sides, reviewer.calibration)
        curves = {"reliability": reliability(probabilities, tested.right)}
        curves["coverage"] = _coverage(
            probabilities, tested.right, strange <= reviewer.strangeness.limit
        )
        REVIEW.write(job.output, {"reviewer": reviewer.state(), "measures": measures, **curves})

    def whole(self, output: Path) -> bool:
        return filled(output) and filled(output.with_name(AUDIT))

    def _learn(self, held: Scored, samples: Samples) -> Reviewer:
        memory, distances = None, np.zeros(len(held.some))
        if self.train:
            memory, distances = self._remember(
                Matrix(self.train, self.norm), samples.take(held.some)
            )
        scores = held.scores[held.some]
        strangeness = Strangeness.fit(distances, scores.max(axis=1), self.unfamiliar)
        least = 0.5
        if self.accuracy:
            familiar = strangeness(distances, scores.max(axis=1)) <= strangeness.limit
            probabilities = held.calibration(scores).max(axis=1)[familiar]
            least = least_probability(probabilities, held.right[held.some][familiar], self.accuracy)
        return Reviewer(held.calibration, memory, strangeness, least)

    def _remember(self, train: Matrix, held: Samples) -> tuple[Memory | None, np.ndarray]:
        """With each held-out sample's distance from the remembered rows of other groups."""

        def rows(which: np.ndarray) -> np.ndarray:
            parts = np.split(which, range(_ROWS_AT_ONCE, len(which), _ROWS_AT_ONCE))
            return np.concatenate([sketched(train.read(part)) for part in parts])

        kept = np.sort(
            in_turns(train.samples.targets, MOST_VALUES // min(train.shape[1], MOST_WIDTH))[:5000]
        )
        memory = Memory.of(rows(kept), train.samples.kind == "vectors" and self.norm == "none")
        own, groups = find(held, [train.samples]), with_copies_grouped(train.samples).groups
        return memory, memory.distances(rows(own), groups[own, None] == groups[kept])


def least_probability(probabilities: np.ndarray, right: np.ndarray, accuracy: float) -> float:
    """The lowest that keeps the answers at or above it that accurate; above 1 if none does.

    Their own probabilities have to promise it too, since a few held-out mistakes say little.
    """
    order = np.argsort(-probabilities, kind="stable")
    ordered, counts = probabilities[order], np.arange(1, len(order) + 1)
    reached = np.minimum(np.cumsum(right[order]), np.cumsum(ordered)) / counts >= accuracy
    reached &= np.append(ordered[1:] < ordered[:-1], True)  # those that tie go together
    return float(ordered[reached].min(initial=2))


def _samples(path: Input, matrix: Matrix | None) -> Samples:
    return matrix.samples if matrix else Samples.load(path)


def _coverage(probabilities: np.ndarray, right: np.ndarray, familiar: np.ndarray) -> np.ndarray:
    """Rows of (share answered, accuracy), as the least probability falls."""
    order = np.argsort(-probabilities[familiar], kind="stable")
    counts = np.unique(np.linspace(1, len(order), 41)[1:].astype(int)) if len(order) else order
    return np.column_stack(
        [counts / len(right), np.cumsum(right[familiar][order])[counts - 1] / counts]
    )


def _audit(path: Path, sides: dict[str, tuple[Samples, Scored]], calibration: Calibration) -> None:
    """By how far the best other class is ahead of the label."""
    parts = []
    for side, (samples, scored) in sides.items():
        logs, rows = calibration.logs(scored.scores), np.arange(len(samples))
        best, own, labels = logs.argmax(axis=1), logs[rows, scored.true], fields(samples.classes)
        columns = {
            "image": fields(samples.names()),
            "label": labels[samples.targets],
            "suggested": labels[scored.classes[rows, best]],
            "probability": np.exp(logs[rows, best]).round(4),
            "label_probability": np.exp(own).round(4),
            "split": np.full(len(rows), side),
        }
        logs[rows, scored.true] = -np.inf
        columns["lead"] = own - logs.max(axis=1)
        parts.append({key: column[~samples.mirrored] for key, column in columns.items()})
    joined = {key: np.concatenate([part[key] for part in parts]) for key in parts[0]}
    order = np.argsort(joined.pop("lead"), kind="stable")
    write_columns(path, {key: column[order] for key, column in joined.items()})
