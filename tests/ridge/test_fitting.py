"""Ridge regression and its held-out predictions, against refitting scikit-learn's."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge

from wordwood.ridge import equations, fitting, held_out, inverses
from wordwood.ridge.fitting import fit_ridge
from wordwood.ridge.problem import RidgeProblem

PENALTIES = [0.1, 3, 100]


def draw(n_rows, n_features, seed=0, most_in_group=4):
    """Return rows that are off centre, three targets, uneven weights and uneven groups."""
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(n_rows, n_features)) + 0.5
    targets = rows[:, :3] + rng.normal(2, 0.7, (n_rows, 3))
    sizes = rng.integers(1, most_in_group + 1, n_rows)
    groups = rng.permutation(np.repeat(7 * np.arange(n_rows), sizes)[:n_rows])
    return rows, targets, rng.uniform(0.3, 3, n_rows), groups


def problem_of(rows, targets, weights, groups):
    return RidgeProblem(rows.__getitem__, targets.__getitem__, rows.shape[1], weights, groups)


def refitted(rows, targets, weights, groups, penalty):
    predictions = np.empty(targets.shape)
    for group in np.unique(groups):
        left_out = groups == group
        peer = Ridge(penalty).fit(rows[~left_out], targets[~left_out], weights[~left_out])
        predictions[left_out] = peer.predict(rows[left_out])
    return predictions


def fit_with_held_out(data, penalties, **options):
    shifts = np.empty(data[1].shape)
    fit = fit_ridge(problem_of(*data), penalties, shifts=shifts, **options)
    return fit, data[0] @ fit.coefficients + fit.intercepts + shifts


@pytest.fixture(params=["whole", "in tiles"])
def either_factorisation(request, monkeypatch):
    if request.param == "in tiles":
        monkeypatch.setattr(inverses, "_TILE", 7)
        for module in (inverses, equations):
            monkeypatch.setattr(module, "MOST_EQUATIONS_FOR_LAPACK", 4)


@pytest.mark.usefixtures("either_factorisation")
@pytest.mark.parametrize("penalties", [PENALTIES, [3]], ids=["several", "one"])
@pytest.mark.parametrize("n_features", [5, 40, 90, 1100])
@pytest.mark.parametrize("most_in_group", [1, 6])
def test_the_fit_its_penalty_and_its_held_out_predictions(penalties, n_features, most_in_group):
    rows, targets, weights, _ = data = draw(40, n_features, most_in_group=most_in_group)
    fit, predictions = fit_with_held_out(data, penalties)
    expected = {penalty: refitted(*data, penalty) for penalty in penalties}
    errors = {key: weights @ np.square(value - targets).sum(1) for key, value in expected.items()}
    assert fit.penalty == min(errors, key=errors.get)
    tolerance = 1e-4 if n_features > 1024 else 1e-9
    np.testing.assert_allclose(predictions, expected[fit.penalty], atol=tolerance)
    peer = Ridge(fit.penalty).fit(rows, targets, weights)
    np.testing.assert_allclose(fit.coefficients, peer.coef_.T, atol=tolerance)
    np.testing.assert_allclose(fit.intercepts, peer.intercept_, atol=tolerance)


@pytest.mark.parametrize("penalties", [PENALTIES, [3]])
def test_groups_that_are_larger_than_the_features(penalties, monkeypatch):
    monkeypatch.setattr(held_out, "_ROWS_AT_ONCE", 8)
    data = draw(120, 6, most_in_group=40)
    assert np.unique(data[3], return_counts=True)[1].max() > 16
    fit, predictions = fit_with_held_out(data, penalties)
    np.testing.assert_allclose(predictions, refitted(*data, fit.penalty), atol=1e-9)


@pytest.mark.parametrize(("n_features", "rows_at_once"), [(6, 512), (6, 8), (200, 512)])
def test_stratified_predictions_keep_the_mean_target(n_features, rows_at_once, monkeypatch):
    monkeypatch.setattr(held_out, "_ROWS_AT_ONCE", rows_at_once)
    rows, targets, weights, groups = data = draw(120, n_features, most_in_group=40)
    shifts = np.empty(targets.shape)
    fit = fit_ridge(replace(problem_of(*data), stratified=True), PENALTIES, shifts=shifts)
    expected = refitted(*data, fit.penalty) + np.average(targets, axis=0, weights=weights)
    for group in np.unique(groups):
        others = groups != group
        expected[~others] -= np.average(targets[others], axis=0, weights=weights[others])
    predictions = rows @ fit.coefficients + fit.intercepts + shifts
    np.testing.assert_allclose(predictions, expected, atol=1e-9)


def test_many_long_rows_give_the_mean_of_blocks_with_exact_held_out_predictions():
    rows, targets, weights, groups = data = draw(60, 30)
    fit, predictions = fit_with_held_out(data, [3], max_equations=25)
    blocks = fitting._blocks(problem_of(*data), 3, None)
    assert sum(len(np.unique(groups[block])) for block in blocks) == len(np.unique(groups))

    def mean_prediction(left_out, new_rows):
        kept = [block[~left_out[block]] for block in blocks]
        peers = [Ridge(3).fit(rows[part], targets[part], weights[part]) for part in kept]
        return np.mean([peer.predict(new_rows) for peer in peers], axis=0)

    whole = mean_prediction(np.zeros(60, bool), rows)
    np.testing.assert_allclose(rows @ fit.coefficients + fit.intercepts, whole, atol=1e-9)
    for group in np.unique(groups)[:5]:
        left_out = groups == group
        expected = mean_prediction(left_out, rows[left_out])
        np.testing.assert_allclose(predictions[left_out], expected, atol=1e-9)


@pytest.mark.parametrize("best", range(7))
def test_a_large_system_finds_the_best_penalty_without_trying_all(best):
    tried = set()

    def error_of(penalty):
        tried.add(penalty)
        return np.inf if penalty < best else penalty  # as if the smaller could not be factorised

    assert fitting._descend(range(7), error_of) == best
    assert len(tried) < 7


def test_a_penalty_that_rounding_swamps_is_passed_over(monkeypatch):
    monkeypatch.setattr(equations, "MOST_EQUATIONS_FOR_LAPACK", 4)
    rows, targets, weights, groups = draw(20, 1100)
    twice = np.tile(rows, (2, 1)), np.tile(targets, (2, 1)), np.tile(weights, 2), np.tile(groups, 2)
    assert fit_ridge(problem_of(*twice), [1e-30, 1e-20, 100]).penalty == 100


@pytest.mark.usefixtures("either_factorisation")
@pytest.mark.parametrize("shape", [(150, 70), (70, 150)])
def test_threads_change_no_bit(shape, monkeypatch):
    monkeypatch.setattr(equations, "_TILE", 32)
    monkeypatch.setattr(held_out, "_ROWS_AT_ONCE", 16)
    data = draw(*shape)
    alone, together = (fit_with_held_out(data, PENALTIES, threads=n) for n in (1, 3))
    np.testing.assert_array_equal(alone[0].coefficients, together[0].coefficients)
    np.testing.assert_array_equal(alone[1], together[1])
    np.testing.assert_allclose(alone[1], refitted(*data, alone[0].penalty), atol=1e-9)


def test_one_group_has_nothing_to_hold_out():
    rows, targets, weights, _ = draw(10, 3)
    fit, predictions = fit_with_held_out((rows, targets, weights, np.zeros(10)), PENALTIES)
    assert fit.penalty == 3 and np.isfinite(predictions).all()


def test_the_rows_are_never_all_in_memory():
    n_rows, n_features = 100_000, 100
    table = np.random.default_rng(0).normal(size=(1009, n_features))
    problem = RidgeProblem(
        features=lambda rows: table[rows % 1009],
        targets=lambda rows: table[rows % 1009, :1],
        n_features=n_features,
        weights=np.ones(n_rows),
        groups=np.arange(n_rows),
    )
    shifts = np.empty((n_rows, 1))
    tracemalloc.start()
    fit = fit_ridge(problem, PENALTIES, shifts=shifts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert fit.coefficients[0, 0] == pytest.approx(1, abs=1e-4)
    assert peak < n_rows * n_features * 8 / 4
