"""Score the models that share an encoder on rotated, scaled and occluded test images."""

import json

from wordwood.datasets.samples import Samples
from wordwood.evaluation.predictor import Predictor
from wordwood.evaluation.robustness import at_most, errors, points_of
from wordwood.stages.job import Job
from wordwood.store import atomic


def run(job: Job) -> None:
    samples = at_most(Samples.load(job.inputs["test"]), job.settings["images"])
    points = points_of(job.settings)
    found = errors([Predictor(path) for path in job.inputs["models"]], samples, points, job.threads)
    with atomic(job.output) as partial:
        result = {"images": len(samples), "points": points, "errors": found.tolist()}
        partial.write_text(json.dumps(result))
