"""How similar jobs share a machine's cores."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from wordwood.jobs.artefact import Needs
from wordwood.jobs.core_shares import queue_places


def shares(seconds, cores, most_side_by_side=100, rule="grow"):
    jobs = [
        SimpleNamespace(
            dataset="d",
            stage=SimpleNamespace(RULE=rule),
            level=0,
            needs=Needs(seconds=length),
            path=Path(str(number), "result.h5"),
        )
        for number, length in enumerate(seconds)
    ]
    return [place.share_of(cores, most_side_by_side) for place in queue_places(jobs).values()]


@pytest.mark.parametrize(
    ("n_jobs", "cores", "most_side_by_side", "expected"),
    [
        (3, 12, 100, [12] * 3),
        (5, 12, 100, [6] * 4 + [12]),
        (26, 12, 100, [1] * 24 + [6] * 2),
        (26, 12, 6, [2] * 24 + [6] * 2),
        (26, 12, 0, [12] * 26),
        (9, 2, 100, [1] * 8 + [2]),
        (9, 1, 100, [1] * 9),
    ],
)
def test_equal_jobs_fill_every_turn(n_jobs, cores, most_side_by_side, expected):
    assert shares([10] * n_jobs, cores, most_side_by_side) == expected


def test_a_long_job_among_short_ones_keeps_all_the_cores():
    assert shares([1000] + [1] * 50, cores=12)[0] == 12
