from types import SimpleNamespace

import numpy as np
import pytest
from sklearn import datasets, ensemble, neighbors, pipeline, preprocessing

from wordwood.datasets.generated import friedman1, waveform
from wordwood.methods.adaboost.train import three_classifiers
from wordwood.methods.baselines.model import Neighbours
from wordwood.methods.baselines.train import (
    Options,
    as_forest,
    dietterich,
    plain_tree,
    pruning_strengths,
)
from wordwood.methods.forest.model import Forest
from wordwood.methods.selective.train import select_members
from wordwood.methods.vote.model import Vote

X, Y = waveform(400, np.random.default_rng(0))
X = X.astype(np.float32)


@pytest.mark.parametrize(
    "peer",
    [
        plain_tree(3, None, 0, 0.02),
        plain_tree(0, None, 0, 0.005),
        ensemble.BaggingClassifier(n_estimators=4, max_features=0.5),
        ensemble.RandomForestRegressor(4),
    ],
)
def test_scikit_learns_trees_score_the_same_once_converted(peer):
    classes = hasattr(peer, "predict_proba")
    peer.fit(X[:200], Y[:200] if classes else Y[:200] * 1.0)
    state = as_forest(peer, 3 * classes).state()
    forest = Forest.from_state(state | {"blocks": list(state["blocks"])})
    expected = peer.predict_proba(X) if classes else peer.predict(X)[:, None]
    np.testing.assert_allclose(forest.scores(X), expected, atol=1e-12)


@pytest.mark.parametrize("depth", [1, None])
def test_no_pruning_strength_leaves_just_the_root(depth):
    strongest = pruning_strengths(X, Y, 3, depth, 0)[0]
    assert plain_tree(3, depth, 0, strongest).fit(X, Y).get_n_leaves() > 1


def test_dietterichs_roots_are_the_20_best_tests():
    rows = X[:120].round()
    gains = {}
    for feature, column in enumerate(rows.T):
        for cut in np.unique(column)[:-1]:
            sides = (np.bincount(Y[:120][side]) for side in (column <= cut, column > cut))
            gains[feature, (column <= cut).sum()] = sum(
                (n[n > 0] * np.log(n[n > 0] / n.sum())).sum() for n in sides
            )
    samples = SimpleNamespace(classes="abc", targets=Y[:120])
    stumps = dietterich(rows, samples, Options(trees=300, depth=1, seed=0)).blocks[0]
    found = {
        (f, (rows[:, f] <= t).sum()) for f, t in zip(stumps.feature, stumps.threshold, strict=True)
    }
    assert found == set(sorted(gains, key=gains.get)[-20:])


def test_neighbours_are_scikit_learns():
    peer = pipeline.make_pipeline(preprocessing.StandardScaler(), neighbors.KNeighborsClassifier(5))
    expected = peer.fit(X[:200], Y[:200]).predict_proba(X[200:])
    np.testing.assert_allclose(
        Neighbours(X[:200], Y[:200], 3, 5).scores(X[200:]), expected, atol=1e-3
    )


def test_the_third_classifier_decides_where_the_first_two_differ():
    model = three_classifiers(X, Y, 3, 2, 0)
    first, second, third = (says for says, _ in model.staged(X))
    assert (first != second).any()
    np.testing.assert_array_equal(
        model.scores(X).argmax(axis=1), np.where(first == second, first, third)
    )


def test_a_vote_weighs_each_members_top_class():
    members = [Neighbours(X[start::4], Y[start::4], 3, 1) for start in range(3)]
    answers = np.array([member.scores(X).argmax(axis=1) for member in members])
    expected = np.tensordot([0.5, 0.3, 0.2], np.eye(3)[answers], 1)
    np.testing.assert_allclose(Vote(members, np.array([5.0, 3, 2])).scores(X), expected)


def test_selection_keeps_the_members_that_know_something():
    rng = np.random.default_rng(0)
    labels = rng.integers(4, size=1000)
    knows = np.arange(60) % 3 == 0
    right = rng.random((60, 1000)) < np.where(knows, 0.6, 0)[:, None]
    scores = np.eye(4)[np.where(right, labels, rng.integers(4, size=right.shape))]
    chosen = select_members(scores, labels)
    assert knows[chosen].all() and 2 < len(chosen) < 20


def test_the_generated_problems_are_the_published_ones():
    rows, targets = friedman1(100_000, 5, np.random.default_rng(0))
    _, theirs = datasets.make_friedman1(100_000, noise=1, random_state=0)
    assert rows.shape[1] == 10
    np.testing.assert_allclose(
        [targets.mean(), targets.std()], [theirs.mean(), theirs.std()], atol=0.08
    )
    # Breiman gives Waveform's Bayes error as 14%, which a linear rule comes close to.
    from sklearn.linear_model import LogisticRegression

    rows, labels = waveform(12_000, np.random.default_rng(0))
    assert (
        0.12
        < 1 - LogisticRegression().fit(rows[:6000], labels[:6000]).score(rows[6000:], labels[6000:])
        < 0.15
    )
