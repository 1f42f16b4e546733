"""Exports a model's features for other programs, in the formats that a `vectors` dataset reads."""

import operator
import zipfile
from collections.abc import Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from numpy.lib import format as npy

from wordwood.datasets import arrays, vecs
from wordwood.errors import InputError
from wordwood.features.matrix import PICKED_FILE, FeatureMatrix
from wordwood.files import atomic, writing
from wordwood.jobs.artefact import SPEC
from wordwood.jobs.specs import read_spec
from wordwood.spreadsheet import write_csv
from wordwood.store import put


def features_of(model: Path) -> dict[str, Path]:
    """Find the features files that a study's model learnt from and was scored on.

    They are returned under the keys "train" and "test".
    """
    # A model lies at WORKING_DIRECTORY/results/DATASET/RULE/NAME/model.h5, and the paths in a spec
    # start from the working directory.
    model_folder = model.absolute().parent
    train = read_spec(model_folder).get("inputs", {}).get("train", "")
    if train.endswith(("features.h5", PICKED_FILE)) and len(model_folder.parents) > 3:
        dataset_folder = model_folder.parents[1]
        working_directory = model_folder.parents[3]
        for spec in sorted(dataset_folder.glob(f"evaluate/*/{SPEC}")):
            inputs = read_spec(spec.parent)["inputs"]
            if working_directory / inputs["model"] == model.absolute():
                return {
                    "train": working_directory / train,
                    "test": working_directory / inputs["test"],
                }
    raise InputError(
        f"{model}: has no features files; name a model of features from a summary's `model` column"
    )


def export_features(files_by_side: Mapping[str, Path], target: Path) -> None:
    """Write the raw rows of the "train" or "test" side, or both, in the format of `target`."""
    suffix = target.suffix.lower()
    exporter = _Exporter(files_by_side)
    if suffix == ".npz":
        exporter.write_npz(target)
    elif suffix in arrays.ENDINGS:
        exporter.write_hdf5(target)
    elif suffix == ".csv":
        exporter.write_table(target)
    elif suffix in vecs.TYPES:
        exporter.write_vecs(target)
    else:
        raise InputError(f"{target}: features are written as .npz, .h5, .csv or .fvecs")


class _Exporter:
    """Writes the rows of one or two features files as one matrix, a chunk at a time.

    Attributes
    ----------
    columns
        What is written beside the rows, with one value a sample. The keys are the names of the
        arrays in a .npz or .h5 file.
    """

    def __init__(self, files_by_side: Mapping[str, Path]) -> None:
        self.matrices = [FeatureMatrix(path) for path in files_by_side.values()]
        samples = reduce(operator.add, [matrix.samples for matrix in self.matrices])
        self.dtype = np.result_type(*[matrix.dtype for matrix in self.matrices])
        self.shape = (len(samples), self.matrices[0].shape[1])
        self.columns = {
            "image": np.array(samples.names()),
            "y": samples.labels(),
            "groups": samples.groups,
        }
        if len(files_by_side) > 1:
            side_lengths = [matrix.shape[0] for matrix in self.matrices]
            self.columns["split"] = np.repeat(list(files_by_side), side_lengths)

    def write_npz(self, target: Path) -> None:
        # `np.savez` would need the whole matrix in memory.
        with atomic(target) as partial, zipfile.ZipFile(partial, "w") as archive:
            with archive.open("X.npy", "w", force_zip64=True) as stream:
                header = {"descr": self.dtype.str, "fortran_order": False, "shape": self.shape}
                npy.write_array_header_1_0(stream, header)
                for chunk in self._chunks():
                    stream.write(chunk.tobytes())
            for name, values in self.columns.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as stream:
                    npy.write_array(stream, values, allow_pickle=False)

    def write_hdf5(self, target: Path) -> None:
        with writing(target) as stream, h5py.File(stream, "w") as file:
            put(file, self.columns)
            matrix = file.create_dataset("X", self.shape, self.dtype)
            n_written = 0
            for chunk in self._chunks():
                matrix[n_written : n_written + len(chunk)] = chunk
                n_written += len(chunk)

    def write_table(self, target: Path) -> None:
        leading_columns = {
            "image": self.columns["image"].tolist(),
            "label": self.columns["y"].tolist(),
            # Without a letter in front, a spreadsheet would round these long numbers.
            "group": [f"g{number}" for number in self.columns["groups"].tolist()],
        }
        if "split" in self.columns:
            leading_columns["split"] = self.columns["split"].tolist()
        feature_names = [f"x{number}" for number in range(1, self.shape[1] + 1)]
        leading_fields = zip(*leading_columns.values(), strict=True)
        lines = (
            [*fields, *features]
            for fields, features in zip(leading_fields, self._rows(), strict=True)
        )
        write_csv(target, [*leading_columns, *feature_names], lines)

    def write_vecs(self, target: Path) -> None:
        """Write a file such as .fvecs, and the labels in a text file beside it."""
        if "split" in self.columns:
            raise InputError(f"{target}: cannot hold a split; use `--features train`, then `test`")
        with atomic(target) as vectors_file, atomic(vecs.labels_beside(target)) as labels_file:
            vecs.write_vecs(vectors_file, target.suffix.lower(), self._chunks())
            text = "".join(f"{label}\n" for label in self.columns["y"].tolist())
            labels_file.write_text(text, encoding="utf-8", errors="backslashreplace")

    def _chunks(self) -> Iterator[np.ndarray]:
        for matrix in self.matrices:
            for rows in matrix.slices():
                yield matrix.raw(rows).astype(self.dtype)

    def _rows(self) -> Iterator[list[Any]]:
        for chunk in self._chunks():
            for row in chunk:
                yield row.tolist()
