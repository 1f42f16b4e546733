"""Tells whether a job's files are still what it wrote, without reading them in every run.

A manifest in the job's folder holds each file's checksum, and its stamp: its size, times and inode
when the checksum last matched. A file is read again only once its stamp has changed. Damage that
leaves the stamp alone is found by whoever next reads the file, and `Format.open` then removes the
manifest, so that the next run checks the whole folder.

An empty manifest says that a run has set out to make the result, and has not finished it.
"""

import json
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

import xxhash

from wordwood.checksums import SEALED_FROM, checksum, is_intact, is_sealed
from wordwood.files import partial_files, write_text
from wordwood.home import LOG, MANIFEST, SPEC
from wordwood.store import open_hdf5


class Status(Enum):
    """The state of a job's result."""

    NEW = auto()  # No run has set out to make it.
    UNFINISHED = auto()  # A run has set out to make it, and was stopped.
    DELETED = auto()  # At least one of its files is gone.
    DAMAGED = auto()  # One of its files differs from what the job wrote.
    SOUND = auto()


class Inspection(NamedTuple):
    """What `inspect_result` has found."""

    status: Status
    damaged_file: Path | None = None


class _Entry(NamedTuple):
    """What a manifest says of one file."""

    checksum: int
    stamp: str


def inspect_result(output: Path) -> Inspection:
    """Check a job's output, and the files that it wrote beside that."""
    folder = output.parent
    manifest = _read_manifest(folder)
    if manifest and output.name in manifest:
        return _compare_with(manifest, folder)
    if not output.exists():
        return Inspection(Status.NEW if manifest is None else Status.UNFINISHED)
    # A job that was killed at its very end, or a batch, leaves a result without a manifest.
    if not _is_well_formed(output):
        return Inspection(Status.DAMAGED, output)
    with suppress(OSError):  # On a full or read-only disk, the check is merely repeated.
        mark_finished(folder)
        # A job that was killed while it wrote its manifest will not run again to tidy up.
        for leftover in partial_files(folder, MANIFEST):
            leftover.unlink()
    return Inspection(Status.SOUND)


def mark_unfinished(folder: Path) -> None:
    """Note that this result is about to be made, so that new files are not taken for damage."""
    if _read_manifest(folder) != {}:
        _write_manifest(folder, {})


def mark_finished(folder: Path) -> None:
    """Record the files in a job's folder as they are now."""
    manifest = {}
    for path in folder.iterdir():
        is_bookkeeping = path.name in (SPEC, LOG) or path.name.startswith(".")
        if path.is_file() and not is_bookkeeping:
            manifest[path.name] = _Entry(_checksum(path), _stamp(path))
    _write_manifest(folder, manifest)


def _compare_with(manifest: dict[str, _Entry], folder: Path) -> Inspection:
    """Check each file against its entry, and renew the stamps of those that still match."""
    restamped = {}
    for name, entry in manifest.items():
        path = folder / name
        try:
            stamp = _stamp(path)
        except FileNotFoundError:
            return Inspection(Status.DELETED)
        # JSON results are tiny, and their readers would not notice a changed digit.
        has_to_be_read = stamp != entry.stamp or path.suffix == ".json"
        if has_to_be_read and not (_checksum(path) == entry.checksum and is_intact(path)):
            return Inspection(Status.DAMAGED, path)
        restamped[name] = entry._replace(stamp=stamp)
    if restamped != manifest:
        with suppress(OSError):
            _write_manifest(folder, restamped)
    return Inspection(Status.SOUND)


def _is_well_formed(path: Path) -> bool:
    """Judge a file by itself, where no checksum of it was recorded."""
    try:
        if path.suffix == ".h5":
            if not is_sealed(path) or not is_intact(path):
                return False
            open_hdf5(path).close()  # The seal does not cover HDF5's own first bytes.
            return True
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".json":
            json.loads(text)
        return bool(text) and "\0" not in text
    except (OSError, ValueError):
        return False


def _checksum(path: Path) -> int:
    with path.open("rb") as stream:
        if is_sealed(path):  # Its first bytes hold the checksum of all the others.
            return xxhash.xxh3_64_intdigest(stream.read(SEALED_FROM))
        return checksum(stream)


def _stamp(path: Path) -> str:
    stat = path.stat()
    return f"{stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}"


def _read_manifest(folder: Path) -> dict[str, _Entry] | None:
    """Return None if there is no manifest, or if it is damaged itself."""
    with suppress(FileNotFoundError, ValueError, TypeError, AttributeError):
        stored = json.loads((folder / MANIFEST).read_bytes())
        return {name: _Entry(*entry) for name, entry in stored.items()}
    return None


def _write_manifest(folder: Path, manifest: dict[str, _Entry]) -> None:
    write_text(folder / MANIFEST, json.dumps(manifest))
