"""What a newcomer would write: transformers and scikit-learn."""

import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from onnxruntime.quantization import quantize_dynamic
from PIL import Image
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from transformers import AutoImageProcessor, AutoModel

NAME = "facebook/dinov2-small"
BATCH = 16


@cache
def loaded() -> tuple:
    return AutoImageProcessor.from_pretrained(NAME), AutoModel.from_pretrained(NAME)


def embed(paths: Sequence[Path]) -> np.ndarray:
    processor, model = loaded()
    rows = []
    with torch.inference_mode():
        for start in range(0, len(paths), BATCH):
            images = [Image.open(path).convert("RGB") for path in paths[start : start + BATCH]]
            rows.append(model(**processor(images, return_tensors="pt")).pooler_output.numpy())
    return np.vstack(rows)


def script(paths: Sequence[Path], labels: np.ndarray, train: np.ndarray) -> float:
    rows = embed(paths)
    classifier = LogisticRegression(max_iter=1000).fit(rows[train], labels[train])
    return balanced_accuracy_score(labels[~train], classifier.predict(rows[~train]))


def export(target: Path) -> None:
    """For ONNX Runtime, with its own quantisation to eight bits."""
    names = {
        "input_names": ["pixel_values"],
        "output_names": ["last_hidden_state", "pooler_output"],
    }
    with tempfile.TemporaryDirectory() as folder:
        exact = Path(folder, "exact.onnx")
        torch.onnx.export(loaded()[1], (torch.zeros(1, 3, 224, 224),), exact, **names)
        quantize_dynamic(exact, target, ["MatMul"], per_channel=True)
