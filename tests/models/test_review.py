"""Calibration, strangeness, blankness and occlusion, on arrays."""

import io

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.distance import cdist, pdist
from scipy.special import softmax
from sklearn.calibration import calibration_curve
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from support import scene, stripes

import wordwood
from wordwood import ImageEncoder, SubwindowsClassifier, SVMClassifier
from wordwood.models.calibration import Calibration, reliability
from wordwood.models.familiarity import Memory, sketched
from wordwood.models.occlusion import explain
from wordwood.models.predictor import Predictor
from wordwood.models.review import is_blank
from wordwood.study.opinions import RIDGE, Judges
from wordwood.study.reviewing import least_probability


def drawn(rng, count=5000):
    """True probabilities, and labels that follow them."""
    true = softmax(3 * rng.normal(size=(count, 4)), axis=1)
    return true, (true.cumsum(axis=1) < rng.random((count, 1))).sum(axis=1)


@pytest.mark.parametrize(
    "bent", [lambda p: 40 * np.log(p) - 7, lambda p: softmax(np.log(p) / 3, 1)]
)
def test_the_true_probabilities_are_found_from_margins_and_from_shares(bent):
    true, labels = drawn(np.random.default_rng(0))
    assert abs(Calibration.fit(bent(true), labels)(bent(true)) - true).max() < 0.03


def test_a_few_right_answers_prove_no_certainty():
    scores, labels = np.tile(np.eye(2), (5, 1)), np.arange(10) % 2
    assert Calibration.fit(scores, labels)(scores).max() == pytest.approx(10 / 11, abs=0.01)


def test_the_reliability_curve_is_scikit_learns():
    true, labels = drawn(np.random.default_rng(1))
    claimed, right = true.max(axis=1), true.argmax(axis=1) == labels
    theirs = calibration_curve(right, claimed, n_bins=15)
    np.testing.assert_allclose(reliability(claimed, right)[:, :0:-1].T, theirs)


@pytest.mark.parametrize("accuracy", [0.85, 0.97])
def test_new_answers_above_the_least_probability_are_as_accurate_as_asked(accuracy):
    rng = np.random.default_rng(2)
    held, new = ((p.max(axis=1), p.argmax(axis=1) == y) for p, y in (drawn(rng), drawn(rng)))
    kept = new[0] >= least_probability(*held, accuracy)
    assert new[1][kept].mean() == pytest.approx(accuracy, abs=0.015)
    assert least_probability(np.full(9, 0.6), np.ones(9, bool), accuracy) > 1


def test_distances_are_scipys_and_a_sketch_about_keeps_them():
    rng = np.random.default_rng(0)
    rows, others = rng.normal(size=(2, 600, 9)) * np.arange(1, 10)
    theirs = cdist(others, rows, "seuclidean", V=rows.var(axis=0)).min(axis=1)
    np.testing.assert_allclose(Memory.of(rows, True).distances(others), theirs, atol=5e-3)
    long = rng.random((12, 30_001))
    np.testing.assert_allclose(pdist(sketched(long)), pdist(long), rtol=0.06)


def test_second_opinions_are_a_ridge_and_neighbours_that_never_saw_the_group():
    rng, labels, groups = (
        np.random.default_rng(0),
        np.arange(90) % 3,
        np.arange(90, dtype="u8") // 2,
    )
    rows = rng.normal(size=(90, 7))
    judges = Judges(rows, labels, groups, 3)
    linear, near = judges.scores(rows[:1], groups[:1])
    others = judges._folds(groups) != judges._folds(groups[:1])
    ridge = Ridge(RIDGE * np.square(rows).sum(axis=1).mean(), fit_intercept=False)
    ridge.fit(rows[others], np.eye(3)[labels[others]] - 1 / 3)
    np.testing.assert_allclose(linear, ridge.predict(rows[:1]))
    far = cdist(rows[:1], rows[2:])[0]
    np.testing.assert_allclose(
        -near[0], [np.sort(far[labels[2:] == c])[:3].mean() for c in range(3)]
    )


@pytest.mark.parametrize("level", [0, 128, 255])
@pytest.mark.parametrize("shape", [(1, 1), (28, 28), (300, 400, 3)])
def test_a_dead_cameras_frames_are_blank(level, shape):
    noisy = (level + np.random.default_rng(0).normal(0, 1.5, shape)).clip(0, 255).astype(np.uint8)
    Image.fromarray(noisy).save(stream := io.BytesIO(), "JPEG")
    assert is_blank(noisy) and is_blank(np.asarray(Image.open(stream)))


def test_a_small_flaw_a_fine_grid_and_a_dim_photo_are_not_blank():
    flawed = np.full((300, 400), 128, np.uint8)
    flawed[101:107, 203:209] = 60
    grid = 255 * np.uint8(np.indices((288, 288)).sum(axis=0) % 2)
    dim = np.asarray(scene(np.random.default_rng(0))) // 8
    assert not any(map(is_blank, (flawed, grid, dim)))


def patched(label, rng):
    """Faint noise, and somewhere a patch of stripes whose angle is the class."""
    picture, (x, y) = rng.normal(128, 6, (96, 96)).astype(np.uint8), rng.integers(0, 73, 2)
    picture[y : y + 24, x : x + 24] = stripes(np.pi * label / 3, rng, 24)
    return picture, (x, y)


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(ImageEncoder(words=40, scales=1, sample=5000), SVMClassifier()),
        SubwindowsClassifier(8, 10, 20_000, stride=3, random_state=0),
    ],
    ids=["words", "subwindows"],
)
def test_the_explanation_peaks_on_the_patch_that_decides(model, tmp_path):
    rng, labels = np.random.default_rng(0), np.arange(60) % 3
    wordwood.save(model.fit([patched(n, rng)[0] for n in labels], labels), tmp_path / "m.h5")
    predictor, hits = Predictor(tmp_path / "m.h5"), 0
    for picture, corner in (patched(label, rng) for label in labels[:30]):
        offset = 96 * np.array(explain(predictor, picture).peak) - corner
        hits += ((offset >= 0) & (offset <= 24)).all()
    assert hits >= 27


@pytest.mark.parametrize("encoding", ["bovw", "vlad", "fisher", "pixels", None])
def test_any_model_of_images_tells_a_blank_one(encoding, tmp_path):
    rng, labels = np.random.default_rng(0), np.arange(8) % 2
    pictures, model = [stripes(label, rng) for label in labels], SubwindowsClassifier(4, 2, 200)
    if encoding:
        model = make_pipeline(ImageEncoder(encoding, words=4), SVMClassifier())
    wordwood.save(model.fit(pictures, labels), tmp_path / "m.h5")
    frames = [np.full((48, 48), level, np.uint8) for level in (0, 128, 255)]
    assert wordwood.load(tmp_path / "m.h5").review([*frames, pictures[0]]).tolist() == [
        "blank"
    ] * 3 + [""]
