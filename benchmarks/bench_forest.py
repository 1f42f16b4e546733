"""The thesis's forest (ρf = 35, ρt = 15, D = 17) beside scikit-learn's and oneDAL's.

Peers get the same depth and features a node, entropy, and no bootstrap. oneDAL has only Gini.
Training times include our coding of the features.
"""

import pickle
import tempfile
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from sklearn import ensemble

from benchmarks import real
from benchmarks.harness import Result, timed, timed_on_avx2
from benchmarks.synthetic import word_counts
from wordwood import RandomForestClassifier


class _ByteCounter:
    size = 0

    def write(self, data: Any) -> None:
        self.size += memoryview(data).nbytes


def peers(n_trees: int) -> Iterator[tuple[str, Any]]:
    shared = {
        "max_depth": 17,
        "max_features": 35,
        "bootstrap": False,
        "random_state": 0,
        "n_jobs": 1,
    }
    yield (
        "scikit-learn RandomForest",
        ensemble.RandomForestClassifier(n_trees, criterion="entropy", **shared),
    )
    yield (
        "scikit-learn ExtraTrees",
        ensemble.ExtraTreesClassifier(n_trees, criterion="entropy", **shared),
    )
    if find_spec("sklearnex"):
        from sklearnex.ensemble import RandomForestClassifier as OneDal

        yield "oneDAL", OneDal(n_trees, **shared)


def both(ours: float, theirs: float) -> str:
    return f"accuracy {ours:.1%} / {theirs:.1%}"


def measure() -> Iterator[Result]:
    yield from on_real_histograms()
    yield from on_1000_classes()


def on_real_histograms() -> Iterator[Result]:
    """Time is for all rows; accuracy, for 300 trees on the 15/15 split."""
    rows, labels, train = real.histograms()

    def accuracy(model: Any) -> float:
        model.set_params(n_estimators=300, n_jobs=2).fit(rows[train], labels[train])
        return model.score(rows[~train], labels[~train])

    forest = RandomForestClassifier(50, 17, random_state=0)
    fit = partial(forest.fit, rows, labels)
    ours, avx2, our_accuracy = timed(fit)[0], timed_on_avx2(fit), accuracy(forest)
    for name, peer in peers(50):
        theirs = timed(partial(peer.fit, rows, labels), 1)[0]
        target = {"scikit-learn RandomForest": 12, "oneDAL": 3}.get(name)
        task = "Forest training, 3,060 real rows × 102 classes, 50 trees"
        yield Result(
            task, name, ours, theirs, "s", target, both(our_accuracy, accuracy(peer)), avx2
        )


def on_1000_classes() -> Iterator[Result]:
    """Twelve trees, since each takes scikit-learn 0.7 GB."""
    (rows, labels), (test, truth) = word_counts(100_000, 1000), word_counts(20_000, 1000, 1)
    rows, test = rows.astype(np.float32), test.astype(np.float32)
    forest = RandomForestClassifier(12, 17, random_state=0)
    fit, predict = partial(forest.fit, rows, labels), partial(forest.predict, test)
    ours, avx2 = timed(fit, 2)[0], timed_on_avx2(fit, 2)
    predicting, answers = timed(predict)
    for name, peer in peers(12):
        theirs = timed(partial(peer.fit, rows, labels), 1)[0]
        peer_predicting, peer_answers = timed(partial(peer.predict, test), 2)
        quality = both(np.mean(answers == truth), np.mean(peer_answers == truth))
        target = {"scikit-learn RandomForest": 15, "oneDAL": 3}.get(name)
        task = "Forest training, 100,000 rows × 1,000 classes, 12 trees"
        yield Result(task, name, ours, theirs, "s", target, quality, avx2)
        if name == "scikit-learn RandomForest":
            task = "Prediction, 20,000 rows × 1,000 classes, 12 trees"
            yield Result(
                task, name, predicting, peer_predicting, "s", 50, quality, timed_on_avx2(predict)
            )
            pickle.dump(peer, pickled := _ByteCounter(), 5)
            with tempfile.TemporaryDirectory() as folder:
                forest.save(path := Path(folder, "forest.h5"))
                yield Result(
                    "Saved model, 1,000 classes, 12 trees",
                    name,
                    path.stat().st_size,
                    pickled.size,
                    "B",
                    100,
                )
