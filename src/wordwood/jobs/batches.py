"""A batch is one job that makes the results of several, each just as its own job would have.

Only missing results are put in batches, and a batch is no part of their names. So adding one
redoes no other.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wordwood.jobs.artefact import SPEC, Artefact, Needs
from wordwood.jobs.stage import Input, Job, Stage, opened
from wordwood.machine import forget_peak_memory

MADE = "made.json"  # a batch's own output
SHORT_SECONDS, CHAIN_SECONDS = 60, 300  # by their cautious estimates, of a job and of a chain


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


class Chain(Stage, rule="chain", output=MADE):
    needed: Sequence[Input]
    results: list[str]  # in the order in which they are made

    def run(self, job: Job) -> None:
        for stage, own in members(job, self.results):
            forget_peak_memory()
            stage.run(own)
        job.write_json(self.results)


def chained(
    groups: Sequence[Sequence[Artefact]],
    missing: Collection[Path],
    taken: Collection[str],
    cores: int,
) -> Iterator[Batch]:
    """As few processes as keep the cores busy. A group's jobs, parents first, stay together."""
    seen = set(taken)
    chains = [_short(jobs, missing, seen) for jobs in groups]
    by_level = defaultdict(list)  # groups that start equally far from the data are ready together
    for jobs in sorted(filter(None, chains), key=_seconds, reverse=True):
        by_level[min(node.level for node in jobs)].append(jobs)
    for alike in by_level.values():
        count = max(cores, math.ceil(sum(map(_seconds, alike)) / CHAIN_SECONDS))
        shares: list[list[Artefact]] = [[] for _ in range(count)]
        for jobs in alike:
            min(shares, key=_seconds).extend(jobs)
        yield from (_chain(jobs) for jobs in shares if jobs[1:])


def _short(jobs: Sequence[Artefact], missing: Collection[Path], taken: set[str]) -> list[Artefact]:
    """Those that are missing and short, and wait for none that is left to another process."""
    own, left = [], set()
    for node in (node for node in jobs if node.path in missing):
        waits = any(parent.path in left for parent in node.parents)
        if waits or str(node) in taken or node.needs.seconds > SHORT_SECONDS:
            left.add(node.path)
        else:
            own.append(node)
    taken.update(map(str, own))
    return own


def _seconds(jobs: Sequence[Artefact]) -> float:
    return sum(0.05 + node.needs.seconds for node in jobs)


def _chain(jobs: list[Artefact]) -> Batch:
    parents = {parent.path: parent for node in jobs for parent in node.parents}
    inside = {node.path for node in jobs}
    needed = [parent for path, parent in parents.items() if path not in inside]
    needs = Needs(1, max(node.needs.bytes for node in jobs), _seconds(jobs))
    stage = Chain(needed=needed, results=list(map(str, jobs)))
    return Batch(Artefact(stage, jobs[0].dataset, jobs[-1].name, needs=needs), jobs)


class Round(Stage, rule="round", output="done.json"):
    """Ends once these results are made. The plan then goes on from what they say."""

    results: Sequence[Input]

    def run(self, job: Job) -> None:
        job.write_json(len(self.results))
