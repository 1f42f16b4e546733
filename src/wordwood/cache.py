"""Caches work that is no job's result, such as a survey of images or a page of the browser.

A cache file holds one state, with the digest of a *key*: all that the state was computed from.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import h5py

from wordwood.errors import DamagedFile, InputError
from wordwood.files import StrPath
from wordwood.progress import say_damaged
from wordwood.store import Format, State


class CacheFormat(Format):
    """A kind of file that is made again if it is damaged. The user is told when that happens."""

    @contextmanager
    def open(self, path: StrPath) -> Iterator[h5py.File]:
        """Open a file for reading. A damaged one is deleted before the error is passed on."""
        try:
            with super().open(path) as file:
                yield file
        except DamagedFile:
            say_damaged(path)
            Path(path).unlink(missing_ok=True)
            raise


CACHE = CacheFormat("cache")


def cached(
    path: Path | None,
    key: Any,
    compute: Callable[[], State],
    is_usable: Callable[[State], bool] = bool,
) -> State:
    """Return the state that `path` holds for this `key`, or else compute it and store it there.

    With `path=None` nothing is cached. `is_usable` can reject a stored state, for example because
    a file that it names is gone.
    """
    if path is None:
        return compute()
    stored = recall(path, key)
    if stored is not None and is_usable(stored):
        return stored
    path.unlink(missing_ok=True)
    computed = compute()
    remember(path, key, computed)
    return computed


def recall(path: Path, key: Any) -> State | None:
    """Return the state stored for `key`, or None if the file is absent, damaged or outdated."""
    with suppress(InputError):
        stored = CACHE.read(path)
        if stored.get("key") == _digest(key):
            return stored["found"]
    return None


def remember(path: Path, key: Any, state: State) -> None:
    """Store `state` for `key`, in place of whatever the file held."""
    CACHE.write(path, {"key": _digest(key), "found": state})


def _digest(key: Any) -> str:
    return hashlib.sha256(ascii(key).encode()).hexdigest()
