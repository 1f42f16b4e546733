"""Scores a saved model on labelled data, and compares it with another."""

import os
from collections.abc import Sequence

import numpy as np

from wordwood.assessment.class_matching import match_classes
from wordwood.assessment.labelled_data import LabelledData
from wordwood.assessment.result import Assessment
from wordwood.assessment.scoring import Row, Scored, ScoredClasses, ScoredNumbers, answer
from wordwood.assessment.unseen import find_unseen, noun_of
from wordwood.datasets.samples import Samples
from wordwood.errors import InputError
from wordwood.evaluation.two_models import compare_outcomes
from wordwood.files import StrPath
from wordwood.machine import thread_count
from wordwood.models.reviewing_predictor import ReviewingPredictor
from wordwood.names import canonical, list_briefly


def evaluate(
    model: StrPath, path: StrPath, against: StrPath | None = None, *, threads: int = -1
) -> Assessment:
    """Score a model on those labelled samples at `path` that it has not learnt from.

    `path` is a folder, a table, a file of vectors, or a config with one dataset. With `against`,
    both models are scored on the samples that neither has learnt from. No file is written.
    """
    threads = thread_count(threads)
    predictors = [ReviewingPredictor.checked(file) for file in (model, against) if file is not None]
    _refuse_different_tasks(predictors[0], predictors[-1])
    data = LabelledData.read(os.fspath(path), predictors[0], skip_unreadable=True)
    unseen = find_unseen(data, predictors)
    samples = unseen.by_model[0]
    notes = [*data.catalogue.notes, *data.catalogue.caveats, *unseen.notes]

    labels_by_model = match_classes(predictors, data.catalogue.samples)
    for predictor, labels in zip(predictors, labels_by_model, strict=True):
        notes += _notes_on_classes(predictor, labels, samples, data.path)

    models: list[Scored] = []
    for predictor, labels, inputs in zip(predictors, labels_by_model, unseen.by_model, strict=True):
        answers = answer(predictor, inputs, threads)
        if predictor.target.has_classes:
            models.append(ScoredClasses(predictor, samples, answers, labels))
        else:
            models.append(ScoredNumbers(predictor, samples, answers))
    difference = _difference(*models) if against is not None else None
    return Assessment(data.path, models, difference, notes)


def _refuse_different_tasks(first: ReviewingPredictor, second: ReviewingPredictor) -> None:
    def task(predictor: ReviewingPredictor) -> str:
        target = "a class" if predictor.target.has_classes else "a number"
        return f"{target} from {'images' if predictor.takes_images else 'vectors'}"

    if task(first) != task(second):
        raise InputError(
            f"{first.path} predicts {task(first)}, and {second.path} {task(second)}; compare two "
            "models of the same task"
        )


def _notes_on_classes(
    predictor: ReviewingPredictor, labels: Sequence[str], samples: Samples, path: str
) -> list[str]:
    """Name the classes that are matched under other names, and the labels that match none.

    A model that knows none of the samples' labels is refused.
    """
    if not predictor.target.has_classes:
        return []
    notes = []
    pairs = zip(predictor.classes, labels, strict=True)
    if renames := [f"{old} as {new}" for old, new in pairs if canonical(old) != canonical(new)]:
        notes.append(
            f"These classes of {predictor.path} count under other names: "
            f"{list_briefly(renames, 10)}."
        )
    present = [samples.classes[target] for target in np.unique(samples.targets)]
    unknown = [label for label in present if label not in labels]
    if unknown and not predictor.target.learns_defects:
        notes.append(
            f"{predictor.path} learnt from good parts only, so these classes count as "
            f"{labels[1]}: {list_briefly(unknown, 10)}."
        )
    elif unknown == present:
        raise InputError(
            f"{predictor.path}: knows none of the classes of the new {noun_of(samples)}s in {path} "
            f"({list_briefly(present)}); give them the names of its own classes "
            f"({list_briefly(predictor.classes, 20)})"
        )
    elif unknown:
        notes.append(
            f"{predictor.path} does not know these classes, so they are no part of its accuracy: "
            f"{list_briefly(unknown, 10)}."
        )
    return notes


def _difference(first: Scored, second: Scored) -> Row:
    """Compare two models on the samples whose classes both know."""
    samples = first.samples
    if isinstance(first, ScoredNumbers) or isinstance(second, ScoredNumbers):
        return compare_outcomes(first.outcomes, second.outcomes, samples.targets, samples.groups)

    for model in (first, second):
        if not model.predictor.target.learns_defects:
            # That model tells no kinds of defect apart, so neither is asked to.
            normal = model.classes[0]
            is_defect = model.targets != 0
            outcomes = [
                (np.array(each.classes)[each.predicted] != normal) == is_defect
                for each in (first, second)
            ]
            return compare_outcomes(outcomes[0], outcomes[1], is_defect.astype(int), samples.groups)

    shared = first.is_known & second.is_known
    if not shared.any():
        raise InputError(
            f"{first.predictor.path} and {second.predictor.path} know none of the same classes of "
            "this data, so they cannot be compared; leave out --against"
        )
    return compare_outcomes(
        first.outcomes[shared],
        second.outcomes[shared],
        samples.targets[shared],
        samples.groups[shared],
    )
