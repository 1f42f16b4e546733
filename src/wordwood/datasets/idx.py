"""MNIST's IDX files: two zero bytes, a type, a count of sizes, the sizes, then the values."""

import gzip
import math
import re
import zlib
from pathlib import Path

import numpy as np

from wordwood.errors import InputError

MAX_BYTES = 4 << 30
_IMAGES = re.compile(r"images([-.])idx3-ubyte(\.gz)?$", re.IGNORECASE)
_UNSIGNED_BYTES = b"\0\0\x08"


def is_idx(path: str | Path) -> bool:
    return bool(re.search(r"(idx\d(-ubyte)?|\.idx)(\.gz)?$", str(path), re.IGNORECASE))


def read_idx(path: str | Path, dimensions: int) -> np.ndarray:
    try:
        with open(path, "rb") as raw:
            # Browsers unpack these downloads without renaming them.
            stream = gzip.GzipFile(fileobj=raw) if raw.peek(2)[:2] == b"\x1f\x8b" else raw
            if stream.read(4) != _UNSIGNED_BYTES + bytes([dimensions]):
                raise ValueError(f"it does not hold bytes in {dimensions} dimensions")
            shape = np.frombuffer(stream.read(4 * dimensions), ">u4", dimensions).tolist()
            if not 0 < math.prod(shape) <= MAX_BYTES:
                raise ValueError(f"its size {shape} is not between 1 byte and 4 GiB")
            values = np.frombuffer(stream.read(math.prod(shape) + 1), np.uint8)
            return values.reshape(shape)
    except (OSError, EOFError, ValueError, zlib.error) as fault:
        raise InputError(f"{path}: not a whole IDX file ({fault}); download it again") from None


def write_idx(path: Path, values: np.ndarray) -> None:
    sizes = np.array(values.shape, ">u4").tobytes()
    path.write_bytes(_UNSIGNED_BYTES + bytes([values.ndim]) + sizes + values.tobytes())


def labels_beside(images: str) -> str:
    if not _IMAGES.search(images):
        raise InputError(f"{images}: cannot tell which file holds its labels; name it in `labels`")
    return _IMAGES.sub(r"labels\1idx1-ubyte\2", images)


def published_pair(folder: str) -> dict[str, str] | None:
    """The training and test images, if `folder` holds MNIST or a set laid out like it."""
    files = [path for path in sorted(Path(folder).iterdir()) if _IMAGES.search(path.name)]
    train = [path for path in files if "train" in path.name and path.is_file()]
    test = [path for path in files if re.search("t10k|test", path.name) and path.is_file()]
    return {"train": str(train[0]), "test": str(test[0])} if train and test else None
