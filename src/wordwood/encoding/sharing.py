"""Writes computed features in the formats that `vectors` reads, for use in other programs."""

import zipfile
from collections.abc import Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.lib import format as npy

from wordwood.datasets import arrays, vecs
from wordwood.encoding.matrix import Matrix
from wordwood.errors import InputError
from wordwood.spreadsheet import write_csv
from wordwood.store import atomic, put


def export_features(sides: Mapping[str, Path], target: Path) -> None:
    """`sides` are features files, by "train" or "test". Rows are raw: not normalised."""
    matrices = [Matrix(path) for path in sides.values()]
    samples = reduce(lambda a, b: a + b, (matrix.samples for matrix in matrices))
    dtype = reduce(np.promote_types, (matrix.dtype for matrix in matrices))
    shape = (len(samples), matrices[0].shape[1])
    chunks = (m.raw(rows).astype(dtype, copy=False) for m in matrices for rows in m.slices())
    labels = np.array(samples.classes)[samples.targets] if samples.classes else samples.targets
    columns = {"image": np.array(samples.names()), "y": labels, "groups": samples.groups}
    if len(sides) > 1:
        columns["split"] = np.repeat(list(sides), [matrix.shape[0] for matrix in matrices])

    suffix = target.suffix.lower()
    if suffix == ".npz":
        _write_npz(target, shape, dtype, chunks, columns)
    elif suffix in arrays.ENDINGS:
        _write_hdf5(target, shape, dtype, chunks, columns)
    elif suffix == ".csv":
        _write_table(target, shape[1], chunks, columns)
    elif suffix not in vecs.TYPES:
        raise InputError(f"{target}: features are written as .npz, .h5, .csv or .fvecs")
    elif len(sides) > 1:
        raise InputError(f"{target}: cannot hold a split; use `--features train`, then `test`")
    else:
        with atomic(target) as partial, atomic(vecs.labels_beside(target)) as beside:
            vecs.write_vecs(partial, suffix, chunks)
            text = "".join(f"{label}\n" for label in labels.tolist())
            beside.write_text(text, encoding="utf-8", errors="backslashreplace")


def _write_npz(
    target: Path,
    shape: tuple[int, int],
    dtype: np.dtype,
    chunks: Iterator[np.ndarray],
    columns: Mapping[str, np.ndarray],
) -> None:
    with atomic(target) as partial, zipfile.ZipFile(partial, "w") as archive:
        with archive.open("X.npy", "w", force_zip64=True) as stream:
            header = {"descr": dtype.str, "fortran_order": False, "shape": shape}
            npy.write_array_header_1_0(stream, header)
            for chunk in chunks:
                stream.write(chunk.tobytes())
        for name, values in columns.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                npy.write_array(stream, values, allow_pickle=False)


def _write_hdf5(
    target: Path,
    shape: tuple[int, int],
    dtype: np.dtype,
    chunks: Iterator[np.ndarray],
    columns: Mapping[str, np.ndarray],
) -> None:
    with atomic(target) as partial, h5py.File(partial, "w", locking=False) as file:
        put(file, columns)
        matrix, done = file.create_dataset("X", shape, dtype), 0
        for chunk in chunks:
            matrix[done : done + len(chunk)] = chunk
            done += len(chunk)


def _write_table(
    target: Path, width: int, chunks: Iterator[np.ndarray], columns: Mapping[str, np.ndarray]
) -> None:
    names = {"image": "image", "y": "label", "split": "split"}
    kept: dict[str, Any] = {names[key]: columns[key].tolist() for key in names if key in columns}
    values = (row.tolist() for chunk in chunks for row in chunk)
    rows = ([*start, *row] for *start, row in zip(*kept.values(), values, strict=True))
    write_csv(target, [*kept, *(f"x{column + 1}" for column in range(width))], rows)
