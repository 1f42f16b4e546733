"""The jobs that fill a features file with rows that exist already. They load no image library."""

from collections.abc import Sequence

from wordwood.datasets.samples import Samples
from wordwood.datasets.vectors import read_vectors
from wordwood.features.gathering import gathered
from wordwood.features.matrix import write_features
from wordwood.jobs.stage import Input, Job, Stage


class CopyVectors(Stage, rule="vectors", output="features.h5"):
    samples: Input

    def run(self, job: Job) -> None:
        samples = Samples.load(self.samples)
        write_features(job.output, samples, read_vectors(samples))


class Gather(Stage, rule="gather", output="features.h5"):
    samples: Input
    sources: Sequence[Input]

    def run(self, job: Job) -> None:
        samples = Samples.load(self.samples)
        write_features(job.output, samples, gathered(samples, self.sources))
