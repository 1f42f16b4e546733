"""Features as byte codes, which is what makes forests fast to grow.

A feature with at most 256 values is coded exactly. Any other gets 256 bins that hold equally many
of its distinct values. Trees are stored with real thresholds, so prediction needs no coding.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from wordwood.store import Format
from wordwood.threads import in_parts
from wordwood.trees import _coding
from wordwood.trees.trees import Trees

CODES = Format("codes")
SAMPLE_ROWS = 8192  # that bins are made from, evenly spaced
_VALUES_AT_ONCE = 1 << 21


def find_edges(
    chunks: Iterable[np.ndarray], shape: tuple[int, int], threads: int = 1
) -> np.ndarray:
    """For float rows: features × 256 ascending edges between codes, padded with infinity."""
    slots, counts = np.full((shape[1], 512), np.nan), np.zeros(shape[1], np.int32)
    step, done, sampled = -(-shape[0] // SAMPLE_ROWS), 0, []
    share = 16 * -(-shape[1] // (16 * threads))  # of the columns
    for chunk in chunks:
        in_parts(partial(_coding.collect, chunk, slots, counts), shape[1], share, threads)
        sampled.append(chunk[-done % step :: step].T.copy())
        done += len(chunk)
    sample = np.concatenate(sampled, axis=1)
    edges = np.full((shape[1], 256), np.inf, sample.dtype)
    slots.sort()
    for feature, count in enumerate(counts):
        values = slots[feature, :count].astype(sample.dtype)
        above = np.arange(1, count)
        if count > 256:
            values = np.union1d(values, sample[feature])
            above = above[:255] * len(values) // 256
        low, high = values[above - 1], values[above]
        middle = low / 2 + high / 2
        edges[feature, : len(above)] = np.where((low <= middle) & (middle < high), middle, low)
    return edges


def apply_edges(rows: np.ndarray, edges: np.ndarray, threads: int = 1) -> np.ndarray:
    codes = np.empty(rows.shape, np.uint8)
    most = int(np.isfinite(edges).any(axis=0).sum())

    def some(begin: int, end: int) -> None:
        _coding.code(rows[begin:end], edges, codes[begin:end], 1 << most.bit_length() >> 1)

    in_parts(some, len(rows), max(512, _VALUES_AT_ONCE // rows.shape[1]), threads)
    return codes


def coded(rows: np.ndarray, threads: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """(codes, edges) of a matrix in memory."""
    rows = np.ascontiguousarray(rows, np.promote_types(rows.dtype, np.float32))
    if found := _coded_counts(rows, threads):
        return found
    edges = find_edges([rows], (rows.shape[0], rows.shape[1]), threads)
    return apply_edges(rows, edges, threads), edges


def _coded_counts(rows: np.ndarray, threads: int) -> tuple[np.ndarray, np.ndarray] | None:
    """The same without hashing and searching, for whole numbers up to 255."""
    codes, seen = np.empty(rows.shape, np.uint8), np.zeros((rows.shape[1], 256), np.uint8)
    faults: list[int] = []
    step = max(1, _VALUES_AT_ONCE // rows.shape[1])

    def convert(begin: int, end: int) -> None:
        if not faults and not _coding.as_bytes(rows[begin:end], codes[begin:end], seen):
            faults.append(begin)

    in_parts(convert, len(rows), step, threads)
    if faults:
        return None
    ranks = np.cumsum(seen, axis=1, dtype=np.uint8) - seen
    values = np.full((rows.shape[1], 257), np.inf, rows.dtype)
    column, value = seen.nonzero()
    values[column, ranks[column, value]] = value
    gaps = np.unique(column[ranks[column, value] != value]).astype(np.int32)
    tables = ranks[gaps]
    in_parts(lambda a, b: _coding.recode(codes[a:b], gaps, tables), len(rows), step, threads)
    return codes, values[:, :-1] / 2 + values[:, 1:] / 2


def with_real_thresholds(trees: Trees, edges: np.ndarray) -> Trees:
    return replace(trees, threshold=edges[trees.feature, trees.threshold.astype(np.intp)])
