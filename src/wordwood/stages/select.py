"""Choose the cell that did best on held-out training data, in each split and over all.

The first of equals wins.
"""

import json

import numpy as np

from wordwood.evaluation.stored import read_metrics
from wordwood.stages.job import Job
from wordwood.store import atomic


def run(job: Job) -> None:
    metric = job.settings["metric"]
    scores = [read_metrics(path)[metric] for path in job.inputs["evaluations"]]
    table = np.reshape(scores, (job.settings["splits"], -1))
    by_split = np.nan_to_num(table, nan=-np.inf).argmax(axis=1).tolist()
    best = int(np.nan_to_num(table).sum(axis=0).argmax())
    choice = {"index": best, "by_split": by_split, "metric": metric}
    with atomic(job.output) as partial:
        partial.write_text(json.dumps(choice | {"inner_score": table[:, best].mean()}))
