"""Reads ready features, in chunks, from any of their file formats."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from wordwood.datasets import arrays, vecs
from wordwood.datasets.attributes import table_chunks
from wordwood.datasets.samples import Samples, changed_file_error
from wordwood.datasets.sbow import read_sbow
from wordwood.datasets.table_files import is_table
from wordwood.datasets.vector_digests import row_digests
from wordwood.errors import InputError
from wordwood.threads import threaded_map


def read_vectors(samples: Samples, threads: int = 1) -> Iterator[np.ndarray]:
    """Yield the samples' rows in order, as 2-D chunks of the type `layout["dtype"]`.

    A row that is no longer what the survey found is refused.
    """
    file_starts = np.flatnonzero(np.diff(samples.file, prepend=-1)).tolist()
    for start, stop in pairwise([*file_starts, len(samples)]):
        path = samples.paths[samples.file[start]]
        position = start
        chunks = _read_rows(path, samples.row[start:stop], samples.layout)
        for chunk, digests in threaded_map(_with_digests, chunks, threads, pending_per_thread=1):
            surveyed_digests = samples.digests[position : position + len(chunk)]
            if not np.array_equal(digests, surveyed_digests):
                raise changed_file_error(path)
            position += len(chunk)
            yield chunk


def file_chunks(path: str, layout: Mapping[str, Any]) -> Iterator[np.ndarray]:
    """Read all of a file's rows in chunks, as stored. `layout` names a table's columns."""
    name = path.lower()
    if name.endswith(arrays.ENDINGS):
        return arrays.matrix_chunks(path)
    if name.endswith(tuple(vecs.TYPES)):
        return vecs.vecs_chunks(path)
    if name.endswith(".sbow.mat"):
        return iter([read_sbow(path)])
    if is_table(path):
        return table_chunks(path, layout)
    raise InputError(
        f"{path}: vectors come as .npz, .h5, .csv, .tsv, .xlsx, .fvecs, .ivecs or .bvecs"
    )


def _with_digests(chunk: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return chunk, row_digests(chunk)


def _read_rows(path: str, rows: np.ndarray, layout: Mapping[str, Any]) -> Iterator[np.ndarray]:
    """Yield some rows of a file. Unless they are in the file's order, they come as one chunk."""
    if (np.diff(rows) >= 0).all():
        yield from _read_sorted_rows(path, rows, layout)
    else:
        sorted_rows, positions = np.unique(rows, return_inverse=True)
        yield np.concatenate(list(_read_sorted_rows(path, sorted_rows, layout)))[positions]


def _read_sorted_rows(
    path: str, rows: np.ndarray, layout: Mapping[str, Any]
) -> Iterator[np.ndarray]:
    chunk_start = 0
    for chunk in file_chunks(path, layout):
        first, stop = np.searchsorted(rows, [chunk_start, chunk_start + len(chunk)])
        if stop > first:
            yield chunk[rows[first:stop] - chunk_start].astype(layout["dtype"], copy=False)
        if stop == len(rows):
            return
        chunk_start += len(chunk)
    raise changed_file_error(path)  # The file has lost rows.
