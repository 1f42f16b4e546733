"""Seeded word counts with the shape of ILSVRC-2010's: 1,000 words, about 1,000 counts a row.

A class is a mixture of a few of 200 topics, and so is a row's clutter, so classes overlap.
"""

from pathlib import Path

import numpy as np

from wordwood.files import atomic

WORDS, TOPICS = 1000, 200


def word_counts(n_rows: int, n_classes: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """uint8 rows, and their classes. Every `seed` draws from the same classes."""
    world = np.random.default_rng(n_classes)
    topics = world.dirichlet(np.full(WORDS, 0.1), TOPICS).astype(np.float32)
    classes = world.dirichlet(np.full(TOPICS, 0.01), n_classes).astype(np.float32) @ topics
    rng = np.random.default_rng(seed)
    labels = rng.permutation(n_rows) % n_classes
    rows = np.empty((n_rows, WORDS), np.uint8)
    for start in range(0, n_rows, 5000):
        signal = classes[labels[start : start + 5000]]
        clutter = topics[rng.integers(TOPICS, size=(4, len(signal)))].mean(axis=0)
        share = rng.uniform(0.5, 0.9, (len(signal), 1))
        rates = 1000 * (share * signal + (1 - share) * clutter)
        rows[start : start + 5000] = rng.poisson(rates).clip(max=255)
    return rows, labels


def write_dataset(folder: Path, n_train: int, n_test: int, n_classes: int) -> dict:
    """Write both sides, unless they are there, and return the config's entry for them."""
    paths = {}
    for seed, (side, n_rows) in enumerate({"train": n_train, "test": n_test}.items()):
        paths[side] = path = folder / f"counts-{n_classes}-{side}-{n_rows}.npz"
        if not path.exists():
            rows, labels = word_counts(n_rows, n_classes, seed)
            with atomic(path) as partial, partial.open("wb") as file:
                np.savez(file, X=rows, y=labels)
    return {"vectors": {side: str(path) for side, path in paths.items()}}
