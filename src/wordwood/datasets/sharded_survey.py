"""On a cluster, jobs check new images, and the plan waits for them."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from wordwood.cache import CACHE
from wordwood.datasets.looks import FACTS, blank_thumbnails
from wordwood.datasets.reading import Reading
from wordwood.datasets.survey import IN_SHARDS, SHARD, examine_files
from wordwood.jobs.artefact import Artefact, Needs
from wordwood.jobs.stage import Job, Stage
from wordwood.store import State

_SECONDS_A_BYTE = 3e-8


class Survey(Stage, rule="survey", output="looks.h5"):
    paths: list[str]
    stamps: list[int]  # of the files, so that an edited one is checked again
    reading: dict[str, Any]

    def run(self, job: Job) -> None:
        count, reading = len(self.paths), Reading.of(self.reading)
        found = blank_thumbnails(count), np.zeros(count, FACTS)
        faults = examine_files("images", self.paths, np.arange(count), reading, *found, job.threads)
        causes = {str(row): cause for row, cause in faults.items()}
        CACHE.write(job.output, {"thumbnails": found[0], "facts": found[1], "faults": causes})


class Unsurveyed(Exception):
    """Planning has to start again once `jobs` have run."""

    def __init__(self, jobs: list[Artefact]) -> None:
        self.jobs = jobs


@contextmanager
def in_shards() -> Iterator[None]:
    """Within it, a survey of many new images raises Unsurveyed until jobs have checked them."""
    token = IN_SHARDS.set(_shards)
    try:
        yield
    finally:
        IN_SHARDS.reset(token)


def _shards(
    paths: Sequence[str], new: np.ndarray, stamps: np.ndarray, reading: Reading
) -> Iterator[tuple[np.ndarray, State]]:
    parts, jobs = np.array_split(new, -(-len(new) // SHARD)), []
    for rows in parts:
        own = [paths[row] for row in rows]
        sizes = [path.stat().st_size for path in map(Path, own[::100]) if path.is_file()]
        seconds = len(own) * (0.003 + _SECONDS_A_BYTE * max(sizes, default=0))
        stage = Survey(paths=own, stamps=stamps[rows].tolist(), reading=reading.layout())
        threads = 4 if seconds > 60 else 1
        jobs.append(
            Artefact(stage, "images", "shard", needs=Needs(threads, 5e8 * threads, seconds))
        )
    if not all(job.path.exists() for job in jobs):
        raise Unsurveyed(jobs)
    return zip(parts, (CACHE.read(job.path) for job in jobs), strict=True)
