"""The jobs that fill a features file with rows that exist already. They load no image library."""

from collections.abc import Sequence
from pathlib import Path

from wordwood.datasets.samples import Samples
from wordwood.datasets.vectors import read_vectors
from wordwood.features.gathering import find, gathered
from wordwood.features.matrix import PICKED, PICKED_FILE, Matrix, write_features
from wordwood.jobs.stage import Input, Job, Stage
from wordwood.store import Link


class CopyVectors(Stage, rule="vectors", output="features.h5"):
    samples: Input

    def run(self, job: Job) -> None:
        samples = Samples.load(self.samples)
        write_features(job.output, samples, read_vectors(samples), 0)


class Gather(Stage, rule="gather", output="features.h5"):
    samples: Input
    sources: Sequence[Input]

    def run(self, job: Job) -> None:
        samples = Samples.load(self.samples)
        write_features(
            job.output, samples, gathered(samples, self.sources), Matrix(self.sources[0]).seconds
        )


class Pick(Stage, rule="pick", output=PICKED_FILE):
    samples: Input
    sources: Sequence[Input]

    def run(self, job: Job) -> None:
        samples, sources = Samples.load(self.samples), list(map(Matrix, self.sources))
        rows = find(samples, [own.samples for own in sources])
        if (earlier := sources[0].picked) is not None:  # of picked rows, which come alone
            rows = earlier[rows]
        files = [Link(Path(own.path)) for source in sources for own in source.files]
        PICKED.write(job.output, {"samples": samples.state(), "sources": files, "rows": rows})
