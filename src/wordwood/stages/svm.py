"""Train one SVM for each class against the rest."""

import time

import numpy as np

from wordwood.encoding.matrix import Matrix
from wordwood.models.svm import OneVsRest
from wordwood.seeds import derive
from wordwood.stages.job import Job
from wordwood.stages.training import save_cell
from wordwood.store import size_of
from wordwood.svm import one_vs_rest
from wordwood.svm.problem import Problem


def run(job: Job) -> None:
    settings, seed = job.settings, job.settings["seed"]
    problem = Problem(Matrix(job.inputs["train"], settings["norm"]), job.inputs.get("kernel"))
    samples = problem.matrix.samples
    solver = problem.solver(settings["class_weight"], seed, job.threads)
    started = time.process_time()
    draw = None if settings["negatives"] == "all" else derive(seed, "negatives", settings["draw"])
    c, n_classes = settings["c"], len(samples.classes)
    if c == "cv":
        c = one_vs_rest.choose_c(solver, n_classes, problem.folds(seed), draw)
        print(f"cross-validation chose C = {c}")
    model = OneVsRest(
        problem.bank(one_vs_rest.train(solver, n_classes, c, np.arange(len(samples)), draw))
    )
    seconds = problem.kernel_seconds() + time.process_time() - started
    save_cell(
        job,
        model,
        samples,
        {"train_seconds": seconds, "model_bytes": size_of(model.state())},
        {"c": c},
    )
