"""A batch is one job that makes the results of several, each just as its own job would have.

Only missing results are put in batches, and a batch is no part of their names. So adding one
redoes no other.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordwood.jobs.artefact import SPEC, Artefact
from wordwood.jobs.stage import Job, opened

MADE = "made.json"  # a batch's own output


@dataclass(frozen=True)
class Batch:
    job: Artefact
    members: Sequence[Artefact]


def members(batch: Job, outputs: Sequence[str]) -> Iterator[tuple[Any, Job]]:
    """The stage and the job of each of these results."""
    for output in map(Path, outputs):
        for leftover in output.parent.glob(".*.partial"):
            leftover.unlink()
        output.with_name("job.log").write_text(f"made by {batch.output.with_name('job.log')}\n")
        yield opened(output.with_name(SPEC), batch.threads)
