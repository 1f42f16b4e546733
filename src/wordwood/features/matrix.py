"""The features file: one raw row a sample, read in normalised chunks."""

from collections.abc import Iterable, Iterator

import h5py
import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.features.normalise import normalise
from wordwood.store import Format, StrPath, get, put

FEATURES = Format("features")
CHUNK_VALUES = 1 << 22
SPAN_VALUES = 1 << 17


def write_features(path: StrPath, samples: Samples, chunks: Iterable[np.ndarray]) -> None:
    """Stream 2-D `chunks`, all of one type, to a features file."""
    with FEATURES.create(path) as file:
        put(file, {"samples": samples.state()})
        done = 0
        for chunk in chunks:
            matrix = file.require_dataset("X", (len(samples), chunk.shape[1]), chunk.dtype, True)
            matrix[done : done + len(chunk)] = chunk
            done += len(chunk)
        if done != len(samples):
            raise RuntimeError(f"{path}: got {done} rows for {len(samples)} samples")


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


class Matrix:
    """A features file, opened with a normalisation."""

    def __init__(self, path: StrPath, norm: str = "none") -> None:
        self.path, self.norm = path, norm
        with FEATURES.open(path) as file:
            self.samples = Samples.from_state(get(file["samples"]))
            self.shape: tuple[int, int] = file["X"].shape
            self.dtype: np.dtype = file["X"].dtype

    def raw(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        """Rows as stored: a slice, or indices in any order."""
        with FEATURES.open(self.path) as file:
            return file["X"][rows] if isinstance(rows, slice) else pick_rows(file["X"], rows)

    def read(self, rows: slice | np.ndarray = slice(None)) -> np.ndarray:
        return normalise(self.raw(rows), self.norm)

    def slices(self, values: int = CHUNK_VALUES) -> list[slice]:
        """Row ranges that each hold about `values` numbers."""
        step = max(1, values // self.shape[1])
        return [slice(start, start + step) for start in range(0, self.shape[0], step)]

    def chunks(self, values: int = CHUNK_VALUES) -> Iterator[np.ndarray]:
        return map(self.read, self.slices(values))
