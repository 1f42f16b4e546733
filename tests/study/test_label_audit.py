"""The audit's two classifiers against peers, and its memory."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.linear_model import Ridge

from wordwood.datasets.samples import Samples
from wordwood.features.features_file import write_features
from wordwood.features.matrix import FeatureMatrix
from wordwood.models.familiarity import ReferenceRows
from wordwood.study import scored_samples
from wordwood.study.label_audit import (
    RIDGE_PENALTY,
    CrossValidatedRidge,
    NearestNeighbours,
    write_audit,
)
from wordwood.study.scored_samples import ClassScores, ScoredSamples
from wordwood.study.training_reference import TrainingReference

# Class 3 has no rows, class 4 has only those of the last group, and the sizes differ.
TARGETS = np.repeat([2, 0, 1, 0, 5, 4], [40, 20, 20, 6, 2, 2])
GROUPS = np.arange(90, dtype=np.uint64) // 2


def reference_of(n_features):
    sketches = np.random.default_rng(0).normal(size=(90, n_features))
    return sketches, TrainingReference(ReferenceRows.fit(sketches, False), TARGETS, GROUPS, False)


@pytest.mark.parametrize("n_features", [7, 200])
@pytest.mark.parametrize("group", [0, 1000])
def test_the_ridge_is_scikit_learns_without_the_fold_of_the_group(n_features, group):
    sketches, reference = reference_of(n_features)
    ridge, groups = CrossValidatedRidge(reference, 6), np.array([group], np.uint64)
    rows, kept = reference.rows.doubles, ridge.folds(GROUPS) != ridge.folds(groups)
    assert not kept[group == GROUPS].any()
    peer = Ridge(RIDGE_PENALTY * np.square(rows).sum(axis=1).mean())
    peer.fit(rows[kept], np.eye(6)[TARGETS[kept]])
    expected = reference.rows.standardised(sketches[:1]) @ peer.coef_.T
    np.testing.assert_allclose(ridge.scores(sketches[:1], groups), expected, atol=1e-6)


def test_the_neighbours_are_the_nearest_three_of_each_class_in_other_groups():
    sketches, reference = reference_of(7)
    distances = cdist(reference.rows.standardised(sketches[-1:]), reference.rows.doubles)[0]
    means = {label: np.sort(distances[label == TARGETS])[:3].mean() for label in (0, 1, 2, 5)}
    expected = [means.get(label, max(means.values())) for label in range(6)]
    scores = NearestNeighbours(reference, 6).scores(sketches[-1:], GROUPS[-1:])
    np.testing.assert_allclose(-scores[0], expected)


def scored(path, targets, n_classes, first_number):
    rng, count = np.random.default_rng(first_number), len(targets)
    numbers = first_number + np.arange(count, dtype=np.uint64)
    samples = Samples(
        kind="vectors",
        paths=[path.name],
        file_names=[path.name],
        classes=[str(number) for number in range(n_classes)],
        file=np.zeros(count, np.int32),
        row=np.arange(count),
        digests=numbers,
        targets=targets.astype(np.int32),
        groups=numbers,
        mirrored=np.zeros(count, bool),
    )
    write_features(path, samples, [rng.normal(size=(count, 8)).astype(np.float32)])
    scores = ClassScores.of_all_classes(rng.random((count, n_classes), np.float32) - 1, targets)
    return ScoredSamples(samples, scores, FeatureMatrix(path))


@pytest.mark.parametrize(
    "class_sizes", [[700] + [3] * 99, [2] * 600], ids=["one large class", "many classes"]
)
def test_the_audits_memory_is_bounded_for_any_shape_of_classes(class_sizes, tmp_path, monkeypatch):
    """A chunk's distances take under 2 MB here, and one array of all scores up to 6 MB."""
    monkeypatch.setattr(scored_samples, "_VALUES_AT_ONCE", 20_000)
    n_classes = len(class_sizes)
    held_out = scored(tmp_path / "a.h5", np.repeat(range(n_classes), class_sizes), n_classes, 0)
    test = scored(tmp_path / "b.h5", np.arange(n_classes), n_classes, 10**6)
    reference = TrainingReference.choose(held_out.features)
    calibration = held_out.class_scores.fit_calibration()  # this also imports the optimiser
    tracemalloc.start()
    try:
        write_audit(tmp_path / "audit.csv", held_out, test, calibration, reference)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 6e6
    lines = (tmp_path / "audit.csv").read_text().splitlines()
    assert len(lines) == 1 + sum(class_sizes) + n_classes


def test_threads_change_no_line_of_the_audit(tmp_path, monkeypatch):
    monkeypatch.setattr(scored_samples, "_ROWS_AT_ONCE", 16)
    held_out = scored(tmp_path / "a.h5", np.arange(200) % 5, 5, 0)
    test = scored(tmp_path / "b.h5", np.arange(50) % 5, 5, 10**6)
    reference = TrainingReference.choose(held_out.features)
    calibration = held_out.class_scores.fit_calibration()

    def audit(threads):
        sides = [replace(side, threads=threads) for side in (held_out, test)]
        write_audit(tmp_path / "audit.csv", *sides, calibration, reference)
        return (tmp_path / "audit.csv").read_text()

    assert audit(3) == audit(1)
