"""A user's own `predict` and `explain`: DINOv2-small in ONNX Runtime, and a linear classifier.

python network.py predict|explain NETWORK.onnx CLASSIFIER.npz IMAGE…
"""

import sys
from itertools import product
from pathlib import Path

import numpy as np
import onnxruntime
from PIL import Image

SIDE, CELLS = 224, 8
MEAN, DEVIATION = np.float32([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]) * 255


def session_of(network):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(network, options)


def read(path):
    with Image.open(path) as image:
        image.draft("RGB", (SIDE, SIDE))
        return np.asarray(image.convert("RGB").resize((SIDE, SIDE), Image.Resampling.BICUBIC))


def embed(session, pixels):
    batch = ((pixels - MEAN) / DEVIATION).transpose(2, 0, 1)[None]
    return session.run(["pooler_output"], {"pixel_values": batch})[0][0]


def explain(scores, pixels, answer, target):
    """Draws what each of 49 covers takes from the answer, and gives the peak's (x, y)."""
    step, whole = SIDE // CELLS, scores(pixels)
    losses, covers = np.zeros((2, CELLS, CELLS))
    grey = np.median(pixels, axis=(0, 1))
    for y, x in product(range(CELLS - 1), repeat=2):
        covered = pixels.copy()
        covered[y * step : (y + 2) * step, x * step : (x + 2) * step] = grey
        lost = whole - scores(covered)
        losses[y : y + 2, x : x + 2] += lost[answer] - lost.mean()
        covers[y : y + 2, x : x + 2] += 1
    losses = (losses / (covers + 1)).clip(0)
    light = np.kron(losses / (losses.max() or 1), np.ones((step, step)))[..., None]
    Image.fromarray(np.hstack([pixels, pixels * light]).astype(np.uint8)).save(target)
    return [(place + 0.5) / CELLS for place in divmod(losses.argmax(), CELLS)[::-1]]


def main(task, network, classifier, *paths):
    session, linear = session_of(network), dict(np.load(classifier))

    def scores(pixels):
        return linear["weights"] @ embed(session, pixels) + linear["bias"]

    print("image,label,x,y")
    for path in paths:
        answer, peak = scores(pixels := read(path)).argmax(), []
        if task == "explain":
            peak = explain(scores, pixels, answer, f"{Path(path).stem}.explained.jpg")
        print(path, linear["classes"][answer], *peak, sep=",")


if __name__ == "__main__":
    main(*sys.argv[1:])
