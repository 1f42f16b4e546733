"""Derives from a test set's scores, a chunk at a time, all that an evaluation file stores."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from wordwood.evaluation import metrics, ranking
from wordwood.store import State
from wordwood.threads import in_parts

MAX_STORED_SCORES = 10**7  # Of a larger matrix, only the best scores and the true ones are stored.
MAX_EXACT_SCORES = 10**6  # More are stored as float32, as writing them is much of a cell's cost.
# Chunks are few and large, because a big forest streams all its trees from disk for each one.
CHUNK_VALUES = 5 * 10**7
_TRANSPOSED_ROWS = 256


def assess_numbers(chunks: Iterable[np.ndarray], targets: np.ndarray, groups: np.ndarray) -> State:
    """Return the `scores` and the `metrics` of a regression."""
    scores = np.concatenate(list(chunks))
    return {"scores": scores, "metrics": metrics.number_metrics(scores[:, 0], targets, groups)}


def assess_classes(
    chunks: Iterable[np.ndarray],
    targets: np.ndarray,
    groups: np.ndarray,
    n_classes: int,
    scratch: Path,
    threads: int = 1,
) -> State:
    """Return the rankings, the confusion matrix and the exact metrics of a classification.

    Memory stays bounded: a matrix of scores that is too large to store waits in a temporary file
    in the folder `scratch` until each class's samples have been ranked.
    """
    n_scores = n_classes * len(targets)
    stores_scores = n_scores <= MAX_STORED_SCORES
    rankings: list[State] = []
    stored_chunks = []
    start = 0
    with ExitStack() as stack:
        for scores in chunks:
            if start == 0:  # The first chunk tells the type of the scores.
                shape = (n_classes, len(targets))
                if stores_scores:
                    scores_by_class = np.empty(shape, scores.dtype)
                else:
                    on_disk = _temporary_matrix(shape, scores.dtype, scratch)
                    scores_by_class = stack.enter_context(on_disk)
            rows = slice(start, start + len(scores))
            start = rows.stop
            rankings.append(ranking.rank_classes(scores, targets[rows], threads))
            scores_by_class[:, rows] = _transposed(scores, threads)
            if stores_scores:
                stored_type = scores.dtype if n_scores <= MAX_EXACT_SCORES else np.float32
                stored_chunks.append(scores.astype(stored_type, copy=False))
        by_class = ranking.rank_samples(scores_by_class, targets, threads)

    by_sample = {key: np.concatenate([chunk[key] for chunk in rankings]) for key in rankings[0]}
    by_class |= metrics.class_accuracy(by_sample["rank"], targets, n_classes)
    state: State = {
        "by_sample": by_sample,
        "by_class": by_class,
        "confusion": metrics.confusion(targets, by_sample["top_classes"][:, 0], n_classes),
        "metrics": metrics.class_metrics(by_sample["rank"], targets, groups, by_class),
    }
    if len(stored_chunks) == 1:  # The usual case needs no copy.
        state["scores"] = stored_chunks[0]
    elif stored_chunks:
        state["scores"] = np.concatenate(stored_chunks)
    return state


@contextmanager
def _temporary_matrix(shape: tuple[int, int], dtype: np.dtype, folder: Path) -> Iterator[Any]:
    """Give a matrix in a file without a name, so that even a killed job leaves nothing behind."""
    with tempfile.TemporaryFile(dir=folder) as unnamed, h5py.File(unnamed, "w") as file:
        yield file.create_dataset("columns", shape, dtype)


def _transposed(scores: np.ndarray, threads: int) -> np.ndarray:
    """Transpose the scores in bands of rows, which is several times faster than in one pass."""
    columns = np.empty(scores.shape[::-1], scores.dtype)

    def transpose_band(begin: int, end: int) -> None:
        columns[:, begin:end] = scores[begin:end].T

    is_large = scores.size > MAX_STORED_SCORES
    in_parts(transpose_band, len(scores), _TRANSPOSED_ROWS, threads if is_large else 1)
    return columns
