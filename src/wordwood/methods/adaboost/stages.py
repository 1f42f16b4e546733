"""Boosts stumps or shallow trees."""

import time

from wordwood.datasets.weights import row_weights
from wordwood.jobs.stage import Job, Stage
from wordwood.methods.adaboost.train import adaboost
from wordwood.methods.cell import CellRows, costs_of
from wordwood.store import size_of
from wordwood.trees.growing import tree_seed
from wordwood.trees.trees import importances


class Boost(Stage, rule="adaboost"):
    rows: CellRows
    trees: int
    depth: int
    seed: int

    def run(self, job: Job) -> None:
        rows, labels = self.rows.matrix.read(), self.rows.samples.targets
        weights, started = row_weights(labels, self.rows.weights), time.process_time()
        shape = self.rows.n_classes, self.trees, self.depth
        model, errors, reason = adaboost(
            rows, labels, *shape, weights, tree_seed(self.seed), job.threads
        )
        costs = costs_of(time.process_time() - started, size_of(model.state()), len(errors))
        print(f"{len(errors)} members: {reason}")
        model.training = model.curves(rows, labels)
        rated = importances(model.trees.gains(model.n_features))
        self.rows.save(job, model, costs, {"importances": rated, "stop_reason": reason})
