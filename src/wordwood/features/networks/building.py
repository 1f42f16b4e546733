"""Makes the encoder of a network: built from DINOv2's weights, exported, or read from a file."""

import json
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from safetensors import SafetensorError

from wordwood.cache import remembered
from wordwood.errors import InputError, about
from wordwood.features.networks import dinov2
from wordwood.features.networks.hub import Network, locate, preprocessing_of
from wordwood.features.networks.int8 import quantise
from wordwood.features.pretrained import Pretrained, input_of, session_of
from wordwood.jobs.fingerprint import fingerprint
from wordwood.names import short_hash
from wordwood.store import State

EXPORTING = "wordwood.features.networks.exporting"  # by name, so that DINOv2 rests on no PyTorch
DINOV2_SIZE, USUAL_SIZE = 168, 224
IMAGENET = {"image_mean": [0.485, 0.456, 0.406], "image_std": [0.229, 0.224, 0.225]}


@cache
def build(network: Network) -> Pretrained:
    path, _, revision = locate(network.model, network.revision)
    if revision != network.revision:
        raise InputError(f"{network.model}: the network has changed or moved since it was chosen")
    with about(f"features.model: {network.model}"):
        size = None if isinstance(network.size, str) else network.size
        found = _from_file(path, size) if path.is_file() else _from_folder(path, revision, size)
        precision = found["precision"] if network.precision == "auto" else network.precision
        if precision == "int8":
            quantise(graph := onnx.load_from_string(found["graph"].tobytes()))
            found = found | _stored(graph)
        settings = asdict(network) | {"size": found["height"], "precision": precision}
        return Pretrained.tried(found | settings)


def _stored(graph: onnx.ModelProto) -> State:
    return {"graph": np.frombuffer(graph.SerializeToString(), np.uint8)}


def _state(
    graph: onnx.ModelProto, shape: list[int], colours: np.ndarray, best: str = "float32"
) -> State:
    """`best` is the precision by default: int8 only where its accuracy was measured."""
    return _stored(graph) | {
        "height": shape[0],
        "width": shape[1],
        "colours": colours,
        "precision": best,
    }


def _from_folder(folder: Path, revision: str, size: int | None) -> State:
    config = _read(folder / "config.json")
    if config.get("model_type") == "dinov2":
        patch = config["patch_size"]
        if size and size % patch:
            raise InputError(f"features.size has to be a multiple of its patches' {patch} pixels")
        side = size or DINOV2_SIZE // patch * patch
        with suppress(KeyError, TypeError, OSError, SafetensorError):  # a variant, then
            return _state(
                dinov2.graph(folder, config, side), [side, side], _colours(folder), "int8"
            )
    needed = ["torch", "transformers", "onnxscript", *["timm"] * ("pretrained_cfg" in config)]

    def export() -> State:
        if missing := [name for name in needed if not find_spec(name)]:
            remedy = "'.[pretrained]'" + " timm" * ("timm" in needed)
            raise InputError(
                f"is exported once, and that needs {', '.join(missing)}; run `pip install "
                f"{remedy}` in wordwood's checkout"
            )
        graph, side, colours = import_module(EXPORTING).exported(folder, size)
        return _state(graph, [side, side], colours)

    return remembered(_export_file(revision, size), fingerprint(EXPORTING)[0], export)


def _export_file(*key: Any) -> Path:
    """Beside the hub client's own cache, so that all studies share it."""
    from huggingface_hub import cached_assets_path

    return cached_assets_path("wordwood") / f"{short_hash(key)}.h5"


def _from_file(path: Path, size: int | None) -> State:
    try:
        graph = onnx.load(path)
    except Exception as fault:  # protobuf's, or that of a missing file of weights
        raise InputError(f"is not a whole ONNX graph ({fault})") from fault
    _, channels, sides = input_of(session_of(_stored(graph)["graph"]))
    if size and any(own not in (None, size) for own in sides):
        raise InputError(f"takes pictures of {sides[1]} × {sides[0]} only; remove features.size")
    colours = _colours(path) if channels == 3 else np.array([[0.299], [0.587], [0.114], [0]]) / 255
    return _state(graph, [own or size or USUAL_SIZE for own in sides], colours)


def _colours(path: Path) -> np.ndarray:
    """4 × 3: what red, green, blue and 1 are multiplied by."""
    given = IMAGENET | (_read(file) if (file := preprocessing_of(path)) else {})
    mean, deviation = (np.ones(3) * given[key] for key in IMAGENET)
    if not given.get("do_normalize", not given.get("do_flip_channel_order")):
        mean, deviation = np.zeros(3), np.ones(3)
    scale = given.get("rescale_factor", 1 / 255) if given.get("do_rescale", True) else 1
    colours = np.vstack([np.diag(scale / deviation), -mean / deviation])
    return colours[:, ::-1] if given.get("do_flip_channel_order") else colours


def _read(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (OSError, ValueError, TypeError) as fault:
        raise InputError(f"cannot read its {path.name} ({fault})") from fault
