"""Whole runs of the workflow: beside the script that a user would write, and a grid of cells."""

from collections.abc import Iterator

import cv2
import faiss
import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score

from benchmarks import real
from benchmarks.harness import DATA, SCRATCH, Result, forced, timed
from benchmarks.synthetic import write_dataset
from benchmarks.workflow import cold_run
from wordwood.native.simd import available


def users_script() -> float:
    """wordwood's default settings, with OpenCV, faiss and scikit-learn. Returns its accuracy."""
    paths, labels, places = real.images("caltech256-20")
    cv2.setNumThreads(1)
    sift, rng, train = cv2.SIFT.create(), np.random.default_rng(0), places < 40

    def describe(path: str) -> np.ndarray:
        image, found = cv2.imread(path, cv2.IMREAD_GRAYSCALE), []
        for scale in range(4):
            shrink = min(1, 300 / max(image.shape)) / 2 ** (scale / 2)
            small = cv2.resize(image, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
            rows, columns = (range(6, side - 6, 4) for side in small.shape)
            grid = [
                cv2.KeyPoint(x, y, 4 / 1.5, 0) for y in rows for x in columns
            ]  # bins of 4 pixels
            found += [sift.compute(small, grid)[1].astype(np.uint8)] if grid else []
        return np.vstack(found)

    descriptors = [describe(str(path)) for path in paths]
    sample = np.vstack([rng.choice(descriptors[index], 125) for index in np.flatnonzero(train)])
    words = faiss.Kmeans(128, 1000, niter=10, seed=0)
    words.train(sample.astype(np.float32))
    nearest = (words.index.search(found.astype(np.float32), 1)[1][:, 0] for found in descriptors)
    counts = np.array([np.bincount(found, minlength=1000) for found in nearest])
    rows = np.sqrt(counts / counts.sum(axis=1, keepdims=True))
    forest = RandomForestClassifier(
        300, criterion="entropy", max_depth=17, max_features=35, bootstrap=False, random_state=0
    )
    forest.fit(rows[train], labels[train])
    return balanced_accuracy_score(labels[~train], forest.predict(rows[~train]))


def measure() -> Iterator[Result]:
    dataset = {"images": str(DATA / "caltech256-20"), "split": {"train": 40, "test": 40}}
    config, avx2 = {"datasets": {"caltech": dataset}, "forest": {"trees": 300, "depth": 17}}, None
    if "avx2" in available():
        with forced("avx2"), cold_run(config, 1) as run:
            avx2 = run[0]
    with cold_run(config, 1) as (ours, (row,), _):
        theirs, accuracy = timed(users_script, 1)
        quality = f"accuracy {float(row['balanced_accuracy']):.1%} / {accuracy:.1%}"
        task = "Images to summary, caltech256-20, forest"
        yield Result(task, "OpenCV + faiss + scikit-learn", ours, theirs, "s", 5, quality, avx2)
    counts = write_dataset(SCRATCH, 60_000, 10_000, 200)
    cells = {"trees": [60, 150, 300], "depth": {"from": 1, "to": 17}}
    yield grid("60,000 rows × 200 classes", counts, cells, 1.3)
    faces = {"images": str(DATA / "orl"), "split": {"train": 5}}
    cells = {"trees": {"from": 4, "to": 100, "step": 4}, "depth": {"from": 1, "to": 20}}
    yield grid("ORL", faces, cells, 6)


def grid(name: str, dataset: dict, cells: dict, most: float) -> Result:
    """The better of two cold runs each, in turns."""
    config, alone, together = {"datasets": {"d": dataset}}, [], []
    for _ in range(2):
        with cold_run(config | {"forest": cells}, 2) as (seconds, rows, _):
            together.append(seconds)
        largest = {key: int(rows[-1][key]) for key in cells}
        with cold_run(config | {"forest": largest}, 2) as (seconds, (row,), _):
            alone.append(seconds)
    quality = f"that cell's accuracy {float(rows[-1]['top1']):.2%} / {float(row['top1']):.2%}"
    task = f"A grid of {len(rows)} cells, {name}, two cores"
    return Result(task, "its largest cell alone", min(together), min(alone), "s", 1 / most, quality)
