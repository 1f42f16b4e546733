"""Checks the values in a file of vectors, and finds the smallest type that holds them exactly."""

from collections.abc import Iterable, Iterator
from functools import reduce
from typing import Any, NamedTuple

import numpy as np

from wordwood.datasets.vector_digests import HASHING_THREADS, row_digests
from wordwood.errors import InputError
from wordwood.machine import usable_cores
from wordwood.progress import track
from wordwood.store import to_smallest_dtype
from wordwood.threads import threaded_map


class _CheckedChunk(NamedTuple):
    """What the check of some rows has found."""

    digests: np.ndarray
    n_features: int
    dtype: np.dtype
    has_negative: bool


def check_rows(path: str, chunks: Iterable[np.ndarray]) -> tuple[np.ndarray, dict[str, Any]]:
    """Check all the rows of a file. Return each row's digest, and the file's `Samples.layout`."""

    def check(placed_chunk: tuple[int, np.ndarray]) -> _CheckedChunk:
        rows_before, chunk = placed_chunk
        dtype = exact_type(path, chunk, rows_before)
        return _CheckedChunk(row_digests(chunk), chunk.shape[1], dtype, bool(chunk.min() < 0))

    placed_chunks = _with_rows_before(track(chunks, f"checking {path}"))
    threads = min(usable_cores(), HASHING_THREADS)
    checked = list(threaded_map(check, placed_chunks, threads, pending_per_thread=1))
    layout = {
        "n_features": checked[-1].n_features,
        "categorical": [],
        "dtype": reduce(np.promote_types, [chunk.dtype for chunk in checked]).name,
        "signed": any(chunk.has_negative for chunk in checked),
    }
    return np.concatenate([chunk.digests for chunk in checked]), layout


def _with_rows_before(chunks: Iterable[np.ndarray]) -> Iterator[tuple[int, np.ndarray]]:
    rows_before = 0
    for chunk in chunks:
        yield rows_before, chunk
        rows_before += len(chunk)


def exact_type(path: str, chunk: np.ndarray, rows_before: int) -> np.dtype:
    """Return the first of uint8, uint16, float32 and float64 that holds these rows exactly.

    A value that is not finite is refused. `rows_before` places the chunk in its file.
    """
    if chunk.dtype.kind == "f" and not np.isfinite(chunk).all():
        row, column = np.argwhere(~np.isfinite(chunk))[0]
        raise InputError(
            f"{path}, row {rows_before + row + 1}: value {column + 1} is {chunk[row, column]}; "
            "fill it in or drop the row"
        )
    if chunk.dtype.kind == "f" and chunk.itemsize == 2:
        chunk = chunk.astype(np.float32)
    narrowest = to_smallest_dtype(chunk).dtype
    if narrowest in (np.uint8, np.uint16):
        return narrowest
    with np.errstate(over="ignore"):
        fits_float32 = (chunk.astype(np.float32) == chunk).all()
    return np.dtype(np.float32 if fits_float32 else np.float64)
