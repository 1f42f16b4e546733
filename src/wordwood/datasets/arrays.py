"""The arrays of .npz and HDF5 files. The matrix `X` is read in chunks, so it may exceed memory."""

import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import h5py
import numpy as np
from numpy.lib import format as npy

from wordwood.datasets.vecs import CHUNK_VALUES
from wordwood.errors import InputError
from wordwood.names import some
from wordwood.store import open_hdf5

ENDINGS = (".npz", ".h5", ".hdf5", ".hdf", ".he5")


def matrix_chunks(path: str) -> Iterator[np.ndarray]:
    with _opened(path) as file:
        name = _find(file, "X")
        if name is None:
            raise InputError(f"{path}: has no array X, only {some(list(file))}; rename one")
        if isinstance(file, h5py.File):
            matrix = file[name]
            step = _step(path, matrix.shape, matrix.dtype)
            if matrix.chunks:  # whole stored chunks, or each would be unpacked many times
                step = max(1, step // matrix.chunks[0]) * matrix.chunks[0]
            yield from (matrix[start : start + step] for start in range(0, len(matrix), step))
            return
        with file.zip.open(f"{name}.npy") as stream:
            old = npy.read_magic(stream) == (1, 0)
            read_header = npy.read_array_header_1_0 if old else npy.read_array_header_2_0
            shape, by_column, dtype = read_header(stream)
            step = _step(path, shape, dtype)
            whole = file[name] if by_column else None  # its rows are spread over the file
            for start in range(0, shape[0], step):
                count = min(step, shape[0] - start)
                if whole is None:
                    data = stream.read(count * shape[1] * dtype.itemsize)
                    yield np.frombuffer(data, dtype).reshape(count, shape[1])
                else:
                    yield whole[start : start + count]


def read_column(path: str, count: int, *names: str) -> np.ndarray | list[str] | None:
    """The array of one of these names, with a number or a text for each of `count` rows."""
    with _opened(path) as file:
        if (name := _find(file, *names)) is None:
            return None
        try:
            values = np.asarray(file[name])
        except ValueError as fault:
            raise InputError(
                f"{path}: cannot read {name} ({fault}); save it as numbers, or with `.astype(str)`"
            ) from None
        if values.size != count or max(values.shape, default=1) != count:
            raise InputError(
                f"{path}: {name} has the shape {values.shape}, but X has {count} rows; "
                "give one value a row"
            )
        values = values.ravel()
        if values.dtype.kind in "biuf":
            return values
        if values.dtype.kind not in "OSU":
            raise InputError(f"{path}: {name} holds {values.dtype}, not numbers or text")
        return [text if isinstance(text, str) else text.decode() for text in values.tolist()]


@contextmanager
def _opened(path: str) -> Iterator[Any]:
    try:
        if path.lower().endswith(".npz"):
            with open(path, "rb") as stream, np.lib.npyio.NpzFile(stream) as archive:
                yield archive
        else:
            with open_hdf5(path) as file:
                yield file
    except InputError:
        raise
    except (
        *(OSError, EOFError, KeyError, ValueError, AttributeError, RuntimeError),
        *(zipfile.BadZipFile, zlib.error),
    ) as fault:
        raise InputError(f"{path}: damaged, cut off or not what its name says ({fault})") from None


def _find(file: Any, *names: str) -> str | None:
    spellings = (spelling for name in names for spelling in (name, name.swapcase()))
    return next((name for name in spellings if name in file), None)


def _step(path: str, shape: tuple[int, ...], dtype: np.dtype) -> int:
    if dtype.kind == "O":
        raise InputError(f"{path}: X is ragged or holds Python objects; save a matrix of numbers")
    if len(shape) != 2 or 0 in shape or dtype.kind not in "biuf":
        raise InputError(f"{path}: X is {shape} of {dtype}; save numbers, with one row a sample")
    return max(1, CHUNK_VALUES // shape[1])
