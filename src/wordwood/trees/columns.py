"""A wide matrix of bytes a second time, column by column. columns.h says why."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from wordwood.native.aligned import aligned_zeros
from wordwood.threads import in_parts
from wordwood.trees._splitters import transpose
from wordwood.trees.source import Source

_LINE = 64


class Columns(NamedTuple):
    data: np.ndarray  # features × `length` of the rows
    ranks: np.ndarray  # int32, by row: its place in a column

    @classmethod
    def of(cls, data: np.ndarray, order: np.ndarray) -> "Columns":
        """Of the `data` that `transposed` gave for this `order`."""
        ranks = np.zeros(order.max() + 1, np.int32)
        ranks[order] = np.arange(len(order))
        return cls(data, ranks)


def pays(source: Source) -> bool:
    """A short row costs few cache lines anyway, and a small matrix stays in the cache."""
    plain = source.data.itemsize == 1 and source.starts is None and source.categorical is None
    return plain and source.n_features >= 512 and source.data.size > 2e6


def length(n_rows: int) -> int:
    """An odd number of whole lines, so that columns fall on different parts of the cache."""
    return (-(-n_rows // _LINE) | 1) * _LINE


def transposed(source: Source, order: np.ndarray, threads: int) -> np.ndarray:
    """The rows with these int32 numbers, as columns."""
    data = aligned_zeros((source.n_features, length(len(order))), np.uint8)
    in_parts(partial(transpose, source, order, data), len(order), 64 * _LINE, threads)
    return data


def in_slabs(source: Source, order: np.ndarray, threads: int) -> Iterator[tuple[slice, np.ndarray]]:
    """The same in parts of about 64 MB, each with the places that it fills."""
    step = max(1, 10**6 // source.n_features) * _LINE
    for start in range(0, len(order), step):
        rows = order[start : start + step]
        yield slice(start, start + len(rows)), transposed(source, rows, threads)[:, : len(rows)]
