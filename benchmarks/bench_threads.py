"""The thesis's forest on one thread and on two, in turns."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.harness import Result, timed_in_turns
from benchmarks.synthetic import word_counts
from wordwood import RandomForestClassifier


def measure() -> Iterator[Result]:
    rows, labels = word_counts(100_000, 1000)
    forests = [RandomForestClassifier(60, 17, n_jobs=n, random_state=0) for n in (2, 1)]
    fits = [partial(own.fit, rows.astype(np.float32), labels) for own in forests]
    two, one = timed_in_turns(fits, 2)
    task = "Forest training on two threads, 100,000 rows, 60 trees"
    yield Result(task, "wordwood on one", two, one, "s", 1.8, "the same trees")
