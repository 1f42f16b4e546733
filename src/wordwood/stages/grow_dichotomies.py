"""Train one block of nested dichotomies."""

import time

import numpy as np

from wordwood.encoding.matrix import Matrix
from wordwood.machine import peak_memory
from wordwood.progress import track
from wordwood.stages.job import Job
from wordwood.svm.dichotomies import DICHOTOMIES, train_tree
from wordwood.svm.machines import Machines
from wordwood.svm.problem import Problem


def run(job: Job) -> None:
    settings, seed = job.settings, job.settings["seed"]
    problem = Problem(Matrix(job.inputs["train"], settings["norm"]), job.inputs.get("kernel"))
    solver = problem.solver(settings["class_weight"], seed, job.threads)
    n_classes, folds = len(problem.matrix.samples.classes), problem.folds(seed)
    trees, clock = [], [time.process_time()]
    for number in track(range(*settings["block"]), "dichotomies"):
        trees.append(train_tree(solver, n_classes, settings["c"], folds, seed, number))
        clock.append(time.process_time())
    orders, machines, sigmoids = zip(*trees, strict=True)
    state = {
        "orders": np.array(orders),
        "machines": Machines.join(machines).state(),
        "sigmoids": np.vstack(sigmoids),
        "seconds": np.diff(clock),
        "memory": peak_memory(),
    }
    DICHOTOMIES.write(job.output, state)
