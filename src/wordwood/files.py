"""Writes a file whole or not at all."""

import glob
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from wordwood.full_disk import NO_ROOM

StrPath = str | os.PathLike[str]


@contextmanager
def atomic(path: StrPath) -> Iterator[Path]:
    """Give a temporary name beside `path`, and move that file into place if the block succeeds."""
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def partial_files(folder: Path, name: str | None = None) -> Iterator[Path]:
    """Yield the temporary files of `atomic` in a folder: all of them, or those for one `name`.

    A killed process leaves these behind.
    """
    return folder.glob(f".{glob.escape(name) if name else '*'}.*.partial")


def writer_of(partial_file: Path) -> int:
    """Return the id of the process that made one of the `partial_files`."""
    return int(partial_file.suffixes[-2].lstrip("."))


class _FileThatRemembersErrors(io.FileIO):
    """Keeps the error of a failed write, which h5py only prints while it is closing an object."""

    write_error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except OSError as error:
            self.write_error = error
            raise


@contextmanager
def writing(path: StrPath) -> Iterator[BinaryIO]:
    """Give an `atomic` stream for h5py, which crashes on a full disk if it opens a file itself."""
    try:
        with atomic(path) as partial:
            file = _FileThatRemembersErrors(partial, "w+")
            try:
                with io.BufferedRandom(file) as stream:
                    yield stream
            finally:
                if file.write_error:
                    raise file.write_error
    except OSError as error:
        if error.errno in NO_ROOM:  # The message should name the file, and not its temporary name.
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise


def copy(source: StrPath, target: StrPath) -> None:
    """Copy a file, so that `target` is never seen half written."""
    with atomic(target) as partial:
        shutil.copyfile(source, partial)


def write_text(path: StrPath, text: str) -> None:
    """Write UTF-8 text, so that the file is never seen half written."""
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", errors="backslashreplace")
