import numpy as np
import pytest
from scipy import stats

from wordwood.evaluation.paired import Replica, paired_interval


def replica(differences, groups=None):
    count = len(differences)
    return Replica(
        differences, np.full(count, 1 / count), np.arange(count) if groups is None else groups
    )


@pytest.mark.parametrize("count", [3, 40, 900])
def test_the_interval_is_scipys_however_often_a_sample_is_repeated(count):
    a, b = np.random.default_rng(count).normal(size=(2, count))
    expected = pytest.approx(((a - b).mean(), *stats.ttest_rel(a, b).confidence_interval()))
    again = np.arange(count).repeat(4)
    assert paired_interval([replica(a - b)]) == expected
    assert paired_interval([replica((a - b)[again], again)]) == expected
    assert paired_interval([replica(a - b)] * 5) == expected


def test_replicas_that_disagree_give_scipys_interval_of_their_means():
    means = np.array([0.1, -0.05, 0.3, 0.02])
    found = paired_interval([replica(np.full(50, mean)) for mean in means])
    assert found[1:] == pytest.approx(stats.ttest_1samp(means, 0).confidence_interval())


def test_equal_answers_differ_by_nothing_and_one_group_has_no_interval():
    assert paired_interval([replica(np.zeros(9))] * 2) == (0, 0, 0)
    assert np.isnan(paired_interval([replica(np.ones(9), np.zeros(9))])[1:]).all()


@pytest.mark.parametrize("folds", [False, True])
def test_it_covers_the_truth_with_few_groups_and_noisy_replicas(folds):
    rng, groups, covered = np.random.default_rng(0), np.arange(8).repeat(10), 0
    for _ in range(400):
        shared = rng.normal(size=(3, 8))
        replicas = [
            replica(
                shared[n * folds, groups] + rng.normal(0, 0.3) + rng.normal(size=80),
                groups + 8 * n * folds,
            )
            for n in range(3)
        ]
        _, low, high = paired_interval(replicas)
        covered += low <= 0 <= high
    assert covered >= 0.9 * 400
