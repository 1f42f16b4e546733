import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.datasets import load_digits, make_friedman1
from sklearn.utils.estimator_checks import check_estimator
from support import UNMET_CHECKS

import wordwood
from wordwood import ExtraTreesClassifier, ExtraTreesRegressor, RandomForestClassifier

DIGITS, LABELS = load_digits(return_X_y=True)


@pytest.mark.parametrize(
    "kind", [RandomForestClassifier, ExtraTreesClassifier, ExtraTreesRegressor]
)
def test_scikit_learn_checks(kind):
    check_estimator(kind(n_estimators=10), on_skip=None, expected_failed_checks=UNMET_CHECKS)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (
            RandomForestClassifier(max_features=8),
            ensemble.RandomForestClassifier(criterion="entropy"),
        ),
        (RandomForestClassifier(max_features=8, binned=False), ensemble.RandomForestClassifier()),
        (
            ExtraTreesClassifier(),
            ensemble.ExtraTreesClassifier(max_features=5, criterion="entropy"),
        ),
    ],
)
def test_accuracy_is_scikit_learns(ours, theirs):
    scores = [
        model.set_params(random_state=0)
        .fit(DIGITS[::2], LABELS[::2])
        .score(DIGITS[1::2], LABELS[1::2])
        for model in (ours, theirs)
    ]
    assert scores[0] > scores[1] - 0.01


def test_regression_error_and_importances_are_scikit_learns():
    X, y = make_friedman1(1500, noise=1, random_state=0)
    ours = ExtraTreesRegressor(50, random_state=0).fit(X[:500], y[:500])
    theirs = ensemble.ExtraTreesRegressor(50, random_state=0).fit(X[:500], y[:500])
    assert ours.score(X[500:], y[500:]) > theirs.score(X[500:], y[500:]) - 0.015
    np.testing.assert_allclose(ours.feature_importances_, theirs.feature_importances_, atol=0.03)


def test_extra_trees_keep_continuous_values_exact():
    X, y = 1e9 + np.arange(2000.0)[:, None] * 1e-6, np.arange(2000) % 2
    assert ExtraTreesClassifier(3, random_state=0).fit(X, y).score(X, y) == 1


def test_heavier_rows_count_for_more():
    X, y = np.zeros((4, 1)), [0, 0, 0, 1]
    weighted = RandomForestClassifier(2).fit(X, y, [0.5, 0.5, 0, 4.0])
    np.testing.assert_allclose(weighted.predict_proba(X[:1]), [[0.2, 0.8]])


def towns(n, seed):
    rng = np.random.default_rng(seed)
    town = rng.integers(100, size=n)
    return pd.DataFrame(
        {"town": pd.Categorical([f"t{t}" for t in town]), "noise": rng.normal(size=n)}
    ), town % 2


def test_categoricals_are_split_by_subsets_and_matched_by_name(tmp_path):
    X, y = towns(2000, 0)
    model = ExtraTreesClassifier(20, random_state=0).fit(X, y)
    X, y = towns(50, 1)  # fewer categories, so other codes
    assert model.score(X, y) > 0.95
    model.save(tmp_path / "m.h5")
    np.testing.assert_array_equal(
        wordwood.load(tmp_path / "m.h5").predict_proba(X), model.predict_proba(X)
    )
    assert model.predict(pd.DataFrame({"town": ["new"], "noise": [0.0]}))[0] in (0, 1)


def test_a_subset_test_is_not_a_threshold():
    X = pd.DataFrame({"c": pd.Categorical(list("abc") * 5)})
    y = np.array([0, 1, 0] * 5)
    stumps = ExtraTreesClassifier(60, max_depth=1, random_state=0).fit(X, y)
    leaves = stumps.apply(X[:3])
    assert ((leaves[0] == leaves[2]) & (leaves[0] != leaves[1])).any()


def test_with_k_1_refilled_trees_equal_regrown_ones():
    X, other = DIGITS[:300], DIGITS[:300].sum(axis=1)
    grown = ExtraTreesClassifier(5, 1, random_state=0).fit(X, LABELS[:300])
    afresh = ExtraTreesRegressor(5, 1, random_state=0).fit(X, other)
    np.testing.assert_allclose(
        grown.refill(X, other, regression=True).predict(DIGITS), afresh.predict(DIGITS)
    )
    back = afresh.refill(X, LABELS[:300], regression=False)
    np.testing.assert_array_equal(back.predict_proba(DIGITS), grown.predict_proba(DIGITS))
    with pytest.raises(ValueError, match="no row"):
        grown.refill(X[:10], LABELS[:10])


def test_similarity_is_the_share_of_shared_leaves():
    model = ExtraTreesClassifier(7, random_state=0).fit(DIGITS, LABELS)
    a, b = model.apply(DIGITS[:30]), model.apply(DIGITS[20:60])
    np.testing.assert_allclose(
        model.similarity(DIGITS[:30], DIGITS[20:60]), (a[:, None] == b).mean(axis=2)
    )


@pytest.mark.parametrize(
    "labels", [LABELS, LABELS.astype(str), LABELS > 4, LABELS.astype(str).astype(object)]
)
def test_a_saved_forest_comes_back_the_same(tmp_path, labels):
    model = RandomForestClassifier(5, 6, random_state=0).fit(DIGITS, labels)
    model.save(tmp_path / "m.h5")
    loaded = wordwood.load(tmp_path / "m.h5")
    assert loaded.get_params() == model.get_params()
    assert loaded.predict(DIGITS).dtype == model.predict(DIGITS).dtype
    np.testing.assert_array_equal(loaded.predict_proba(DIGITS), model.predict_proba(DIGITS))
    np.testing.assert_array_equal(loaded.feature_importances_, model.feature_importances_)
