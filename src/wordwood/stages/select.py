"""Choose the cell that did best on held-out training data. The first of equals wins."""

import json

import numpy as np

from wordwood.evaluation.stored import read_metrics
from wordwood.stages.job import Job
from wordwood.store import atomic


def run(job: Job) -> None:
    metric = job.settings["metric"]
    scores = [read_metrics(path)[metric] for path in job.inputs["evaluations"]]
    best = int(np.nan_to_num(scores, nan=-np.inf).argmax())
    with atomic(job.output) as partial:
        partial.write_text(
            json.dumps({"index": best, "metric": metric, "inner_score": scores[best]})
        )
