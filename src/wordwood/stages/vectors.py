"""Copy ready vectors into a features file."""

from wordwood.datasets.samples import Samples
from wordwood.datasets.vectors import read_vectors
from wordwood.encoding.matrix import write_features
from wordwood.stages.job import Job


def run(job: Job) -> None:
    samples = Samples.load(job.inputs["samples"])
    write_features(job.output, samples, read_vectors(samples))
