"""All but the first test need the `pretrained` extra; the last fetches DINOv2-small."""

import re

import numpy as np
import pytest
from PIL import Image
from skimage import data
from sklearn.pipeline import make_pipeline

import wordwood
from wordwood import ImageEncoder, InputError, RandomForestClassifier
from wordwood.features import hub, pretrained

PHOTOS = [data.chelsea(), data.coffee(), data.astronaut(), data.rocket()]


def test_without_the_extra_the_remedy_is_named(monkeypatch):
    monkeypatch.setattr(hub, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"pip install .\.\[pretrained\]"):
        ImageEncoder("pretrained", model="any").fit(PHOTOS)


@pytest.fixture
def transformers():
    return pytest.importorskip("transformers", reason="needs the pretrained extra")


@pytest.mark.parametrize("kind", ["transformer", "convolutional"])
def test_a_folder_is_used_and_a_change_to_it_is_noticed(transformers, tmp_path, kind):
    sizes = {"num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 8}
    config = {
        "transformer": transformers.ViTConfig(hidden_size=16, **sizes),
        "convolutional": transformers.ResNetConfig(hidden_sizes=[8, 16], depths=[1, 1]),
    }[kind]
    network, processor = (
        transformers.AutoModel.from_config(config),
        transformers.ViTImageProcessor(),
    )
    network.save_pretrained(tmp_path)
    processor.save_pretrained(tmp_path)
    encoder = ImageEncoder("pretrained", model=tmp_path, norm="none", n_jobs=2).fit(PHOTOS)
    slivers = [np.zeros((1, 1), np.uint8), np.zeros((3, 900), np.uint8)]
    rows = encoder.transform(PHOTOS * 3 + slivers)
    assert rows.shape == (14, 16) and np.isfinite(rows).all()
    np.testing.assert_array_equal(rows[9], encoder.set_params(n_jobs=1).transform(PHOTOS[1:2])[0])
    output = network.eval()(**processor(Image.fromarray(PHOTOS[0]), return_tensors="pt"))
    expected = output.last_hidden_state[0, 0] if kind == "transformer" else output.pooler_output
    np.testing.assert_allclose(rows[0], expected.detach().numpy().ravel(), atol=1e-4)

    transformers.AutoModel.from_config(config).save_pretrained(tmp_path)
    pretrained._load.cache_clear()
    with pytest.raises(InputError, match="has changed"):
        encoder.transform(PHOTOS)


def test_a_folder_without_a_model_is_refused(transformers, tmp_path):
    with pytest.raises(InputError, match=r"features\.model.*config\.json"):
        ImageEncoder("pretrained", model=tmp_path).fit(PHOTOS)


def test_dinov2_knows_a_picture_again_and_its_commit_is_saved(transformers, tmp_path):
    forest = RandomForestClassifier(split="oblique", random_state=0)
    pipeline = make_pipeline(ImageEncoder("pretrained"), forest).fit(PHOTOS, list("abcd"))
    wordwood.save(pipeline, tmp_path / "model.h5")
    loaded = wordwood.load(tmp_path / "model.h5")
    assert loaded[0].model == "facebook/dinov2-small"
    assert re.fullmatch("[0-9a-f]{40}", loaded[0].revision)
    assert list(loaded.predict([photo[40:, :40:-1] for photo in PHOTOS])) == list("abcd")
