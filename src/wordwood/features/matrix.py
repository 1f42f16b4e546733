"""Reads stored features as a matrix with one row a sample, raw or normalised."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.features.features_file import FEATURES
from wordwood.features.normalise import normalise
from wordwood.files import StrPath
from wordwood.store import Format, get, memory_map

# A file of this format and name holds no features. It stands for some rows of features files.
PICKED = Format("picked rows")
PICKED_FILE = "picked.h5"
CHUNK_VALUES = 1 << 22  # the values that are read and normalised at a time
SPAN_VALUES = 1 << 17  # the most values that are read at once for the sake of a few rows


class FeatureMatrix:
    """The rows of a features file, or picked rows of several, which are read when asked for.

    Attributes
    ----------
    path
        The features file, or the file of picked rows.
    norm
        The normalisation that `read` and `chunks` apply.
    shape
        The number of samples and of features.
    dtype
        The type of the raw values.
    seconds
        The processor time that computing one row took, on average.
    files
        The features files that hold the rows.
    picked_rows
        The numbers of the rows in `files`, which are counted end to end. It is None if `path` is a
        features file itself.
    """

    def __init__(self, path: StrPath, norm: str = "none") -> None:
        self.path = path
        self.norm = norm
        self.picked_rows: np.ndarray | None = None
        if Path(path).name == PICKED_FILE:
            self._format = PICKED
            with PICKED.open(path) as file:
                paths = [link.path for link in get(file["sources"])]
                self.picked_rows = file["rows"][()]
        else:
            self._format = FEATURES
            paths = [path]
        self.files = [FileRows(file_path) for file_path in paths]
        self._rows = self._select_rows(self.files)
        self.shape: tuple[int, int] = self._rows.shape
        self.dtype: np.dtype = self._rows.dtype
        seconds = [file.seconds for file in self.files]
        self.seconds = float(np.average(seconds, weights=self._rows_by_file()))

    @cached_property
    def samples(self) -> Samples:
        """The samples that the rows belong to."""
        with self._format.open(self.path) as file:
            return Samples.from_state(get(file["samples"]))

    def raw(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Return rows as they are stored. `rows` is a slice, or indices in any order."""
        return self._rows[rows]

    def read(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Return normalised rows. Many are read in chunks, so that they are never held twice."""
        indices: Any = range(self.shape[0])[rows] if isinstance(rows, slice) else rows
        step = self._rows_holding(CHUNK_VALUES)
        if len(indices) <= step:
            return normalise(self.raw(rows), self.norm)

        dtype = self.read(slice(1)).dtype
        normalised = np.empty((len(indices), self.shape[1]), dtype)
        for start in range(0, len(indices), step):
            chunk_rows = indices[start : start + step]
            if isinstance(chunk_rows, range):
                chunk_rows = slice(chunk_rows.start, chunk_rows.stop, chunk_rows.step)
            normalised[start : start + step] = normalise(self.raw(chunk_rows), self.norm)
        return normalised

    def slices(self, values: int = CHUNK_VALUES) -> list[slice]:
        """Cut the matrix into ranges of rows that each hold about so many values."""
        step = self._rows_holding(values)
        return [slice(start, start + step) for start in range(0, self.shape[0], step)]

    def chunks(self, values: int = CHUNK_VALUES) -> Iterator[np.ndarray]:
        """Yield all the normalised rows, about so many values at a time."""
        for rows in self.slices(values):
            yield self.read(rows)

    def mapped(self) -> Any:
        """Return the raw rows as a memory map, which suits many small reads in a random order."""
        return self._select_rows([file.mapped() for file in self.files])

    def _select_rows(self, arrays: list[Any]) -> Any:
        """Present an array for each of `files` as one array of this matrix's rows."""
        if self.picked_rows is None:
            return arrays[0]
        return PickedRows(arrays, self.picked_rows)

    def _rows_by_file(self) -> np.ndarray:
        """Count the rows of this matrix in each of `files`."""
        if self.picked_rows is None:
            return np.array([self.shape[0]])
        return np.bincount(self._rows.array_numbers(self.picked_rows), minlength=len(self.files))

    def _rows_holding(self, values: int) -> int:
        return max(1, values // self.shape[1])


class FileRows:
    """The raw rows of one features file. It is indexed like an array, and keeps no file open."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        with FEATURES.open(path) as file:
            self.shape = file["X"].shape
            self.dtype = file["X"].dtype
            self.seconds = float(file.attrs.get("seconds", 0))

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        with FEATURES.open(self.path) as file:
            if isinstance(rows, slice):
                return file["X"][rows]
            return _read_scattered_rows(file["X"], rows)

    def mapped(self) -> np.ndarray:
        with FEATURES.open(self.path) as file:
            return memory_map(file["X"])


class PickedRows:
    """Some rows of several arrays, which are indexed like one array.

    Attributes
    ----------
    arrays
        The arrays, or anything that is indexed like them.
    rows
        The numbers of the picked rows, which count through the arrays end to end.
    """

    def __init__(self, arrays: list[Any], rows: np.ndarray) -> None:
        self.arrays = arrays
        self.rows = rows
        self.shape = len(rows), arrays[0].shape[1]
        self.dtype = np.result_type(*{array.dtype for array in arrays})
        self._first_rows = np.cumsum([0] + [len(array) for array in arrays])

    def __len__(self) -> int:
        return len(self.rows)

    def array_numbers(self, rows: np.ndarray) -> np.ndarray:
        """Return the index of the array that holds each of these rows, counted end to end."""
        return np.searchsorted(self._first_rows, rows, side="right") - 1

    def __getitem__(self, which: slice | np.ndarray) -> np.ndarray:
        rows = self.rows[which]
        array_numbers = self.array_numbers(rows)
        gathered = np.empty((len(rows), self.shape[1]), self.dtype)
        for number in np.unique(array_numbers):
            is_in_array = array_numbers == number
            values = _read_rows(self.arrays[number], rows[is_in_array] - self._first_rows[number])
            if len(values) == len(rows) and values.dtype == self.dtype:
                return values  # one array holds them all, so they need no copy
            gathered[is_in_array] = values
        return gathered


def _read_rows(array: Any, rows: np.ndarray) -> np.ndarray:
    """Return `array[rows]`. Consecutive rows are read as a slice, which is faster."""
    if (np.diff(rows) == 1).all():
        return array[rows[0] : rows[-1] + 1]
    return array[rows]


def _read_scattered_rows(dataset: h5py.Dataset, rows: np.ndarray) -> np.ndarray:
    """Return `dataset[rows]`, reading rows that lie near each other as one span.

    HDF5's own selection of rows is far slower.
    """
    rows = np.asarray(rows, np.int64)
    values = np.empty((len(rows), dataset.shape[1]), dataset.dtype)
    if not len(rows):
        return values
    order = np.argsort(rows, kind="stable")
    span_numbers = rows[order] // max(1, SPAN_VALUES // dataset.shape[1])
    for positions in np.split(order, np.flatnonzero(np.diff(span_numbers)) + 1):
        rows_in_span = rows[positions]
        first_row = rows_in_span[0]
        span = dataset[first_row : rows_in_span[-1] + 1]
        values[positions] = span[rows_in_span - first_row]
    return values
