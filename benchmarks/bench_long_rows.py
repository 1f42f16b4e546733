"""The 3,060 Fisher vectors of caltech101-30: the jobs' memory, and the linear methods' time."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import LinearSVC
from sklearnex.svm import SVC

from benchmarks.harness import DATA, Result, timed
from benchmarks.workflow import cold_run
from wordwood import SVMClassifier
from wordwood.features.matrix import Matrix
from wordwood.features.sharing import features_of
from wordwood.methods.forest.oblique.space import learn_space
from wordwood.methods.svm.kernels import training_kernel

PEER_CLASSES = 10  # liblinear and oneDAL would take many minutes on all 102


def measure() -> Iterator[Result]:
    dataset = {"images": str(DATA / "caltech101-30"), "split": {"train": 29}, "duplicates": "keep"}
    config = {"datasets": {"d": dataset}, "features": {"encoding": "fisher"}, "svm": {}}
    with cold_run(config | {"forest": {"split": "oblique", "trees": 100}}, 2) as (_, found, folder):
        sides = [
            Matrix(p, found[0]["norm"]) for p in features_of(folder / found[0]["model"]).values()
        ]
        rows = np.vstack([side.read() for side in sides])
        labels = np.concatenate([side.samples.targets for side in sides])
        peaks = {
            1e6 * int(peak): log.parts[-3]
            for log in folder.glob("results/*/*/*/job.log")
            for peak in re.findall(r"peak (\d+) MB", log.read_text())
        }
        print(*(f"{job} {peak / 1e6:.0f} MB" for peak, job in sorted(peaks.items())[-8:]), sep=", ")
        stored = sum(file.stat().st_size for file in folder.glob("results/*/*/*/features.h5"))
    bound = 1.5 * 4 * np.prod(sides[0].shape) + 3e8
    task = f"Memory of the largest job (`{peaks[max(peaks)]}`), 2,958 Fisher vectors"
    yield Result(task, "1.5 × their size + 300 MB", max(peaks), bound, "B", 1)
    yield Result(
        "Stored features, 3,060 Fisher vectors", "their size", stored, rows.nbytes, "B", 0.99
    )

    blas = timed(lambda: rows @ rows.T, 1)[0]
    works = {
        "Linear kernel": partial(training_kernel, rows, "linear"),
        "Oblique space": partial(learn_space, rows.__getitem__, labels, rows.shape[1]),
    }
    for name, work in works.items():
        yield Result(f"{name}, 3,060 Fisher vectors", "BLAS, X Xᵀ alone", timed(work, 1)[0], blas)
    yield from svms(rows[labels < PEER_CLASSES], labels[labels < PEER_CLASSES])


def svms(rows: np.ndarray, labels: np.ndarray) -> Iterator[Result]:
    """Time is for all the rows; accuracy, for every other row from the rest."""

    def tried(model: SVMClassifier) -> tuple[float, float]:
        accuracy = model.fit(rows[::2], labels[::2]).score(rows[1::2], labels[1::2])
        return timed(partial(model.fit, rows, labels), 1)[0], accuracy

    ours, accuracy = tried(SVMClassifier(10, "linear"))
    peers = {
        "liblinear": LinearSVC(C=10, loss="hinge"),
        "oneDAL": OneVsRestClassifier(SVC(C=10, kernel="linear")),
    }
    for name, peer in peers.items():
        theirs, their_accuracy = tried(peer)
        task = f"Linear SVM, {len(rows)} Fisher vectors × {PEER_CLASSES} classes"
        quality = f"accuracy {accuracy:.1%} / {their_accuracy:.1%}"
        yield Result(task, name, ours, theirs, "s", 2, quality)
