"""Networks, without a download and without PyTorch."""

import json
import os
import platform
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper
from safetensors.numpy import save_file
from scipy.special import erf, softmax
from sklearn.pipeline import make_pipeline
from support import BIN, save, scene

import wordwood
from wordwood import ImageEncoder, InputError, SVMClassifier
from wordwood.features.networks import building
from wordwood.features.networks.int8 import quantise
from wordwood.features.pretrained import session_of

PHOTOS = [np.asarray(scene(np.random.default_rng(n), (28, 28))) for n in range(6)]
WIDTH, MEAN, DEVIATION = 32, [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


@pytest.fixture
def dinov2(tmp_path):
    """A folder with random weights for 2 × 2 patches, and one layer."""
    layer, dense = "encoder.layer.0", {"attention.output.dense": (WIDTH, WIDTH)}
    dense |= {f"attention.attention.{own}": (WIDTH, WIDTH) for own in ("query", "key", "value")}
    dense |= {"mlp.fc1": (64, WIDTH), "mlp.fc2": (WIDTH, 64), "norm1": (WIDTH,), "norm2": (WIDTH,)}
    named = {f"{layer}.{name}": shape for name, shape in dense.items()} | {"layernorm": (WIDTH,)}
    named["embeddings.patch_embeddings.projection"] = WIDTH, 3, 14, 14
    shapes = {f"{name}.weight": shape for name, shape in named.items()}
    shapes |= {f"{name}.bias": shape[:1] for name, shape in named.items()}
    shapes |= {f"{layer}.layer_scale{number}.lambda1": (WIDTH,) for number in (1, 2)}
    shapes |= {
        "embeddings.cls_token": (1, 1, WIDTH),
        "embeddings.position_embeddings": (1, 5, WIDTH),
    }
    rng = np.random.default_rng(0)
    weights = {k: rng.normal(0, 0.2 if s[1:] else 1, s).astype("f") for k, s in shapes.items()}
    (folder := tmp_path / "dinov2").mkdir()
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "dinov2", "hidden_size": WIDTH, "num_attention_heads": 2}
    config |= {"patch_size": 14, "num_hidden_layers": 1, "layer_norm_eps": 1e-6}
    (folder / "config.json").write_text(json.dumps(config))
    return folder, weights


def twin(weights, photo):
    def dense(x, name):
        return x @ weights[f"{name}.weight"].reshape(-1, x.shape[1]).T + weights[f"{name}.bias"]

    def norm(x, name):
        x = (x - x.mean(1, keepdims=True)) / np.sqrt(x.var(1, keepdims=True) + 1e-6)
        return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

    at, pixels = "encoder.layer.0.", ((photo / 255 - MEAN) / DEVIATION).reshape(2, 14, 2, 14, 3)
    x = dense(
        pixels.transpose(0, 2, 4, 1, 3).reshape(4, -1), "embeddings.patch_embeddings.projection"
    )
    x = (
        np.vstack([weights["embeddings.cls_token"][0], x])
        + weights["embeddings.position_embeddings"][0]
    )
    q, k, v = (
        dense(norm(x, at + "norm1"), f"{at}attention.attention.{own}").reshape(5, 2, 16)
        for own in ("query", "key", "value")
    )
    mixed = np.einsum("hab,bhc->ahc", softmax(np.einsum("ahc,bhc->hab", q, k) / 4, axis=2), v)
    x += (
        dense(mixed.reshape(5, -1), at + "attention.output.dense")
        * weights[at + "layer_scale1.lambda1"]
    )
    hidden = dense(norm(x, at + "norm2"), at + "mlp.fc1")
    x += (
        dense(hidden * (1 + erf(hidden / 2**0.5)) / 2, at + "mlp.fc2")
        * weights[at + "layer_scale2.lambda1"]
    )
    tokens = norm(x, "layernorm")
    return {
        "class": tokens[0],
        "mean": tokens[1:].mean(0),
        "both": np.r_[tokens[0], tokens[1:].mean(0)],
    }


@pytest.mark.parametrize("pooling", ["both", "class", "mean"])
@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-3), ("int8", 0.15)])
def test_dinov2_is_its_numpy_twin(dinov2, pooling, precision, tolerance):
    folder, weights = dinov2
    settings = {"size": 28, "precision": precision, "pooling": pooling, "norm": "none"}
    rows = ImageEncoder("pretrained", model=folder, **settings).fit_transform(PHOTOS)
    np.testing.assert_allclose(
        rows, [twin(weights, own)[pooling] for own in PHOTOS], atol=tolerance
    )


def test_a_saved_classifier_holds_its_network(dinov2, tmp_path):
    encoder = ImageEncoder("pretrained", model=dinov2[0], n_jobs=2)
    model = make_pipeline(encoder, SVMClassifier()).fit(PHOTOS, list("abcdef"))
    wordwood.save(model, tmp_path / "model.h5")
    shutil.rmtree(dinov2[0])
    loaded = wordwood.load(tmp_path / "model.h5")
    assert (loaded[0].size, loaded[0].precision) == (168, "int8")
    pictures = PHOTOS * 3 + [np.zeros((1, 1, 3), np.uint8), np.zeros((3, 900, 3), np.uint8)]
    alone = [loaded[0].transform([own])[0] for own in pictures]
    np.testing.assert_array_equal(alone, encoder.transform(pictures))
    assert list(loaded.predict(PHOTOS)) == list("abcdef")


def graph_of(nodes, shape, constants=(), kind=onnx.TensorProto.FLOAT):
    given = [helper.make_tensor_value_info("x", kind, shape)]
    found = [helper.make_tensor_value_info("y", onnx.TensorProto.FLOAT, None)]
    graph = helper.make_graph(nodes, "own", given, found, list(constants))
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


@pytest.mark.parametrize("cpu", [None, "Haswell"])
def test_int8_products_do_not_saturate(tmp_path, cpu):
    """The largest bytes times the largest weights; under qemu, on AVX2 without VNNI."""
    if cpu and (platform.machine() != "x86_64" or not shutil.which("qemu-x86_64")):
        pytest.skip("needs qemu-x86_64 on x86-64")
    weights = numpy_helper.from_array(np.tile(np.float32([1, -1]), (256, 16)), "w")
    quantise(
        graph := graph_of([helper.make_node("MatMul", ["x", "w"], ["y"])], [8, 256], [weights])
    )
    onnx.save(graph, tmp_path / "product.onnx")
    code = """import numpy, onnxruntime
session = onnxruntime.InferenceSession("product.onnx")
print(*session.run(None, {"x": numpy.ones((8, 256), "f")})[0][0])"""
    command = [*["qemu-x86_64", "-cpu", cpu] * bool(cpu), Path(sys.executable), "-c", code]
    printed = subprocess.check_output(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
    assert list(map(float, printed.split())) == pytest.approx([256, -256] * 16, rel=1e-5)


def test_transposed_weights_are_quantised_too():
    weights = np.random.default_rng(0).normal(size=(5, 9)).astype("f")
    nodes = [
        helper.make_node("Transpose", ["w"], ["t"]),
        helper.make_node("MatMul", ["x", "t"], ["y"]),
    ]
    quantise(graph := graph_of(nodes, [1, 9], [numpy_helper.from_array(weights, "w")]))
    assert max(own.ByteSize() for own in graph.graph.initializer) < weights.nbytes / 2
    session = session_of(np.frombuffer(graph.SerializeToString(), np.uint8))
    found = session.run(None, {"x": np.ones((1, 9), "f")})[0][0]
    np.testing.assert_allclose(found, weights.sum(axis=1), atol=0.1)


@pytest.mark.parametrize("shape", [["n", 3, 28, 28], [1, 28, 28, 3], ["n", 3, "h", "w"]])
@pytest.mark.parametrize("kind", [onnx.TensorProto.FLOAT, onnx.TensorProto.UINT8])
def test_a_users_own_file(tmp_path, shape, kind):
    nodes = [helper.make_node("Cast", ["x"], ["y"], to=onnx.TensorProto.FLOAT)]
    onnx.save(graph_of(nodes, shape, kind=kind), tmp_path / "own.onnx")
    (tmp_path / "preprocessor_config.json").write_text('{"image_mean": 0.5, "image_std": 0.25}')
    encoder = ImageEncoder("pretrained", model=tmp_path / "own.onnx", size=28, norm="none")
    means = np.mean(PHOTOS, axis=(1, 2))
    expected = means if kind == onnx.TensorProto.UINT8 else (means / 255 - 0.5) / 0.25
    np.testing.assert_allclose(encoder.fit_transform(PHOTOS), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("operator", "shape", "size", "reason"),
    [
        ("RandomNormalLike", [1, 3, 28, 28], None, "another answer at each call"),
        ("Identity", [1, 100], None, "a batch of pictures"),
        ("Identity", [1, 3, 28, 28], 56, "28 × 28 only"),
        ("Unheard", [1, 3, 28, 28], None, "cannot load"),
    ],
)
def test_a_file_is_refused_for_its_true_reason(tmp_path, operator, shape, size, reason):
    onnx.save(graph_of([helper.make_node(operator, ["x"], ["y"])], shape), tmp_path / "own.onnx")
    with pytest.raises(InputError, match=reason):
        ImageEncoder("pretrained", model=tmp_path / "own.onnx", size=size).fit(PHOTOS)


def test_another_network_without_the_extra_names_the_remedy(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"features\.model.*config\.json"):
        ImageEncoder("pretrained", model=tmp_path).fit(PHOTOS)
    (folder := tmp_path / "vit").mkdir()
    (folder / "config.json").write_text('{"model_type": "vit"}')
    with pytest.raises(InputError, match=r"pip install .\.\[pretrained\]"):
        ImageEncoder("pretrained", model=folder).fit(PHOTOS)


def test_a_hub_that_refuses_is_asked_only_once(tmp_path, monkeypatch):
    for photo, name in zip(PHOTOS, "aaabbb", strict=True):
        save(photo, tmp_path / "photos" / name / f"{photo.sum()}.png")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HUB_OFFLINE": "0"}
        env = os.environ | hub | {"HF_HUB_CACHE": str(tmp_path), "no_proxy": "127.0.0.1"}
        done = subprocess.run(
            [BIN / "wordwood", "init", "photos"],
            cwd=tmp_path,
            env=env,
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0 and "is left out" in done.stdout and "Retry" not in done.stderr
    assert "pretrained" not in (tmp_path / "config.yaml").read_text()
