"""Trains one of the methods that the papers compare with."""

import time

from wordwood.jobs.stage import Job, Stage
from wordwood.methods.cell import CellRows, costs_of
from wordwood.store import size_of


class FitBaseline(Stage, rule="baseline"):
    rows: CellRows
    trees: int
    depth: int | None
    seed: int

    def run(self, job: Job) -> None:
        from wordwood.methods.baselines.train import BASELINES, Options  # it loads scikit-learn

        rows, started = self.rows.matrix.read(), time.process_time()
        options = Options(self.trees, self.depth, self.seed, self.rows.weights)
        model = BASELINES[self.rows.method](rows, self.rows.samples, options)
        nbytes = getattr(model, "nbytes", None) or size_of(model.state())
        self.rows.save(job, model, costs_of(time.process_time() - started, nbytes))
