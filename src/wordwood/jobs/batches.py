"""A batch is one job that makes the results of several, each just as its own job would have.

Only missing results are put in batches, and a batch is no part of their names. So how results are
batched never causes one to be made again.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordwood.files import write_text
from wordwood.home import LOG, SPEC
from wordwood.jobs.artefact import Artefact, Needs
from wordwood.jobs.integrity import mark_finished
from wordwood.jobs.stage import Input, Job, Stage, open_job
from wordwood.jobs.temporary import release
from wordwood.machine import reset_peak_memory

MADE = "made.json"  # A batch's own output lists the results that it has made.
# These limits apply to the jobs' estimates, which are cautious.
SHORT_JOB_SECONDS = 60
SERIAL_BATCH_SECONDS = 300
_OVERHEAD_SECONDS = 0.05  # of each job in a batch


@dataclass(frozen=True)
class Batch:
    """A planned batch, with the jobs that it stands in for."""

    job: Artefact
    members: Sequence[Artefact]


def members(batch: Job, outputs: Sequence[str]) -> Iterator[tuple[Any, Job]]:
    """Yield the stage and the job of each of these results, for a running batch to make."""
    for output in map(Path, outputs):
        write_text(output.with_name(LOG), f"made by {batch.output.with_name(LOG)}\n")
        yield open_job(output.with_name(SPEC), batch.threads)


class RunSerially(Stage, rule="serial", output=MADE):
    """Runs short jobs one after another, as starting Python for each would take longer."""

    ACTIVITY = "training and scoring models"

    needed: Sequence[Input]  # the inputs that the batch does not make itself
    results: list[str]  # in the order in which they are made
    last_uses: list[list[str]]  # for each result, the temporary results that no later one needs

    def run(self, job: Job) -> None:
        jobs = members(job, self.results)
        for (stage, member), used_up in zip(jobs, self.last_uses, strict=True):
            reset_peak_memory()
            stage.run(member)
            mark_finished(member.output.parent)
            for result in used_up:
                release(Path(result), job.output.parent)
        job.write_json(self.results)


class FinishStudy(RunSerially, rule="serial", output=MADE):
    """The serial batch that ends in a study's reports."""

    ACTIVITY = "finishing the study"


def serial_batches(
    groups: Sequence[Sequence[Artefact]],
    missing: Collection[Path],
    already_batched: Collection[Path],
    cores: int,
) -> Iterator[Batch]:
    """Pack the short jobs of `groups` into as few batches as keep the cores busy.

    Each group lists its jobs parents first, and stays together in one batch.
    """
    batched = set(already_batched)
    short_groups = []
    for group in groups:
        short_jobs = _short_jobs([job for job in group if job.path in missing], batched)
        if short_jobs:
            short_groups.append(short_jobs)
            batched.update(job.path for job in short_jobs)

    # Groups that start equally far from the data are ready at the same time.
    by_level = defaultdict(list)
    for group in sorted(short_groups, key=_seconds, reverse=True):
        by_level[min(job.level for job in group)].append(group)
    for ready_together in by_level.values():
        for jobs in _share_out(ready_together, cores):
            if len(jobs) > 1:
                yield serial_batch(jobs)


def _share_out(groups: list[list[Artefact]], cores: int) -> list[list[Artefact]]:
    """Divide groups of jobs, which come longest first, into shares that take about equally long."""
    total_seconds = sum(_seconds(group) for group in groups)
    n_shares = max(cores, math.ceil(total_seconds / SERIAL_BATCH_SECONDS))
    shares: list[list[Artefact]] = [[] for _ in range(n_shares)]
    for group in groups:
        shortest_share = min(shares, key=_seconds)
        shortest_share.extend(group)
    return shares


def _short_jobs(jobs: Sequence[Artefact], batched: Collection[Path]) -> list[Artefact]:
    """Pick the jobs that are short, and wait for none of `jobs` that another process makes."""
    short_jobs = []
    made_elsewhere: set[Path] = set()
    for job in jobs:
        has_to_wait = any(parent.path in made_elsewhere for parent in job.parents)
        if has_to_wait or job.path in batched or job.needs.seconds > SHORT_JOB_SECONDS:
            made_elsewhere.add(job.path)
        else:
            short_jobs.append(job)
    return short_jobs


def _seconds(jobs: Sequence[Artefact]) -> float:
    return sum(_OVERHEAD_SECONDS + job.needs.seconds for job in jobs)


def serial_batch(
    jobs: list[Artefact],
    prerequisites: Sequence[Artefact] = (),
    threads: int = 1,
    kind: type[RunSerially] = RunSerially,
) -> Batch:
    """Plan the job that runs these jobs in their order, once the `prerequisites` are made."""
    parents = {parent.path: parent for job in jobs for parent in job.parents}
    parents |= {job.path: job for job in prerequisites}
    made_inside = {job.path for job in jobs}
    needed = [parent for path, parent in parents.items() if path not in made_inside]
    needs = Needs(threads, max(job.needs.bytes for job in jobs), _seconds(jobs))
    results = [str(job) for job in jobs]
    stage = kind(needed=needed, results=results, last_uses=_last_uses(jobs))
    return Batch(Artefact(stage, jobs[0].dataset, jobs[-1].name, needs=needs), jobs)


def _last_uses(jobs: list[Artefact]) -> list[list[str]]:
    """For each job of a batch, list the batch's temporary results that it is the last to read.

    One that the batch does not make has to outlive it, in case the batch fails and is tried again.
    """
    temporary = {job.path for job in jobs if job.stage.IS_TEMPORARY}
    last_uses = []
    for job in reversed(jobs):
        used_up = temporary & {parent.path for parent in job.parents}
        temporary -= used_up
        last_uses.append(sorted(map(str, used_up)))
    return last_uses[::-1]
