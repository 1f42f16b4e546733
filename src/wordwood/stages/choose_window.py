"""Choose the window size by cross-validation, with few trees and about 400 votes an image."""

import math

import numpy as np

from wordwood.datasets.images import Images
from wordwood.datasets.samples import Samples
from wordwood.models.forest import Forest
from wordwood.models.subwindows import Subwindows, grow_on_windows
from wordwood.stages.job import Job
from wordwood.stages.tuning import choose
from wordwood.trees.windows import Windows, prepared

SIZES = (2, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128)
TREES = 5


def run(job: Job) -> None:
    settings, samples = job.settings, Samples.load(job.inputs["train"])
    colour, max_side, seed = settings["colour"], settings["max_side"], settings["seed"]
    images = [prepared(image, 1, max_side) for image in Images(samples, colour, max_side)]
    side, names = int(np.median([min(image.shape[:2]) for image in images])), samples.names()

    def trial(size: int, fit: np.ndarray, held: np.ndarray) -> np.ndarray:
        seen = [prepared(images[index], size, max_side) for index in fit]
        count = settings["windows"] * len(fit) // len(images)
        windows = Windows.random(seen, [names[index] for index in fit], size, count, seed)
        trees, _ = grow_on_windows(
            windows, samples.targets[fit], settings["k"], seed, range(TREES), job.threads
        )
        forest = Forest([trees], size * size * (3 if colour else 1), len(samples.classes))
        model = Subwindows(forest, size, math.ceil((side - size + 1) / 20), colour, max_side)
        return model.scores([images[index] for index in held], job.threads)

    choose(job, [size for size in SIZES if size <= side] or [1], trial, samples)
