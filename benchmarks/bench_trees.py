"""The tree estimators on other shapes, beside their fastest peers: 30 trees, √features a node."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import onnxruntime
from skl2onnx import to_onnx
from sklearn import ensemble
from sklearn.base import is_classifier
from sklearn.datasets import make_classification, make_friedman1
from sklearnex import ensemble as onedal

import wordwood
from benchmarks import real
from benchmarks.harness import Result, timed, timed_in_turns, timed_on_avx2
from benchmarks.synthetic import word_counts

TREES, SINGLE_ROWS = 30, 2000


def halves(rows: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, ...]:
    (train, test), (labels, truth) = np.split(rows.astype(np.float32), 2), np.split(targets, 2)
    return train, labels, test, truth


def quality(models: tuple[Any, Any], test: np.ndarray, truth: np.ndarray) -> str:
    text = "accuracy {:.1%} / {:.1%}" if is_classifier(models[0]) else "R² {:.3f} / {:.3f}"
    return text.format(*(model.score(test, truth) for model in models))


def compared(
    task: str, models: tuple[Any, Any], data: tuple[np.ndarray, ...], targets: tuple[float, float]
) -> Iterator[Result]:
    """Training, and prediction of the test rows, where each has a target."""
    rows, labels, test, truth = data
    peer = "oneDAL" if "sklearnex" in type(models[1]).__module__ else "scikit-learn"
    steps = {"training": ("fit", rows, labels), "prediction": ("predict", test)}
    for (step, (method, *given)), target in zip(steps.items(), targets, strict=True):
        works = [partial(getattr(model, method), *given) for model in models]
        repeats = 5 if step == "prediction" else 2
        ours, theirs = timed_in_turns(works, repeats)
        if target:
            facts = quality(models, test, truth), timed_on_avx2(works[0], repeats)
            yield Result(task.format(step), peer, ours, theirs, "s", target, *facts)


def pair(name: str, **options: Any) -> tuple[Any, Any]:
    options = {"max_features": "sqrt", "random_state": 0, "bootstrap": False} | options
    return tuple(getattr(home, name)(TREES, n_jobs=1, **options) for home in (wordwood, onedal))


def one_row(data: tuple[np.ndarray, ...]) -> Result:
    """Other rows at each call, through `predict_proba` and through a session."""
    rows, labels, test, truth = data
    models = (
        wordwood.RandomForestClassifier(TREES, max_features="sqrt", random_state=0),
        ensemble.RandomForestClassifier(TREES, bootstrap=False, random_state=0),
    )
    ours, theirs = (model.fit(rows, labels) for model in models)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    graph = to_onnx(theirs, rows[:1], options={"zipmap": False}).SerializeToString()
    session, singles = onnxruntime.InferenceSession(graph, options), list(test[:SINGLE_ROWS, None])
    works = (
        lambda: [ours.predict_proba(row) for row in singles],
        lambda: [session.run(["probabilities"], {"X": row}) for row in singles],
    )
    times = (timed(work, 5)[0] / SINGLE_ROWS for work in works)
    return Result("One row, letter", "ONNX Runtime", *times, "s", 1, quality(models, test, truth))


def measure() -> Iterator[Result]:
    letter = real.table("letter", 10_000)
    floats = halves(*make_classification(200_000, 50, n_informative=20, random_state=0))
    numbers = halves(*make_friedman1(100_000, 30, noise=1, random_state=0))
    extra, forest = "ExtraTreesClassifier", "RandomForestClassifier"
    yield from compared("Extra-Trees {}, 100,000 × 50 floats", pair(extra), floats, (4, 3))
    regressors = pair("ExtraTreesRegressor", max_features=1.0)
    yield from compared("Extra-Trees regression {}, 50,000 × 30", regressors, numbers, (5, 2))
    yield from compared("Extra-Trees {}, letter", pair(extra), letter, (2, 3))
    yield from compared("Forest {}, letter", pair(forest), letter, (4, 3))
    yield from compared("Forest {}, 100,000 × 50 floats", pair(forest), floats, (2, 3))
    yield one_row(letter)
    boosted = wordwood.AdaBoostClassifier(200), ensemble.AdaBoostClassifier(n_estimators=200)
    yield from compared("AdaBoost {}, letter, 200 stumps", boosted, letter, (0, 10))
    (rows, labels), (test, truth) = word_counts(100_000, 1000), word_counts(20_000, 1000, 1)
    counts = rows.astype(np.float32), labels, test.astype(np.float32), truth
    task = "Forest {}, 100,000 rows × 1,000 classes"
    yield from compared(task, pair(forest, max_depth=17), counts, (8, 2))
