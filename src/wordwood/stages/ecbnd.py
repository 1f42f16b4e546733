"""Make one ECBND cell, SB or FBA, out of its first T dichotomies."""

import numpy as np

from wordwood.encoding.matrix import Matrix
from wordwood.models.ecbnd import Dichotomies
from wordwood.stages.job import Job
from wordwood.stages.training import save_cell
from wordwood.store import size_of
from wordwood.svm.dichotomies import DICHOTOMIES
from wordwood.svm.machines import Machines
from wordwood.svm.problem import Problem


def run(job: Job) -> None:
    settings, n_trees = job.settings, job.settings["trees"]
    problem = Problem(Matrix(job.inputs["train"], settings["norm"]), job.inputs.get("kernel"))
    blocks = [DICHOTOMIES.read(path) for path in job.inputs["blocks"]]
    orders, sigmoids, seconds = (
        np.concatenate([block[key] for block in blocks])
        for key in ("orders", "sigmoids", "seconds")
    )
    own = slice(n_trees * (orders.shape[1] - 1))
    machines = Machines.join([Machines.from_state(block["machines"]) for block in blocks])[own]
    variant = settings["method"].removeprefix("ecbnd_")
    model = Dichotomies(variant, orders[:n_trees], problem.bank(machines), sigmoids[own])
    costs = {
        "train_seconds": problem.kernel_seconds() + seconds[:n_trees].sum(),
        "train_memory": max(block["memory"] for block in blocks),
        "model_bytes": size_of(model.state()),
        "tree_bytes": size_of(model.bank.machines.state()) / n_trees,
    }
    save_cell(job, model, problem.matrix.samples, costs)
