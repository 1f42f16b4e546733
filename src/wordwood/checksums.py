"""Computes the checksums of files, and stores that of an HDF5 file in the file itself.

HDF5 leaves a *user block* free at the start of a file. A file is *sealed* once a line with the
checksum of its contents has been written there.
"""

import mmap
import os
from functools import lru_cache
from typing import Any, BinaryIO

import xxhash

USER_BLOCK = 512  # bytes
# The seal covers the file from here on. The bytes just before hold flags that HDF5 sets while
# a file is open for writing.
SEALED_FROM = USER_BLOCK + 24
_SEAL_PREFIX = b"wordwood xxh3 "
_READ_AT_ONCE = 1 << 16
# A larger file is mapped into memory for its checksum, in windows that add little to a job's size.
_SMALLEST_MAPPED = 1 << 25
_MAPPED_AT_ONCE = 1 << 24


def checksum(stream: Any) -> int:
    """Return the checksum of a binary stream, from its present position to its end."""
    # `hashlib.file_digest` clears a new buffer for each file, which takes longer than a small file.
    digest = xxhash.xxh3_64()
    while part := stream.read(_READ_AT_ONCE):
        digest.update(part)
    return digest.intdigest()


def file_checksum(path: str | os.PathLike[str]) -> str:
    """Return the checksum of a whole file, as 16 hexadecimal digits."""
    with open(path, "rb") as stream:
        return f"{checksum(stream):016x}"


def bytes_checksum(content: bytes | memoryview) -> str:
    """Return the `file_checksum` of a file that holds these bytes."""
    return xxhash.xxh3_64_hexdigest(content)


def seal(stream: BinaryIO) -> None:
    """Write the checksum of a finished HDF5 file into its user block."""
    line = _compute_seal(stream)
    stream.seek(0)
    stream.write(line)


def is_sealed(path: str | os.PathLike[str]) -> bool:
    """Tell whether a file starts with a checksum of its own contents."""
    return _read_user_block(path).startswith(_SEAL_PREFIX)


def is_intact(path: str | os.PathLike[str]) -> bool:
    """Tell whether a file still matches its seal. A file without a seal counts as intact.

    A process reads the file again only if its size, times or inode have changed.
    """
    stat = os.stat(path)
    stamp = (stat.st_ino, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)
    return _matches_its_seal(os.fspath(path), stamp)


def are_sealed_copies(*paths: str | os.PathLike[str]) -> bool:
    """Tell whether these sealed files all exist, are intact, and are copies of each other."""
    if not all(os.path.isfile(path) and is_intact(path) for path in paths):
        return False
    return len({_read_user_block(path) for path in paths}) == 1


@lru_cache(maxsize=1024)
def _matches_its_seal(path: str, stamp: tuple[int, ...]) -> bool:
    """Read the whole file, and compare. The `stamp` serves only as part of the cache's key."""
    if not is_sealed(path):
        return True
    with open(path, "rb") as stream:
        return _read_user_block(path).startswith(_compute_seal(stream))


def _compute_seal(stream: BinaryIO) -> bytes:
    size = stream.seek(0, os.SEEK_END)
    stream.flush()
    stream.seek(SEALED_FROM)
    value = _mapped_checksum(stream, size) if size >= _SMALLEST_MAPPED else checksum(stream)
    return b"%s%016x\n" % (_SEAL_PREFIX, value)


def _mapped_checksum(stream: BinaryIO, size: int) -> int:
    """Return the `checksum` of a file's sealed part, several times faster, as nothing is copied."""
    digest = xxhash.xxh3_64()
    for start in range(0, size, _MAPPED_AT_ONCE):
        length = min(_MAPPED_AT_ONCE, size - start)
        with mmap.mmap(stream.fileno(), length, access=mmap.ACCESS_READ, offset=start) as window:
            digest.update(memoryview(window)[max(0, SEALED_FROM - start) :])
    return digest.intdigest()


def _read_user_block(path: str | os.PathLike[str]) -> bytes:
    with open(path, "rb") as stream:
        return stream.read(USER_BLOCK)
