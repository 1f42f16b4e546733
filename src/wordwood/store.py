"""Reads and writes wordwood's HDF5 files. Nothing is ever pickled.

Each file names its format and version, holds a checksum, and is written whole or not at all.

A *state* is a dict that describes an object, such as a model. Its values are stored like this:

    number, bool, text      an attribute
    None                    an empty attribute
    NumPy array             a dataset
    list of text            a dataset of UTF-8 strings
    dict                    a group
    other list, iterator    a group whose members are called "0", "1", …
    FileReference           a group whose attribute `link` is the other file's relative path
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from wordwood.checksums import USER_BLOCK, is_intact, seal
from wordwood.errors import DamagedFile, InputError
from wordwood.files import StrPath, writing
from wordwood.full_disk import is_full_disk
from wordwood.home import MANIFEST

State = dict[str, Any]

# Datasets of a megabyte or more start on a cache line, so that they are fast when `memory_map`.
_ALIGNMENT = {"alignment_threshold": 1 << 20, "alignment_interval": 64}
# h5py, or the code that interprets a state, raises one of these if a file is not what it should be.
_SIGNS_OF_DAMAGE = (OSError, LookupError, ValueError, TypeError, AttributeError, RuntimeError)
_ENDINGS_OF_OTHER_FORMATS = (
    *("onnx", "ort", "pmml", "pb", "tflite", "keras", "pt", "pth", "ckpt", "safetensors", "gguf"),
    *("mlmodel", "mlpackage", "engine", "pkl", "pickle", "joblib", "sav", "skops", "ubj", "rds"),
    *("npy", "npz", "mat", "json", "xml", "yaml", "yml", "txt", "csv", "tsv", "xlsx", "parquet"),
    *("zip", "gz", "tar", "fvecs", "ivecs", "bvecs"),
)


@dataclass(frozen=True)
class FileReference:
    """Stands for another result file, which a state refers to instead of copying it."""

    path: Path


@dataclass(frozen=True)
class Format:
    """A kind of file. Raise `version` when its layout changes, and keep reading the older ones."""

    name: str
    version: int = 1

    @contextmanager
    def create(self, path: StrPath) -> Iterator[h5py.File]:
        """Open a new file for writing. It appears at `path` only if the block succeeds."""
        with writing(path) as stream:
            with h5py.File(stream, "w", userblock_size=USER_BLOCK, **_ALIGNMENT) as file:
                file.attrs.update(format=f"wordwood {self.name}", format_version=self.version)
                yield file
            seal(stream)

    @contextmanager
    def open(self, path: StrPath) -> Iterator[h5py.File]:
        """Open a file for reading. An error inside the block is reported as damage to this file."""
        if not os.path.isfile(path):
            raise InputError(f"{path}: no such file")
        try:
            with open_hdf5(path) as file:
                self._check(file, path)
                yield file
        except InputError:
            raise
        except _SIGNS_OF_DAMAGE as error:
            if is_full_disk(error):  # The block was writing another file.
                raise
            # If the file is a job's result, the next run then checks it in full, and remakes it.
            with suppress(OSError):
                Path(path).with_name(MANIFEST).unlink()
            cause = f"{error} is missing" if isinstance(error, KeyError) else error
            raise DamagedFile(
                f"{path}: damaged, cut off or not a wordwood {self.name} file ({cause}); "
                "copy or make it again"
            ) from error

    def write(self, path: StrPath, state: Mapping[str, Any]) -> None:
        """Write a file that holds `state`."""
        with self.create(path) as file:
            put(file, state, Path(path).parent)

    def read(self, path: StrPath) -> State:
        """Return all that a file holds."""
        with self.open(path) as file:
            return get(file)

    def _check(self, file: h5py.File, path: StrPath) -> None:
        """Refuse a file of another format or of a newer version, and one that is damaged."""
        matches_checksum = is_intact(path)
        if matches_checksum:  # In a damaged file, even reading a text can hang HDF5.
            stored_format = file.attrs.get("format", "foreign HDF5")
            if stored_format != f"wordwood {self.name}":
                raise InputError(
                    f"{path}: this is a {stored_format} file, not a wordwood {self.name} file"
                )
        stored_version = int(file.attrs["format_version"])
        if stored_version > self.version:
            raise InputError(
                f"{path}: {self.name} format version {stored_version} is newer than this wordwood "
                f"reads ({self.version}); upgrade wordwood"
            )
        if not matches_checksum:
            raise ValueError("its checksum is wrong")


def open_hdf5(path: StrPath) -> h5py.File:
    """Open any HDF5 file for reading, without a lock if that is possible.

    Locks fail on some NFS mounts, and add nothing, as these files never change.
    """
    try:
        return h5py.File(path, "r", locking=False)
    except OSError as error:
        if "locking" not in str(error):
            raise
        # This process has the file open with a lock, and h5py refuses a mix of the two ways.
        return h5py.File(path, "r")


def refuse_other_formats(path: StrPath) -> None:
    """Refuse to write HDF5 under a name such as model.onnx, which other programs would trust."""
    ending = Path(path).suffix.lower()
    if ending.removeprefix(".") in _ENDINGS_OF_OTHER_FORMATS:
        then = ", and give that file to `wordwood export`" if ending == ".onnx" else ""
        raise InputError(
            f"{path}: wordwood writes models as HDF5, not as {ending}; end the name in .h5{then}"
        )


# From a state to an HDF5 group, and back


def put(group: h5py.Group, state: Mapping[str, Any], folder: Path = Path()) -> None:
    """Store a state in a group. References are stored relative to `folder`, the file's own."""
    for key, value in state.items():
        if value is None:
            group.attrs[key] = h5py.Empty("f")
        elif isinstance(value, str):
            group.attrs.create(key, _to_utf8(value), dtype=h5py.string_dtype())
        elif isinstance(value, bool | int | float | np.generic):
            group.attrs[key] = value
        elif isinstance(value, FileReference):
            group.create_group(key).attrs["link"] = os.path.relpath(value.path, folder)
        elif isinstance(value, Mapping):
            put(group.create_group(key, track_order=True), value, folder)
        elif _holds_texts(value):
            texts = np.array([_to_utf8(text) for text in value], dtype=h5py.string_dtype())
            group.create_dataset(key, data=texts)
        elif isinstance(value, np.ndarray):
            group.create_dataset(key, data=value)
        else:
            _put_list(group.create_group(key), value, folder)


def _put_list(group: h5py.Group, items: Iterable[Any], folder: Path) -> None:
    """Store the items one at a time, so that those of an iterator need not fit in memory."""
    length = 0
    for item in items:
        put(group, {str(length): item}, folder)
        length += 1
    group.attrs["list_length"] = length


def _to_utf8(text: str) -> bytes:
    """Encode a text. A file name that is not valid UTF-8 keeps its bytes."""
    return text.encode("utf-8", "surrogateescape")


def _holds_texts(value: Any) -> bool:
    """Tell an array of strings, or a list of strings that is not empty."""
    if isinstance(value, np.ndarray):
        return value.dtype.kind in "UOT"
    if not isinstance(value, list | tuple) or not value:
        return False
    return all(isinstance(item, str) for item in value)


def get(node: h5py.Group | h5py.Dataset, without: Collection[str] = ()) -> Any:
    """Return what `put` stored in a group, or in one of its members.

    The members that `without` names are not read.
    """
    if isinstance(node, h5py.Dataset):
        return _get_dataset(node)
    if "link" in node.attrs:
        folder = Path(node.file.filename).parent
        return FileReference(Path(os.path.normpath(folder / node.attrs["link"])))
    state = {key: _to_python(value) for key, value in node.attrs.items()}
    state |= {key: get(member) for key, member in members_of(node).items() if key not in without}
    if "list_length" in state:
        return [state[str(index)] for index in range(state["list_length"])]
    return state


def members_of(group: h5py.Group) -> dict[str, Any]:
    """Open a group's members.

    HDF5 can point into any other file on the disk. That is refused, as a model may be a stranger's.
    """
    for key in group:
        if not isinstance(group.get(key, getlink=True), h5py.HardLink):
            raise ValueError(f"{key} lies outside the file")
    return {key: group[key] for key in group}


def _get_dataset(dataset: h5py.Dataset) -> Any:
    if dataset.external or dataset.is_virtual:
        raise ValueError(f"{dataset.name} lies outside the file")
    if h5py.check_string_dtype(dataset.dtype):
        return dataset.asstr("utf-8", "surrogateescape")[()].tolist()
    return dataset[()]


def _to_python(attribute: Any) -> Any:
    """Turn an attribute's value from h5py's or NumPy's type into Python's."""
    if isinstance(attribute, h5py.Empty):
        return None
    if isinstance(attribute, np.generic):
        return attribute.item()
    return attribute


# Arrays


def memory_map(dataset: h5py.Dataset) -> np.ndarray:
    """Memory-map an uncompressed dataset, so that the jobs on one machine share its pages."""
    offset = dataset.id.get_offset()
    return np.asarray(np.memmap(dataset.file.filename, dataset.dtype, "r", offset, dataset.shape))


def to_smallest_dtype(values: np.ndarray) -> np.ndarray:
    """Return `values` as the smallest unsigned integers, or as float32, if that loses nothing."""
    if values.size == 0:
        return values
    # If the first row of a matrix already needs its type, the other rows need not be read.
    is_float_matrix = values.ndim == 2 and len(values) > 1 and values.dtype.kind == "f"
    if is_float_matrix and to_smallest_dtype(values[:1]).dtype == values.dtype:
        return values

    lowest = values.min()
    highest = values.max()
    if lowest >= 0 and highest < 2**32:
        integers = values.astype(np.min_scalar_type(int(highest)))
        if values.dtype.kind != "f" or np.array_equal(integers, values):
            return integers
    if values.dtype == np.float64 and max(-lowest, highest) <= np.finfo(np.float32).max:
        single_precision = values.astype(np.float32)
        if np.array_equal(single_precision, values):
            return single_precision
    return values


def array_bytes(state: Mapping[str, Any]) -> int:
    """Count the bytes in the arrays of a state, and of the dicts within it."""
    n_bytes = 0
    for value in state.values():
        if isinstance(value, np.ndarray):
            n_bytes += value.nbytes
        elif isinstance(value, Mapping):
            n_bytes += array_bytes(value)
    return n_bytes
