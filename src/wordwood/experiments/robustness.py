"""The error of saved models on distorted test images."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wordwood.datasets.images import Images
from wordwood.datasets.samples import Samples
from wordwood.datasets.splits import scramble
from wordwood.errors import InputError
from wordwood.experiments.distortions import DISTORTIONS, Distorted
from wordwood.models.predictor import Predictor
from wordwood.names import canonical, some
from wordwood.progress import track

Point = tuple[str, float]  # a distortion and its amount


def points_of(settings: Mapping[str, Any]) -> list[Point]:
    """Each curve passes through the undistorted images."""
    return [
        (kind, amount)
        for kind, distortion in DISTORTIONS.items()
        for amount in sorted({distortion.neutral, *settings[kind]})
    ]


def at_most(samples: Samples, count: int) -> Samples:
    """A random choice that is the same for every model."""
    keys = scramble(scramble(samples.groups) + np.arange(len(samples), dtype=np.uint64))
    return samples.take(np.sort(np.argsort(keys)[:count]))


def errors(
    predictors: Sequence[Predictor], samples: Samples, points: Sequence[Point], threads: int
) -> np.ndarray:
    """Top-1 error, models × points. The models share an encoder, or there is only one."""
    first = predictors[0]
    targets = _targets(first, samples)
    images = Images(replace(samples, layout=first.reading.layout()), first.colour, first.max_side)
    # Every neutral point means the same, untouched images.
    keys = [
        None if amount == DISTORTIONS[kind].neutral else (kind, amount) for kind, amount in points
    ]
    wrong = {key: np.zeros(len(predictors)) for key in keys}
    for key in track(wrong, "distortions"):
        for batch in first.batches(len(samples)):
            data = first.encode(Distorted(images[batch], *key) if key else images[batch], threads)
            for index, predictor in enumerate(predictors):
                answers = predictor.scores(data, threads).argmax(axis=1)
                wrong[key][index] += np.count_nonzero(answers != targets[batch])
    return np.column_stack([wrong[key] for key in keys]) / len(samples)


def _targets(predictor: Predictor, samples: Samples) -> np.ndarray:
    if not predictor.takes_images or not predictor.classes:
        raise InputError(f"{predictor.path}: does not classify images; name a model that does")
    number = {canonical(name): index for index, name in enumerate(predictor.classes)}
    if unknown := [name for name in samples.classes if canonical(name) not in number]:
        raise InputError(
            f"{predictor.path}: has no class {some(unknown)}; its classes are "
            f"{some(predictor.classes)}"
        )
    return np.array([number[canonical(name)] for name in samples.classes])[samples.targets]
