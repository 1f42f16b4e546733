"""Writes computed features in the formats that `vectors` reads, for use in other programs."""

import zipfile
from collections.abc import Iterator, Mapping
from functools import reduce
from pathlib import Path

import h5py
import numpy as np
from numpy.lib import format as npy

from wordwood.datasets import arrays, vecs
from wordwood.errors import InputError
from wordwood.features.matrix import PICKED_FILE, Matrix
from wordwood.jobs.artefact import SPEC
from wordwood.jobs.specs import read_spec
from wordwood.spreadsheet import write_csv
from wordwood.store import atomic, put, writing


def features_of(model: Path) -> dict[str, Path]:
    """The features files that a study's model learnt from and was scored on."""
    folder = model.absolute().parent
    train = read_spec(folder).get("inputs", {}).get("train", "")
    if train.endswith(("features.h5", PICKED_FILE)) and len(folder.parents) > 3:
        home = folder.parents[3]
        for spec in sorted(folder.parents[1].glob(f"evaluate/*/{SPEC}")):
            inputs = read_spec(spec.parent)["inputs"]
            if home / inputs["model"] == model.absolute():
                return {"train": home / train, "test": home / inputs["test"]}
    raise InputError(
        f"{model}: has no features files; name a model of features from a summary's `model` column"
    )


def export_features(sides: Mapping[str, Path], target: Path) -> None:
    """`sides` are features files, by "train" or "test". Rows are raw: not normalised."""
    suffix, features = target.suffix.lower(), _Features(sides)
    if suffix == ".npz":
        features.write_npz(target)
    elif suffix in arrays.ENDINGS:
        features.write_hdf5(target)
    elif suffix == ".csv":
        features.write_table(target)
    elif suffix in vecs.TYPES:
        features.write_vecs(target)
    else:
        raise InputError(f"{target}: features are written as .npz, .h5, .csv or .fvecs")


class _Features:
    def __init__(self, sides: Mapping[str, Path]) -> None:
        self.matrices = [Matrix(path) for path in sides.values()]
        samples = reduce(lambda a, b: a + b, (matrix.samples for matrix in self.matrices))
        self.dtype = reduce(np.promote_types, (matrix.dtype for matrix in self.matrices))
        self.shape = (len(samples), self.matrices[0].shape[1])
        self.columns = {
            "image": np.array(samples.names()),
            "y": samples.labels(),
            "groups": samples.groups,
        }
        if len(sides) > 1:
            self.columns["split"] = np.repeat(list(sides), [m.shape[0] for m in self.matrices])

    def chunks(self) -> Iterator[np.ndarray]:
        for matrix in self.matrices:
            yield from (matrix.raw(rows).astype(self.dtype) for rows in matrix.slices())

    def write_npz(self, target: Path) -> None:
        with atomic(target) as partial, zipfile.ZipFile(partial, "w") as archive:
            with archive.open("X.npy", "w", force_zip64=True) as stream:
                header = {"descr": self.dtype.str, "fortran_order": False, "shape": self.shape}
                npy.write_array_header_1_0(stream, header)
                for chunk in self.chunks():
                    stream.write(chunk.tobytes())
            for name, values in self.columns.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                    npy.write_array(stream, values, allow_pickle=False)

    def write_hdf5(self, target: Path) -> None:
        with writing(target) as stream, h5py.File(stream, "w") as file:
            put(file, self.columns)
            matrix, done = file.create_dataset("X", self.shape, self.dtype), 0
            for chunk in self.chunks():
                matrix[done : done + len(chunk)] = chunk
                done += len(chunk)

    def write_table(self, target: Path) -> None:
        names = {"image": "image", "y": "label", "groups": "group", "split": "split"}
        kept = {names[key]: self.columns[key].tolist() for key in names if key in self.columns}
        kept["group"] = [f"g{number}" for number in kept["group"]]  # a spreadsheet would round them
        values = (row.tolist() for chunk in self.chunks() for row in chunk)
        rows = ([*start, *row] for *start, row in zip(*kept.values(), values, strict=True))
        write_csv(target, [*kept, *(f"x{column + 1}" for column in range(self.shape[1]))], rows)

    def write_vecs(self, target: Path) -> None:
        if "split" in self.columns:
            raise InputError(f"{target}: cannot hold a split; use `--features train`, then `test`")
        with atomic(target) as partial, atomic(vecs.labels_beside(target)) as beside:
            vecs.write_vecs(partial, target.suffix.lower(), self.chunks())
            text = "".join(f"{label}\n" for label in self.columns["y"].tolist())
            beside.write_text(text, encoding="utf-8", errors="backslashreplace")
