"""Features as byte codes, which is what makes forests fast to grow.

A feature with at most 256 values is coded exactly. Any other gets 256 bins that hold equally many
of its distinct values. Trees are stored with real thresholds, so prediction needs no coding.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np

from wordwood.native.aligned import aligned_zeros
from wordwood.store import Format
from wordwood.threads import in_parts
from wordwood.trees import _coding
from wordwood.trees.trees import Trees

CODES = Format("codes")
SAMPLE_ROWS = 8192  # that bins are made from, evenly spaced
_VALUES_AT_ONCE = 1 << 21

Read = Callable[[slice], np.ndarray]
Shown = Callable[[list[slice], str], Iterable[slice]]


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


def _apply_edges(rows: np.ndarray, edges: np.ndarray, codes: np.ndarray, threads: int) -> None:
    most = int(np.isfinite(edges).any(axis=0).sum())

    def some(begin: int, end: int) -> None:
        _coding.code(rows[begin:end], edges, codes[begin:end], 1 << most.bit_length() >> 1)

    in_parts(some, len(rows), max(512, _VALUES_AT_ONCE // rows.shape[1]), threads)


def coded(rows: np.ndarray, threads: int = 1) -> tuple[np.ndarray, np.ndarray]:
    """(codes, edges) of a matrix in memory."""
    return coded_in_parts(rows.__getitem__, (rows.shape[0], rows.shape[1]), threads)


def coded_in_parts(
    read: Read, shape: tuple[int, int], threads: int, shown: Shown = lambda parts, what: parts
) -> tuple[np.ndarray, np.ndarray]:
    """The same, of a matrix that is `read` some rows at a time. `shown` can track the progress."""
    codes, dtype = aligned_zeros(shape, np.uint8), np.promote_types(read(slice(1)).dtype, "f")
    if (edges := _code_counts(read, codes, dtype, threads)) is not None:
        return codes, edges

    def floats(part: slice) -> np.ndarray:
        return np.ascontiguousarray(read(part), dtype)

    step = max(1, 2 * threads * _VALUES_AT_ONCE // shape[1])
    parts = [slice(start, start + step) for start in range(0, shape[0], step)]
    edges = find_edges(map(floats, shown(parts, "finding bins")), shape, threads)
    for part in shown(parts, "coding"):
        _apply_edges(floats(part), edges, codes[part], threads)
    return codes, edges


def _code_counts(read: Read, codes: np.ndarray, dtype: np.dtype, threads: int) -> np.ndarray | None:
    """Codes whole numbers up to 255 without hashing and searching. For other values it gives up."""
    seen, step = np.zeros((codes.shape[1], 256), np.uint8), -(-_VALUES_AT_ONCE // codes.shape[1])
    faults: list[int] = []

    def convert(begin: int, end: int) -> None:
        if faults:
            return
        rows, own = read(slice(begin, end)), codes[begin:end]
        if rows.dtype == np.uint8:
            own[:] = rows
        elif not _coding.as_bytes(np.ascontiguousarray(rows, dtype), own):
            return faults.append(begin)
        _coding.mark(own, seen)

    in_parts(convert, len(codes), step, threads)
    if faults:
        return None
    ranks = np.cumsum(seen, axis=1, dtype=np.uint8) - seen
    gaps = np.logical_and.accumulate(seen[:, :255], axis=1).sum(axis=1, dtype=np.uint8)
    in_parts(lambda a, b: _coding.recode(codes[a:b], ranks, gaps), len(codes), step, threads)
    values = np.full((codes.shape[1], 257), np.inf, dtype)
    column, value = seen.nonzero()
    values[column, ranks[column, value]] = value
    return values[:, :-1] / 2 + values[:, 1:] / 2


def with_real_thresholds(trees: Trees, edges: np.ndarray) -> Trees:
    return replace(trees, threshold=edges[trees.feature, trees.threshold.astype(np.intp)])
