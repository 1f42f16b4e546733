import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from support import TINY_FEATURES, stripes, write_stripes

from wordwood import ImageEncoder, InputError, read_image


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    return sorted(write_stripes(tmp_path_factory.mktemp("images")).glob("*/*.png"))


def test_it_works_in_a_grid_search_over_a_pipeline(paths):
    grid = {"imageencoder__words": np.array([1, 12]), "imageencoder__norm": ["l2", "power"]}
    search = GridSearchCV(
        make_pipeline(ImageEncoder(), LinearSVC()), grid, cv=2, error_score="raise"
    )
    search.fit(paths, [path.parent.name for path in paths])
    assert search.best_score_ == 1 and search.best_params_["imageencoder__words"] == 12


def test_paths_arrays_and_columns_give_the_same_rows(paths):
    encoder = ImageEncoder(**TINY_FEATURES).fit(paths)
    rows = encoder.transform(paths)
    np.testing.assert_allclose(np.linalg.norm(rows, axis=1), 1, rtol=1e-6)
    column = pd.Series(map(str, paths), index=range(5, 35))
    stack = np.array([read_image(path) for path in paths])
    coloured = [read_image(path, colour=True) for path in paths]
    for form in (column, column.to_frame(), stack, coloured, iter(paths)):
        np.testing.assert_array_equal(encoder.transform(form), rows)
    assert encoder.transform([]).shape == (0, 16) == (0, len(encoder.get_feature_names_out()))


@pytest.mark.parametrize("encoding", ["bovw", "vlad", "fisher", "pixels"])
def test_from_encoder_restores_rows_and_parameters(paths, encoding):
    original = ImageEncoder(encoding, words=5, step=6, pca=10, max_side=40).fit(paths)
    restored = ImageEncoder.from_encoder(original.encoder_, original.norm_)
    np.testing.assert_array_equal(restored.transform(paths), original.transform(paths))
    np.testing.assert_array_equal(clone(restored).fit_transform(paths), original.transform(paths))


@pytest.mark.parametrize("encoding", ["bovw", "fisher"])
@pytest.mark.parametrize("kind", ["tinted", "dyed", "flat"])
def test_colour_tells_apart_classes_that_grey_cannot(encoding, kind):
    rng, labels = np.random.default_rng(0), np.arange(40) % 2
    hues = np.array([[30, -15.3, 0], [-30, 15.3, 0]])  # both add nothing to the grey value
    images = []
    for label in labels:
        grey = 128 + (stripes(rng.integers(2), rng)[..., None] - 128.0) / 2 * (kind != "flat")
        strength = (grey - 128) / 40 if kind == "dyed" else 1
        images.append(np.rint(grey + strength * hues[label]).astype(np.uint8))

    def accuracy(colour):
        encoder = ImageEncoder(encoding, words=48, colour=colour, min_contrast=0.005 * colour)
        return cross_val_score(make_pipeline(encoder, LinearSVC()), images, labels, cv=2).mean()

    assert accuracy(True) >= 0.95 and accuracy(False) <= 0.7


def test_pixels_are_the_image_at_the_usual_size():
    images = [np.arange(12, dtype=np.uint8).reshape(3, 4)] * 2 + [np.full((9, 9), 7, np.uint8)]
    rows = ImageEncoder("pixels").fit_transform(images)
    assert rows.tolist() == [list(range(12))] * 2 + [[7] * 12]


@pytest.mark.parametrize(
    ("settings", "images", "cause"),
    [
        ({"encoding": "fischer"}, None, "did you mean fisher"),
        ({"words": 0}, None, "words"),
        ({"words": [4, 8]}, None, "GridSearchCV"),
        ({}, "a.png", "list of images"),
        ({}, [], "0 images"),
        ({}, [np.zeros((30, 30))], "image 0 is float64"),
        ({}, np.zeros((30, 30), np.uint8), r"for just one"),
        ({}, ["absent.png"], "absent.png"),
    ],
)
def test_bad_input_is_named(paths, settings, images, cause):
    with pytest.raises(InputError, match=cause):
        ImageEncoder(**settings).fit(paths if images is None else images)


def test_it_must_be_fitted(paths):
    with pytest.raises(NotFittedError):
        ImageEncoder().transform(paths)
