"""Reads ready features, in chunks, from any of their file formats."""

from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np

from wordwood.datasets import arrays, vecs
from wordwood.datasets.attributes import table_chunks
from wordwood.datasets.digests import row_digests
from wordwood.datasets.samples import Samples, changed
from wordwood.datasets.sbow import read_sbow
from wordwood.datasets.table_files import is_table
from wordwood.errors import InputError


def read_vectors(samples: Samples) -> Iterator[np.ndarray]:
    """The samples' rows in order, as 2-D chunks of the type `layout["dtype"]`."""
    starts = np.flatnonzero(np.diff(samples.file, prepend=-1)).tolist()
    for start, stop in pairwise([*starts, len(samples)]):
        path, rows = samples.paths[samples.file[start]], samples.row[start:stop]
        if (np.diff(rows) >= 0).all():
            chunks = _picked(path, rows, samples.layout)
        else:
            ordered, back = np.unique(rows, return_inverse=True)
            chunks = iter([np.concatenate(list(_picked(path, ordered, samples.layout)))[back]])
        for chunk in chunks:
            surveyed = samples.digests[start : (start := start + len(chunk))]
            if not np.array_equal(row_digests(chunk), surveyed):
                raise changed(path)
            yield chunk


def file_chunks(path: str, layout: Mapping[str, Any]) -> Iterator[np.ndarray]:
    """All the rows of a file, as stored. `layout` names a table's columns."""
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


def _picked(path: str, rows: np.ndarray, layout: Mapping[str, Any]) -> Iterator[np.ndarray]:
    start = 0
    for chunk in file_chunks(path, layout):
        low, high = np.searchsorted(rows, [start, start + len(chunk)])
        if high > low:
            yield chunk[rows[low:high] - start].astype(layout["dtype"], copy=False)
        if high == len(rows):
            return
        start += len(chunk)
    raise changed(path)
