"""The tree estimators on tiny, wide and double-precision rows, set up as in bench_trees.py."""

from collections.abc import Iterator

import numpy as np
from sklearn.datasets import make_classification

from benchmarks import real
from benchmarks.bench_trees import compared, pair
from benchmarks.harness import Result


def measure() -> Iterator[Result]:
    rows, labels = make_classification(20_000, 768, n_informative=100, n_classes=20, random_state=0)
    (train, test), (labels, truth) = np.split(rows, 2), np.split(labels, 2)
    shapes = {
        "waveform, 300 rows": real.table("waveform", 300),
        "MNIST": tuple(real.mnist()),
        "10,000 × 768 doubles": (train, labels, test, truth),
    }
    kinds = {"Forest": "RandomForestClassifier", "Extra-Trees": "ExtraTreesClassifier"}
    for shape, data in shapes.items():
        for kind, name in kinds.items():
            yield from compared(f"{kind} {{}}, {shape}", pair(name), data, (2, 2))
