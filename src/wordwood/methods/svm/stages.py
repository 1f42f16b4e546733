"""The SVM's jobs: the kernel matrix, which ECBND shares, and one machine for each class."""

import time

import numpy as np

from wordwood.jobs.stage import Input, Job, Stage
from wordwood.methods.cell import CellRows, Rows, costs_of
from wordwood.methods.svm.kernels import KERNEL, training_kernel
from wordwood.methods.svm.model import OneVsRest
from wordwood.methods.svm.problem import Problem
from wordwood.methods.svm.train import choose_c, train
from wordwood.seeds import derive
from wordwood.store import size_of


class ComputeKernel(Stage, rule="kernel", output="kernel.h5"):
    SCRATCH = True
    rows: Rows
    kernel: str

    def run(self, job: Job) -> None:
        rows, started = self.rows.matrix.read(), time.process_time()
        gram, width = training_kernel(rows, self.kernel, job.threads)
        found = {"kernel": self.kernel, "gram": gram, "width": width}
        KERNEL.write(job.output, found | {"seconds": time.process_time() - started})


class TrainSvm(Stage, rule="svm"):
    rows: CellRows
    gram: Input | None  # None trains linear machines in chunks
    kernel: str
    c: float | str
    negatives: str
    draw: int
    seed: int

    def run(self, job: Job) -> None:
        problem, n_classes = Problem(self.rows.matrix, self.gram), self.rows.n_classes
        solver = problem.solver(self.rows.class_weight, self.seed, job.threads)
        started, c = time.process_time(), self.c
        draw = None if self.negatives == "all" else derive(self.seed, "negatives", self.draw)
        if isinstance(c, str):
            c = choose_c(solver, n_classes, problem.folds(self.seed), draw)
            print(f"cross-validation chose C = {c}")
        machines = train(solver, n_classes, c, np.arange(len(self.rows.samples)), draw)
        model = OneVsRest(problem.bank(machines))
        seconds = problem.kernel_seconds() + time.process_time() - started
        self.rows.save(job, model, costs_of(seconds, size_of(model.state())), {"c": c})
