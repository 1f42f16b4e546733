"""Collect the rows of some samples from other features files."""

from wordwood.datasets.samples import Samples
from wordwood.encoding.gathering import gathered
from wordwood.encoding.matrix import write_features
from wordwood.stages.job import Job


def run(job: Job) -> None:
    samples = Samples.load(job.inputs["samples"])
    write_features(job.output, samples, gathered(samples, job.inputs["sources"]))
