"""Ranks the samples by how improbable their labels are.

A selected model fits its training labels closely, the wrong ones too, and that blurs its held-out
scores. So its log-probabilities are averaged with those of two smoother classifiers, which learn
from the reference rows. Samples are scored in chunks, so memory does not grow with their number
times the number of classes or of reference rows.
"""

from functools import cached_property
from pathlib import Path

import numpy as np

from wordwood.datasets.scrambling import scramble
from wordwood.models.calibration import Calibration, log_softmax
from wordwood.ridge.fitting import fit_ridge
from wordwood.ridge.problem import RidgeProblem
from wordwood.spreadsheet import csv_fields, write_columns
from wordwood.study.scored_samples import ScoredSamples
from wordwood.study.training_reference import TrainingReference

N_NEIGHBOURS = 3
RIDGE_PENALTY = 3  # times the mean squared length of a row
N_RIDGE_FOLDS = 20


class NearestNeighbours:
    """Scores a class by the mean distance to its nearest reference rows in other groups."""

    def __init__(self, reference: TrainingReference, n_classes: int) -> None:
        self.reference = reference
        self.n_classes = n_classes

    def scores(self, sketches: np.ndarray, groups: np.ndarray) -> np.ndarray:
        squares = self.reference.rows.squared_distances(sketches)
        squares[groups[:, None] == self.reference.groups] = np.inf
        distances = np.ma.masked_all((len(sketches), self.n_classes))
        for classes, members in self._classes_by_size:
            n_nearest = min(N_NEIGHBOURS, members.shape[1])
            nearest = np.partition(squares[:, members], n_nearest - 1)[..., :n_nearest]
            distances[:, classes] = np.ma.masked_invalid(np.sqrt(nearest)).mean(axis=2)
        # A class that has no row in another group counts as being as far as the farthest class.
        farthest = distances.max(axis=1, keepdims=True).filled(0)
        return -distances.filled(farthest)

    @cached_property
    def _classes_by_size(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each class size, its classes and a classes × size array of their reference rows.

        Classes of one size are searched at once, without padding any to the size of the largest.
        """
        sizes = np.bincount(self.reference.targets)
        starts = np.cumsum(sizes) - sizes
        rows_by_class = np.argsort(self.reference.targets, kind="stable")
        batches = []
        for size in np.unique(sizes[sizes > 0]):
            classes = np.flatnonzero(sizes == size)
            batches.append((classes, rows_by_class[starts[classes, None] + np.arange(size)]))
        return batches


class CrossValidatedRidge:
    """Ridge regression onto the classes, fitted without the fold that holds a sample's group."""

    def __init__(self, reference: TrainingReference, n_classes: int) -> None:
        self.reference = reference
        self.n_classes = n_classes
        # A class without reference rows needs no coefficients, as its score is always 0.
        self._classes, self._class_columns = np.unique(reference.targets, return_inverse=True)

    def scores(self, sketches: np.ndarray, groups: np.ndarray) -> np.ndarray:
        rows = self.reference.rows.standardised(sketches).astype(np.float32)
        folds = self.folds(groups)
        scores = np.zeros((len(rows), self.n_classes))
        for fold in np.unique(folds):
            in_fold = folds == fold
            scores[np.ix_(in_fold, self._classes)] = rows[in_fold] @ self._coefficients[fold]
        return scores

    def folds(self, groups: np.ndarray) -> np.ndarray:
        """Return each group's fold. Groups without reference rows get one more, which is empty."""
        has_rows = np.isin(groups, self.reference.groups)
        return np.where(has_rows, scramble(groups) % N_RIDGE_FOLDS, N_RIDGE_FOLDS).astype(int)

    @cached_property
    def _coefficients(self) -> list[np.ndarray]:
        """For each fold, the features × classes coefficients that the other folds give.

        The intercepts are left out, since they would only favour the larger classes.
        """
        rows = self.reference.rows.doubles
        folds = self.folds(self.reference.groups)
        n_present = len(self._classes)
        problem = RidgeProblem(
            features=rows.__getitem__,
            targets=lambda numbers: self._class_columns[numbers, None] == np.arange(n_present),
            n_features=rows.shape[1],
            weights=np.ones(len(rows)),
            groups=folds,
        )
        penalty = RIDGE_PENALTY * np.square(rows).sum(axis=1).mean() or 1
        coefficients = []
        for fold in range(N_RIDGE_FOLDS + 1):
            others = np.flatnonzero(folds != fold)
            if len(others):
                fit = fit_ridge(problem.take(others), [penalty])
                coefficients.append(fit.coefficients.astype(np.float32))
            else:
                coefficients.append(np.zeros((rows.shape[1], n_present), np.float32))
        return coefficients


Classifier = NearestNeighbours | CrossValidatedRidge


def write_audit(
    path: Path,
    held_out: ScoredSamples,
    test: ScoredSamples,
    calibration: Calibration,
    reference: TrainingReference | None,
    is_ridge: bool = False,
) -> None:
    """Write the table of all samples, with the least probable label first.

    If the model `is_ridge`, its exact held-out scores stand in for a second ridge regression.
    """
    kinds: list[type[Classifier]] = [NearestNeighbours]
    if not is_ridge:
        kinds.insert(0, CrossValidatedRidge)
    classifiers: dict[Classifier, Calibration] = {}
    if reference and held_out.class_scores.has_all_classes and test.class_scores.has_all_classes:
        for kind in kinds:
            classifier = kind(reference, len(held_out.samples.classes))
            classifiers[classifier] = _fit_calibration(classifier, held_out)

    train_columns = _audit_columns(held_out, "train", calibration, classifiers)
    test_columns = _audit_columns(test, "test", calibration, classifiers)
    columns = {key: np.concatenate([train_columns[key], test_columns[key]]) for key in test_columns}
    order = np.argsort(columns["label_probability"], kind="stable")
    write_columns(path, {key: column[order] for key, column in columns.items()})


def _fit_calibration(classifier: Classifier, held_out: ScoredSamples) -> Calibration:
    subset = held_out.class_scores.fitting_subset
    scores = held_out.map_chunks(
        lambda chunk: classifier.scores(held_out.sketches(chunk), held_out.groups[chunk]), subset
    )
    return Calibration.fit(np.concatenate(list(scores)), held_out.samples.targets[subset])


def _audit_columns(
    scored: ScoredSamples,
    split: str,
    calibration: Calibration,
    classifiers: dict[Classifier, Calibration],
) -> dict[str, np.ndarray]:
    """Return the audit's columns for one side of the split. Mirrored copies are left out."""
    samples, class_scores = scored.samples, scored.class_scores
    suggested = np.empty(len(samples), int)
    probability = np.empty(len(samples))
    label_probability = np.empty(len(samples))

    def audit_chunk(chunk: np.ndarray) -> None:
        logs = [calibration.log_probabilities(class_scores.scores[chunk])]
        if classifiers:
            sketches = scored.sketches(chunk)
            for classifier, its_calibration in classifiers.items():
                scores = classifier.scores(sketches, scored.groups[chunk])
                logs.append(its_calibration.log_probabilities(scores))
        probabilities = np.exp(log_softmax(np.mean(logs, axis=0)))
        label_columns = class_scores.label_columns[chunk]
        suggested[chunk] = class_scores.classes[chunk, probabilities.argmax(axis=1)]
        probability[chunk] = probabilities.max(axis=1)
        label_probability[chunk] = probabilities[np.arange(len(chunk)), label_columns]

    for _ in scored.map_chunks(audit_chunk):
        pass
    class_names = csv_fields(samples.classes)
    columns = {
        "image": csv_fields(samples.names()),
        "label": class_names[samples.targets],
        "suggested": class_names[suggested],
        "probability": probability,
        "label_probability": label_probability,
        "split": np.full(len(samples), split),
    }
    return {key: column[~samples.mirrored] for key, column in columns.items()}
