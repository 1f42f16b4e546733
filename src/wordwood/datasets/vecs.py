"""fvecs, ivecs and bvecs files: each vector is an int32 length, then its values."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from wordwood.errors import InputError

TYPES = {".fvecs": "<f4", ".ivecs": "<i4", ".bvecs": "u1"}
CHUNK_VALUES = 1 << 20


def vecs_chunks(path: str) -> Iterator[np.ndarray]:
    suffix, size = Path(path).suffix.lower(), os.path.getsize(path)
    if suffix not in TYPES:
        raise InputError(f"{path}: not one of {', '.join(TYPES)}")
    with open(path, "rb") as stream:
        width = int.from_bytes(stream.read(4), "little", signed=True)
        if not 0 < width * np.dtype(TYPES[suffix]).itemsize <= min(size - 4, 1 << 30):
            raise InputError(f"{path}, row 1: empty, cut off or not {suffix} (length {width})")
        record, done = _record(suffix, width), 0
        stream.seek(0)
        while data := stream.read(record.itemsize * max(1, CHUNK_VALUES // width)):
            rows = np.frombuffer(data, record, len(data) // record.itemsize)
            wrong = np.flatnonzero(rows["length"] != width)
            if len(wrong) or len(data) % record.itemsize:
                row = done + (wrong[0] if len(wrong) else len(rows)) + 1
                raise InputError(
                    f"{path}, row {row}: cut off, or not of {width} values as the first row is"
                )
            done += len(rows)
            yield rows["values"]


def write_vecs(path: Path, suffix: str, chunks: Iterable[np.ndarray]) -> None:
    with path.open("wb") as stream:
        for chunk in chunks:
            rows = np.empty(len(chunk), _record(suffix, chunk.shape[1]))
            with np.errstate(invalid="ignore"):
                rows["length"], rows["values"] = chunk.shape[1], chunk
            if not np.array_equal(rows["values"], chunk):
                raise InputError(f"{suffix} cannot hold these values exactly; use .npz or .h5")
            stream.write(rows.tobytes())


def labels_beside(path: str | Path) -> Path:
    return Path(path).with_suffix(".labels.txt")


def _record(suffix: str, width: int) -> np.dtype:
    return np.dtype([("length", "<i4"), ("values", TYPES[suffix], (width,))])
