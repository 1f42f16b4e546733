"""Estimates a run's time on any number of cores, from its processes' times and its graph."""

import heapq
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Pool(NamedTuple):
    """Some tasks that a process shares among threads."""

    threads: int
    tasks: Sequence[float]  # the seconds of each

    def seconds(self, cores: int) -> float:
        """Return the wall time, if each task in turn goes to the thread that is free first."""
        ends = [0.0] * min(self.threads, cores)
        for task in self.tasks:
            heapq.heapreplace(ends, ends[0] + task)
        return max(ends)


@dataclass(eq=False)
class Process:
    """The planner or a job. Its times are seconds of processor time."""

    name: str
    serial: float  # on its main thread
    parallel: float  # on its other threads
    locked: float  # the part of `parallel` in which a thread held Python's lock
    threads: int
    parents: list["Process"] = field(default_factory=list)  # the jobs that it waits for
    pools: Sequence[Pool] = ()  # their tasks are part of `parallel`

    def seconds(self, cores: int) -> float:
        """Return its wall time. Only one thread at a time can hold the lock."""
        threads = min(self.threads, cores)
        in_pools = sum(pool.seconds(threads) for pool in self.pools)
        outside_pools = self.parallel - sum(sum(pool.tasks) for pool in self.pools)
        return self.serial + max(in_pools + outside_pools / threads, self.locked)


def finishing_times(jobs: Sequence[Process], cores: int) -> dict[Process, float]:
    """Schedule the jobs as Snakemake does: in order, once they have their inputs and cores."""
    waiting = list(jobs)
    running: list[tuple[float, int]] = []  # each job's end, and its place in `jobs`
    finished: dict[Process, float] = {}
    now = 0.0
    while waiting or running:
        free_cores = cores - sum(min(jobs[place].threads, cores) for _, place in running)
        for job in list(waiting):
            is_ready = all(parent in finished for parent in job.parents)
            if is_ready and min(job.threads, cores) <= free_cores:
                free_cores -= min(job.threads, cores)
                waiting.remove(job)
                heapq.heappush(running, (now + job.seconds(cores), jobs.index(job)))
        now, place = heapq.heappop(running)
        finished[jobs[place]] = now
    return finished


def run_seconds(planner: Process, jobs: Sequence[Process], cores: int) -> float:
    """Return the run's wall time. No job is taken to run while the planner works."""
    return planner.seconds(cores) + max(finishing_times(jobs, cores).values(), default=0)


def critical_path(jobs: Sequence[Process], cores: int) -> dict[str, float]:
    """Share out the jobs' wall time by name: the time since one job ended goes to the next."""
    seconds: dict[str, float] = {}
    previous_end = 0.0
    for job, end in finishing_times(jobs, cores).items():
        seconds[job.name] = seconds.get(job.name, 0) + end - previous_end
        previous_end = end
    return seconds
