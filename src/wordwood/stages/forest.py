"""Make one (T, D) cell out of its blocks of trees."""

import numpy as np

from wordwood.datasets.weights import class_weights
from wordwood.encoding.matrix import Matrix
from wordwood.models.forest import Forest
from wordwood.stages.job import Job
from wordwood.stages.training import save_cell
from wordwood.trees.blocks import Blocks


def run(job: Job) -> None:
    settings = job.settings
    matrix = Matrix(job.inputs["train"])
    samples = matrix.samples
    n_features, n_classes = matrix.shape[1], len(samples.classes)
    blocks = Blocks(
        job.inputs["blocks"], settings["trees"], settings["depth"], n_features, n_classes
    )
    size, importances = 0, np.zeros(n_features)
    for trees in blocks:
        size += trees.compact().nbytes
        importances += trees.importances(n_features)
    costs, levels = blocks.growth()
    subsets = samples.layout.get("categorical", []) if settings["method"] == "extra_trees" else []
    weights = class_weights(samples, settings["class_weight"])
    forest = Forest(blocks, n_features, n_classes, subsets, weights)
    save_cell(
        job,
        forest,
        samples,
        costs | {"model_bytes": size, "tree_bytes": size / blocks.n_trees},
        {"levels": levels, "importances": importances / (importances.sum() or 1)},
        forest.state() | {"blocks": blocks.state()},
    )
