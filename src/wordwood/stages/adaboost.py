"""Boost stumps or shallow trees."""

import time

from wordwood.datasets.weights import row_weights
from wordwood.encoding.matrix import Matrix
from wordwood.ensembles.boosting import adaboost
from wordwood.seeds import derive
from wordwood.stages.job import Job
from wordwood.stages.training import save_cell
from wordwood.store import size_of


def run(job: Job) -> None:
    settings = job.settings
    matrix = Matrix(job.inputs["train"], settings["norm"])
    rows, samples, started = matrix.read(), matrix.samples, time.process_time()
    weights, n_classes = row_weights(samples, settings["class_weight"]), len(samples.classes)
    model, errors, reason = adaboost(
        rows,
        samples.targets,
        n_classes,
        settings["trees"],
        settings["depth"],
        weights,
        derive(settings["seed"], "trees"),
        job.threads,
    )
    seconds, nbytes = time.process_time() - started, size_of(model.state())
    print(f"{len(errors)} members: {reason}")
    model.training = model.curves(rows, samples.targets)
    importances = model.trees.importances(model.n_features)
    costs = {"train_seconds": seconds, "model_bytes": nbytes, "tree_bytes": nbytes / len(errors)}
    save_cell(
        job,
        model,
        samples,
        costs,
        {"importances": importances / (importances.sum() or 1), "stop_reason": reason},
    )
