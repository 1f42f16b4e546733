"""The SVM's jobs: the kernel matrix, which ECBND shares, and one machine for each class."""

import time

from wordwood.jobs.stage import Input, Job, Stage
from wordwood.methods.cell import CellRows, Rows, costs_of
from wordwood.methods.svm.kernels import KERNEL, training_kernel
from wordwood.methods.svm.model import OneVsRest
from wordwood.methods.svm.problem import Problem
from wordwood.methods.svm.train import one_vs_rest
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
        started = time.process_time()
        draw = None if self.negatives == "all" else derive(self.seed, "negatives", self.draw)
        machines, c = one_vs_rest(solver, n_classes, self.c, lambda: problem.folds(self.seed), draw)
        model = OneVsRest(problem.bank(machines))
        seconds = problem.kernel_seconds() + time.process_time() - started
        self.rows.save(job, model, costs_of(seconds, size_of(model.state())), {"c": c})
