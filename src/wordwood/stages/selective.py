"""Grow a forest on part of the training rows, and keep the trees that the others call for."""

import time

import numpy as np

from wordwood.datasets.splits import inner_split
from wordwood.datasets.weights import class_weights
from wordwood.encoding.matrix import Matrix
from wordwood.ensembles.selective import MOST_VALUES, select_members
from wordwood.models.forest import Forest
from wordwood.seeds import derive, generator
from wordwood.stages.job import Job
from wordwood.stages.training import save_cell
from wordwood.trees.coding import coded, with_real_thresholds
from wordwood.trees.growing import Task, grow, random_splitter
from wordwood.trees.source import Source
from wordwood.trees.trees import Trees


def run(job: Job) -> None:
    settings, seed = job.settings, job.settings["seed"]
    matrix = Matrix(job.inputs["train"], settings["norm"])
    samples, started = matrix.samples, time.process_time()
    shape = matrix.shape[1], len(samples.classes)
    weights = class_weights(samples, settings["class_weight"])
    fit, held = inner_split(samples, seed)
    (codes, edges), task = coded(matrix.read(fit), job.threads), Task.of(samples.targets[fit])
    splitter = random_splitter(
        Source.matrix(codes), task, settings["features_per_node"], settings["thresholds"]
    )
    trees, _ = grow(
        splitter,
        task,
        derive(seed, "trees"),
        range(settings["trees"]),
        settings["depth"],
        threads=job.threads,
    )
    trees = with_real_thresholds(trees, edges)
    if settings["method"] == "selective":
        held = generator(seed, "selective").permutation(held)[
            : max(2, MOST_VALUES // (len(trees) * shape[1]))
        ]
        members, rows = [trees.between(n, n + 1) for n in range(len(trees))], matrix.read(held)
        scores = np.array(
            [Forest([tree], *shape).scores(rows).astype(np.float32) for tree in members]
        )
        trees = Trees.join(
            [
                members[n]
                for n in select_members(scores, samples.targets[held], weights, scaled=True)
            ]
        )
    print(f"kept {len(trees)} of {settings['trees']} trees")
    seconds, nbytes = time.process_time() - started, trees.compact().nbytes
    costs = {
        "train_seconds": seconds,
        "model_bytes": nbytes,
        "tree_bytes": nbytes / len(trees),
        "members": len(trees),
    }
    save_cell(job, Forest([trees], *shape, class_weights=weights), samples, costs)
