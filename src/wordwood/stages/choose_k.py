"""Choose the Extra-Trees' K by cross-validation."""

import numpy as np

from wordwood.encoding.matrix import Matrix
from wordwood.models.forest import Forest
from wordwood.stages.job import Job
from wordwood.stages.tuning import choose
from wordwood.trees.extra import grow_extra_trees
from wordwood.trees.growing import Task

KS = (1, 2, 3, 5, 8, 12, 20, 30, 50, 100)
TREES = 50


def run(job: Job) -> None:
    matrix = Matrix(job.inputs["train"], job.settings["norm"])
    rows, samples, width = matrix.read(), matrix.samples, matrix.shape[1]
    categorical, seed = samples.layout.get("categorical", []), job.settings["seed"]

    def trial(k: int, fit: np.ndarray, held: np.ndarray) -> np.ndarray:
        task = Task.of(samples.targets[fit])
        trees, _ = grow_extra_trees(
            rows[fit], task, k, seed, range(TREES), categorical, threads=job.threads
        )
        return Forest([trees], width, len(samples.classes), categorical).scores(
            rows[held], job.threads
        )

    choose(job, sorted({min(k, width) for k in KS}), trial, samples)
