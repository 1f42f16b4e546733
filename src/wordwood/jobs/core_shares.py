"""Shares a machine's cores among similar jobs, so that one works while another starts or writes."""

import math
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from wordwood.jobs.artefact import Artefact

_STARTING_SECONDS = 0.3  # of a job's process
# Estimates are rough, so jobs share the cores only as far as that leaves this many turns.
_FEWEST_TURNS = 2


class QueuePlace(NamedTuple):
    """A job's place among those of its dataset, rule and level, counted in jobs of its length."""

    n_jobs: int  # itself among them
    n_later: int

    def share_of(self, cores: int, most_side_by_side: int) -> int:
        """Return the threads for this job. Those of an incomplete last turn get more."""
        side_by_side = max(1, min(self.n_jobs // _FEWEST_TURNS, most_side_by_side))
        threads = math.ceil(cores / side_by_side)
        n_in_last_turn = self.n_jobs % (cores // threads)
        return cores // n_in_last_turn if self.n_later < n_in_last_turn else threads


ALONE = QueuePlace(n_jobs=1, n_later=0)


def queue_places(jobs: Sequence[Artefact]) -> dict[Path, QueuePlace]:
    """Return each job's place, by its folder."""
    queues = defaultdict(list)
    for job in jobs:
        queues[job.dataset, job.stage.RULE, job.level].append(job)
    places = {}
    for queue in queues.values():
        lengths = [_STARTING_SECONDS + job.needs.seconds for job in queue]
        total = later = sum(lengths)
        for job, length in zip(queue, lengths, strict=True):
            later -= length
            places[job.path.parent] = QueuePlace(round(total / length), round(later / length))
    return places
