"""Train one of the methods that the papers compare with."""

import time

import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.datasets.weights import class_weights
from wordwood.encoding.matrix import Matrix
from wordwood.ensembles import baselines
from wordwood.ensembles.boosting import three_classifiers
from wordwood.models.forest import Forest
from wordwood.models.model import Model
from wordwood.models.neighbours import Neighbours
from wordwood.stages.job import Job
from wordwood.stages.training import save_cell
from wordwood.stages.tuning import best_value
from wordwood.store import size_of


def run(job: Job) -> None:
    matrix = Matrix(job.inputs["train"], job.settings["norm"])
    rows, started = matrix.read(), time.process_time()
    settings = job.settings
    weights = class_weights(matrix.samples, settings["class_weight"])
    shape = settings.get("trees", 1), settings.get("depth")
    model = _fit(rows, matrix.samples, settings["method"], *shape, settings["seed"], weights)
    seconds = time.process_time() - started
    nbytes = (
        sum(trees.compact().nbytes for trees in model.blocks)
        if isinstance(model, Forest)
        else size_of(model.state())
    )
    save_cell(job, model, matrix.samples, {"train_seconds": seconds, "model_bytes": nbytes})


def _fit(
    rows: np.ndarray,
    samples: Samples,
    method: str,
    trees: int,
    depth: int | None,
    seed: int,
    weights: np.ndarray | None,
) -> Model:
    """`weights` are by class."""
    targets, n_classes = samples.targets, len(samples.classes)

    def neighbours(k: int, fit: np.ndarray | slice) -> Model:
        return Neighbours(rows[fit], targets[fit], n_classes, k, weights)

    def pruned(alpha: float, fit: np.ndarray | slice) -> Model:
        tree = baselines.plain_tree(n_classes, depth, seed, alpha)
        return baselines.as_forest(tree.fit(rows[fit], targets[fit]), n_classes, weights)

    if method == "three_classifiers":
        return three_classifiers(
            rows, targets, n_classes, depth, seed, 1.0 if weights is None else weights[targets]
        )
    if method not in ("knn", "single_tree"):
        return baselines.fit_ensemble(method, rows, targets, n_classes, trees, depth, seed, weights)
    make = neighbours if method == "knn" else pruned
    values = (
        [1, 3, 5, 9, 15, 25, 45]
        if method == "knn"
        else baselines.pruning_strengths(rows, targets, n_classes, depth, seed)
    )
    best = best_value(
        values, lambda value, fit, held: make(value, fit).scores(rows[held]), samples, seed
    )
    return make(best, slice(None))
