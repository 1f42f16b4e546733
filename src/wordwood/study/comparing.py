"""Is one cell really better than another? Each is paired with the leader, sample by sample."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import cycle, islice

import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.datasets.splits import with_copies_grouped
from wordwood.evaluation.paired import Replica, paired_interval, sample_weights
from wordwood.evaluation.stored import read_outcomes
from wordwood.evaluation.summary import DIFFERENCE, Row
from wordwood.report.tasks import ScoredCell, Task
from wordwood.store import StrPath


def add_differences(task: Task, tests: Mapping[str, StrPath]) -> None:
    """To the rows of its cells. `tests` are the test samples, by their split's table."""

    @cache
    def tested(table: str) -> tuple[np.ndarray, np.ndarray]:
        samples = with_copies_grouped(Samples.load(tests[table]))
        return sample_weights(samples.targets), samples.groups

    leading, leaders = _by_split(task.leader), cache(read_outcomes)

    def replicas(cell: ScoredCell) -> Iterator[Replica]:
        for split, ours in _by_split(cell).items():
            # A method with fewer random draws meets each of the other's.
            pairs = zip(cycle(ours), cycle(leading[split]))
            for own, other in islice(pairs, max(len(ours), len(leading[split]))):
                differences = read_outcomes(own["evaluation"]) - leaders(other["evaluation"])
                yield Replica(differences, *tested(own["split_table"]))

    for cell in task.cells if task.cells[1:] else ():
        mean, low, high = paired_interval(list(replicas(cell)))
        values = mean, low, high, not (low > 0 or high < 0)
        found = {k: v for k, v in zip(DIFFERENCE, values, strict=True) if not math.isnan(v)}
        for row in cell.rows:
            row |= found


def _by_split(cell: ScoredCell) -> dict[int, list[Row]]:
    rows = defaultdict(list)
    for row in cell.rows:
        rows[row["split"]].append(row)
    return rows
