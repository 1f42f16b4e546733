"""The features file: one raw row a sample, read in normalised chunks."""

import time
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.features.normalise import normalise
from wordwood.store import Format, StrPath, get, mapped, put

FEATURES = Format("features")
PICKED = Format("picked rows")  # in a file of the next name, it stands for some rows of others
PICKED_FILE = "picked.h5"
CHUNK_VALUES = 1 << 22
SPAN_VALUES = 1 << 17


def write_features(
    path: StrPath,
    samples: Samples,
    chunks: Iterable[np.ndarray],
    spared: Iterable[float] | None = None,
) -> None:
    """Stream 2-D `chunks`, all of one type, to a features file.

    A row is said to take its share of the chunks' processor time, and of the seconds that they were
    `spared`. Without those, the rows were not computed.
    """
    started = time.process_time()
    with FEATURES.create(path) as file:
        put(file, {"samples": samples.state()})
        done = 0
        for chunk in chunks:
            matrix = file.require_dataset("X", (len(samples), chunk.shape[1]), chunk.dtype, True)
            matrix[done : done + len(chunk)] = chunk
            done += len(chunk)
        if done != len(samples):
            raise RuntimeError(f"{path}: got {done} rows for {len(samples)} samples")
        spent = 0 if spared is None else time.process_time() - started + sum(spared)
        file.attrs["seconds"] = spent / done


def pick_rows(matrix: h5py.Dataset, rows: np.ndarray) -> np.ndarray:
    """`matrix[rows]`. Near neighbours are read as one span: HDF5's own selection is far slower."""
    rows = np.asarray(rows, np.int64)
    out = np.empty((len(rows), matrix.shape[1]), matrix.dtype)
    order = np.argsort(rows, kind="stable")
    spans = rows[order] // max(1, SPAN_VALUES // matrix.shape[1])
    for group in np.split(order, np.flatnonzero(np.diff(spans)) + 1) if len(rows) else []:
        first = rows[group[0]]
        out[group] = matrix[first : rows[group[-1]] + 1][rows[group] - first]
    return out


class Picked:
    """Rows of several arrays, indexed like one. `rows` counts through them end to end."""

    def __init__(self, arrays: list[Any], rows: np.ndarray) -> None:
        self.arrays, self.rows, self.starts = arrays, rows, np.cumsum([0, *map(len, arrays)])
        self.shape = len(rows), arrays[0].shape[1]
        self.dtype = np.result_type(*{own.dtype for own in arrays})

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | np.ndarray) -> np.ndarray:
        rows = self.rows[which]
        owners = np.searchsorted(self.starts, rows, side="right") - 1
        found = np.empty((len(rows), self.shape[1]), self.dtype)
        for owner in np.unique(owners):
            own = rows[owners == owner] - self.starts[owner]
            together = (np.diff(own) == 1).all()
            part = self.arrays[owner][slice(own[0], own[-1] + 1) if together else own]
            if len(own) == len(rows) and part.dtype == self.dtype:
                return part
            found[owners == owner] = part
        return found


class _Stored:
    """A features file's rows, read as they are asked for."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        with FEATURES.open(path) as file:
            self.shape, self.dtype = file["X"].shape, file["X"].dtype
            self.seconds = float(file.attrs.get("seconds", 0))

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | np.ndarray) -> np.ndarray:
        with FEATURES.open(self.path) as file:
            return file["X"][rows] if isinstance(rows, slice) else pick_rows(file["X"], rows)

    def mapped(self) -> np.ndarray:
        with FEATURES.open(self.path) as file:
            return mapped(file["X"])


class Matrix:
    """A features file, or picked rows of some, opened with a normalisation."""

    def __init__(self, path: StrPath, norm: str = "none") -> None:
        self.path, self.norm, self.picked = path, norm, None
        self.format = PICKED if Path(path).name == PICKED_FILE else FEATURES
        sources = [path]
        if self.format is PICKED:
            with PICKED.open(path) as file:
                sources, self.picked = [own.path for own in get(file["sources"])], file["rows"][()]
        self.files = list(map(_Stored, sources))
        self.rows = self._joined(self.files)
        self.shape: tuple[int, int] = self.rows.shape
        self.dtype: np.dtype = self.rows.dtype
        self.seconds = self.files[0].seconds  # that computing a row took

    @cached_property
    def samples(self) -> Samples:
        with self.format.open(self.path) as file:
            return Samples.from_state(get(file["samples"]))

    def mapped(self) -> Any:
        """For many small reads at random."""
        return self._joined([own.mapped() for own in self.files])

    def _joined(self, arrays: list[Any]) -> Any:
        return arrays[0] if self.picked is None else Picked(arrays, self.picked)

    def raw(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Rows as stored: a slice, or indices in any order."""
        return self.rows[rows]

    def read(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Normalised. Many are read in parts, so that they are never held twice."""
        which: Any = range(self.shape[0])[rows] if isinstance(rows, slice) else rows
        if len(which) <= (step := max(1, CHUNK_VALUES // self.shape[1])):
            return normalise(self.raw(rows), self.norm)
        out = np.empty((len(which), self.shape[1]), self.read(slice(1)).dtype)
        for start in range(0, len(which), step):
            part = which[start : start + step]
            part = slice(part.start, part.stop, part.step) if isinstance(part, range) else part
            out[start : start + step] = normalise(self.raw(part), self.norm)
        return out

    def slices(self, values: int = CHUNK_VALUES) -> list[slice]:
        """Row ranges that each hold about `values` numbers."""
        step = max(1, values // self.shape[1])
        return [slice(start, start + step) for start in range(0, self.shape[0], step)]

    def chunks(self, values: int = CHUNK_VALUES) -> Iterator[np.ndarray]:
        return map(self.read, self.slices(values))
