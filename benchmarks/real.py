"""The real data that benchmarks use."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import DATA, SCRATCH
from wordwood import ImageEncoder
from wordwood.datasets.idx import read_idx


def images(name: str) -> tuple[list[Path], np.ndarray, np.ndarray]:
    """Paths, classes, and each image's place in its class."""
    found = [
        (path, label, place)
        for label, folder in enumerate(sorted(p for p in (DATA / name).iterdir() if p.is_dir()))
        for place, path in enumerate(sorted(folder.iterdir(), key=_natural))
    ]
    paths, labels, places = zip(*found, strict=True)
    return list(paths), np.array(labels), np.array(places)


def _natural(path: Path) -> list[int]:
    return [int(digits) for digits in re.findall(r"\d+", path.name)]


def histograms() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The default histograms of caltech101-30, their classes, and which are the first 15."""
    paths, labels, places = images("caltech101-30")
    train, cache = places < 15, SCRATCH / "caltech101-30.npy"
    if not cache.exists():
        encoder = ImageEncoder(n_jobs=-1).fit(np.array(paths)[train], labels[train])
        SCRATCH.mkdir(parents=True, exist_ok=True)
        np.save(cache, encoder.transform(paths))
    return np.load(cache), labels, train


def mnist() -> Iterator[np.ndarray]:
    """Training rows and labels, then test rows and labels."""
    for side in ("train", "t10k"):
        images = read_idx(DATA / "mnist" / f"{side}-images-idx3-ubyte.gz", 3)
        yield images.reshape(-1, 784).astype(np.float32)
        yield read_idx(DATA / "mnist" / f"{side}-labels-idx1-ubyte.gz", 1)


def table(name: str, n_train: int) -> tuple[np.ndarray, ...]:
    """Training rows and targets, then test rows and targets, of one random split."""
    frame = pd.read_csv(DATA / "tables" / f"{name}.csv.gz").sample(frac=1, random_state=0)
    targets = np.unique(frame.pop("target"), return_inverse=True)[1]
    rows = np.ascontiguousarray(frame, np.float32)
    return rows[:n_train], targets[:n_train], rows[n_train:], targets[n_train:]
