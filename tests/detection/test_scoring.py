import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve

from wordwood.detection._overlaps import find_owners
from wordwood.detection.merging import merge
from wordwood.detection.scoring import tally


@pytest.mark.parametrize("of_smaller", [False, True])
def test_the_grid_finds_the_owners_that_all_pairs_give(of_smaller):
    rng = np.random.default_rng(0)
    corners, sides = rng.uniform(-20, 400, (700, 2)), 6 * 25 ** rng.random((700, 1)) * [1, 0.7]
    boxes, areas, owners = np.hstack([corners, corners + sides]), sides.prod(axis=1), []
    for index, box in enumerate(boxes):
        common = (np.minimum(box, boxes)[:, 2:] - np.maximum(box, boxes)[:, :2]).clip(0).prod(1)
        whole = np.minimum(areas, areas[index]) if of_smaller else areas + areas[index] - common
        near = np.flatnonzero(common[:index] >= 0.3 * whole[:index])
        owners.append(next((other for other in near if owners[other] == other), index))
    assert find_owners(boxes, 0.3, of_smaller).tolist() == owners


def test_hits_merge_into_weighted_boxes():
    boxes = np.array([[0.0, 0, 20, 20], [4, 0, 24, 20], [50, 50, 70, 70], [8, 8, 14, 14]])
    merged = merge(boxes, np.float32([2, 0, 4, 1]))
    assert merged.tolist() == [[50, 50, 70, 70, 5], [1, 0, 21, 20, 4]]


def test_a_case_worked_by_hand():
    truth = [np.array([[0, 0, 10, 10], [20, 0, 30, 10], [40, 0, 50, 10]]), np.zeros((0, 4))]
    # A hit at IoU 0.3, its repeat, a near miss and a hit; and an alarm in the empty scene.
    first = np.array([[0, 0, 10, 3, 9], [0, 0, 10, 10, 8], [20, 0, 30, 2.9, 6], [40, 0, 50, 10, 5]])
    result = tally([first[::-1], np.array([[0, 0, 10, 10, 7]])], truth)
    assert result.hits.tolist() == [1, 1, 1, 1, 2]
    assert result.false_alarms.tolist() == [0, 1, 2, 3, 3]
    assert result.average_precision == pytest.approx((1 + 2 / 5) / 3)
    assert tally([np.zeros((0, 5))] * 2, truth).average_precision == 0


def test_curves_with_ties_are_those_of_scikit_learn():
    rng = np.random.default_rng(1)
    right = rng.random(200) < 0.4
    scores = rng.integers(10, size=200) + 3 * right
    found = [np.array([[0, 0, 9, 9, score]]) for score in scores]
    result = tally(found, [np.array([[0, 0, 9, 9]])[: int(r)] for r in right])
    precision, recall, _ = precision_recall_curve(right, scores)
    assert result.precision == pytest.approx(precision[-2::-1])
    assert result.recall == pytest.approx(recall[-2::-1])


def test_a_loose_box_is_right_only_at_the_lower_overlap():
    found, truth = [np.array([[0.0, 0, 10, 4, 1]])], [np.array([[0, 0, 10, 10]])]
    assert [tally(found, truth, overlap).average_precision for overlap in (0.3, 0.5)] == [1, 0]
