"""Extra-Trees, subwindows and AdaBoost beside scikit-learn's, at equal K, criterion and rounds."""

import multiprocessing
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from sklearn import ensemble

from benchmarks import real
from benchmarks.harness import Result, forced, timed, timed_on_avx2
from wordwood import AdaBoostClassifier, ExtraTreesClassifier, SubwindowsClassifier, read_image
from wordwood.machine import peak_memory
from wordwood.native.simd import available


def training(
    task: str, ours: Any, peer: Any, data: tuple[np.ndarray, ...], target: float
) -> Result:
    rows, labels, test, truth = data
    fit = partial(ours.fit, rows, labels)
    seconds, theirs = (
        timed(fit, 2)[0],
        timed(partial(peer.fit, rows, labels), 1 if len(rows) > 20_000 else 2)[0],
    )
    quality = f"error {1 - ours.score(test, truth):.2%} / {1 - peer.score(test, truth):.2%}"
    return Result(
        task, "scikit-learn", seconds, theirs, "s", target, quality, timed_on_avx2(fit, 1)
    )


def subwindows(ours: bool) -> tuple[float, float, int, float]:
    """On ORL, in a process of its own: seconds to train and to predict, memory added, and error."""
    paths, labels, places = real.images("orl")
    images, train = np.array([read_image(path) for path in paths]), places % 2 == 0
    before = peak_memory()
    if ours:
        model = SubwindowsClassifier(32, 10, 120_000, 32, random_state=0)
        fitting = timed(partial(model.fit, images[train], labels[train]), 1)[0]
        predicting, answers = timed(partial(model.predict, images[~train]), 1)
    else:
        model = ensemble.ExtraTreesClassifier(
            10, criterion="entropy", max_features=32, random_state=0
        )
        windows, rng = sliding_window_view(images, (32, 32), (1, 2)), np.random.default_rng(0)
        owners = np.flatnonzero(train).repeat(600)

        def fit() -> None:
            tops, lefts = rng.integers(windows.shape[1:3], size=(len(owners), 2)).T
            model.fit(windows[owners, tops, lefts].reshape(-1, 1024), labels[owners])

        def predict() -> np.ndarray:
            every = (windows[index].reshape(-1, 1024) for index in np.flatnonzero(~train))
            return np.array([model.predict_proba(rows).sum(axis=0).argmax() for rows in every])

        fitting, (predicting, answers) = timed(fit, 1)[0], timed(predict, 1)
    return fitting, predicting, peak_memory() - before, np.mean(answers != labels[~train])


def apart(ours: bool) -> tuple[float, float, int, float]:
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(subwindows, (ours,))


def measure() -> Iterator[Result]:
    letter = real.table("letter", 10_000)
    for name, data, n_trees, k in (
        ("letter", letter, 100, 5),
        ("MNIST", tuple(real.mnist()), 30, 28),
    ):
        peer = ensemble.ExtraTreesClassifier(
            n_trees, criterion="entropy", max_features=k, random_state=0
        )
        task = f"Extra-Trees training, {name}, {n_trees} trees, K = {k}"
        yield training(task, ExtraTreesClassifier(n_trees, k, random_state=0), peer, data, 3)

    ours, theirs, avx2 = apart(True), apart(False), (None, None)
    if "avx2" in available():
        with forced("avx2"):
            avx2 = apart(True)[:2]
    peer, quality = "scikit-learn on extracted windows", f"error {ours[3]:.1%} / {theirs[3]:.1%}"
    for index, step in enumerate(("training", "prediction")):
        yield Result(
            f"Subwindows {step}, ORL",
            peer,
            ours[index],
            theirs[index],
            "s",
            5,
            quality,
            avx2[index],
        )
    yield Result("Subwindows peak memory, beyond the images", peer, ours[2], theirs[2], "B", 10)

    for name, data in (("letter", letter), ("twonorm", real.table("twonorm", 300))):
        peer = ensemble.AdaBoostClassifier(n_estimators=200, random_state=0)
        yield training(
            f"AdaBoost training, {name}, 200 stumps", AdaBoostClassifier(200), peer, data, 5
        )
