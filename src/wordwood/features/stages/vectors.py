"""The job that copies a dataset of ready vectors."""

from wordwood.datasets.samples import Samples
from wordwood.datasets.vectors import read_vectors
from wordwood.features.features_file import write_features
from wordwood.jobs.stage import Input, Job, Stage


class CopyVectors(Stage, rule="vectors", output="features.h5"):
    """Copies ready vectors into a features file, so that methods read them like any other rows."""

    ACTIVITY = "reading vectors"

    samples: Input

    def run(self, job: Job) -> None:
        samples = Samples.load(self.samples)
        write_features(job.output, samples, read_vectors(samples, job.threads))
