"""ECBND's jobs: train blocks of nested dichotomies, and make SB and FBA cells out of those."""

import time
from collections.abc import Sequence

import numpy as np

from wordwood.jobs.stage import Input, Job, Stage
from wordwood.machine import peak_memory
from wordwood.methods.cell import CellRows, Rows
from wordwood.methods.ecbnd.model import Dichotomies
from wordwood.methods.ecbnd.train import DICHOTOMIES, train_tree
from wordwood.methods.svm.machines import Machines
from wordwood.methods.svm.problem import Problem
from wordwood.progress import track
from wordwood.store import size_of
from wordwood.trees.blocks import Block


class GrowDichotomies(Stage, rule="grow_dichotomies", output="dichotomies.h5"):
    rows: Rows
    gram: Input | None
    c: float
    class_weight: str
    block: Block

    def run(self, job: Job) -> None:
        problem, seed = Problem(self.rows.matrix, self.gram), self.block.seed
        solver = problem.solver(self.class_weight, seed, job.threads)
        n_classes, folds = len(self.rows.samples.classes), problem.folds(seed)
        trees, clock = [], [time.process_time()]
        for number in track(range(self.block.first, self.block.end), "dichotomies"):
            trees.append(train_tree(solver, n_classes, self.c, folds, seed, number))
            clock.append(time.process_time())
        orders, machines, sigmoids = zip(*trees, strict=True)
        state = {
            "orders": np.array(orders),
            "machines": Machines.join(machines).state(),
            "sigmoids": np.vstack(sigmoids),
        }
        DICHOTOMIES.write(job.output, state | {"seconds": np.diff(clock), "memory": peak_memory()})


class CutDichotomies(Stage, rule="ecbnd"):
    rows: CellRows
    gram: Input | None
    blocks: Sequence[Input]
    trees: int
    variant: str

    def run(self, job: Job) -> None:
        problem, blocks = (
            Problem(self.rows.matrix, self.gram),
            list(map(DICHOTOMIES.read, self.blocks)),
        )
        orders, sigmoids, seconds = (
            np.concatenate([block[key] for block in blocks])
            for key in ("orders", "sigmoids", "seconds")
        )
        own = slice(self.trees * (orders.shape[1] - 1))
        machines = Machines.join([Machines.from_state(block["machines"]) for block in blocks])[own]
        model = Dichotomies(
            self.variant, orders[: self.trees], problem.bank(machines), sigmoids[own]
        )
        costs = {
            "train_seconds": problem.kernel_seconds() + seconds[: self.trees].sum(),
            "train_memory": max(block["memory"] for block in blocks),
            "model_bytes": size_of(model.state()),
            "tree_bytes": size_of(model.bank.machines.state()) / self.trees,
        }
        self.rows.save(job, model, costs)
