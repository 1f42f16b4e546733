"""Reads every file of a dataset once, and remembers what it found until the file changes."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from wordwood.datasets.decoding import UnreadableImage
from wordwood.datasets.digests import image_digest
from wordwood.errors import InputError
from wordwood.machine import usable_cores
from wordwood.progress import track
from wordwood.store import Format, State

SURVEY = Format("survey")
MAX_THREADS = 16
_BATCH = 8  # images a task: a small one decodes faster than a task is handed over


def survey_images(
    source: str, paths: Sequence[str], cache: Path | None
) -> tuple[np.ndarray, dict[int, str]]:
    """Each file's digest, and by index the cause of each that cannot be read."""
    stamps = np.array([_stamp(path) for path in paths], np.uint64)
    store = _store(cache, source)
    known = {}
    if old := _recall(store):
        known = dict(zip(old["stamps"].tolist(), old["digests"].tolist(), strict=True))
    digests = np.array([known.get(stamp, 0) for stamp in stamps.tolist()], np.uint64)
    faults: dict[int, str] = {}

    def examine(batch: np.ndarray) -> None:
        for index in batch.tolist():
            try:
                digests[index] = image_digest(paths[index])
            except UnreadableImage as fault:
                faults[index] = fault.cause

    new = np.flatnonzero(digests == 0)
    batches = [new[start : start + _BATCH] for start in range(0, len(new), _BATCH)]
    pool = ThreadPoolExecutor(min(usable_cores(), MAX_THREADS))
    try:
        done = pool.map(examine, batches)
        for index in track(range(len(new)), f"checking {source}"):
            if index % _BATCH == 0:
                next(done)
    finally:  # an interrupted survey keeps its work too
        pool.shutdown(cancel_futures=True)
        if store and digests[new].any():
            SURVEY.write(store, {"stamps": stamps, "digests": digests})
    return digests, dict(sorted(faults.items()))


def remembered(
    paths: Sequence[str], options: Any, cache: Path | None, examine: Callable[[], State]
) -> State:
    """What `examine` finds in these files. `options` are the JSON values that it depends on."""
    store = _store(cache, [list(paths), options])
    stamps = np.array([_stamp(path) for path in paths], np.uint64)
    if (old := _recall(store)) and np.array_equal(old["stamps"], stamps):
        return old["found"]
    found = examine()
    if store:
        SURVEY.write(store, {"stamps": stamps, "found": found})
    return found


def _stamp(path: str) -> int:
    """The change time catches what size and date miss, such as `cp -p` over an image."""
    try:
        stat = os.stat(path)
    except OSError:
        return 0
    facts = f" {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns} {stat.st_ino}".encode()
    return int.from_bytes(hashlib.sha256(os.fsencode(path) + facts).digest()[:8], "little")


def _store(cache: Path | None, key: Any) -> Path | None:
    name = hashlib.sha256(json.dumps(key, sort_keys=True).encode()).hexdigest()[:16]
    return cache / f"{name}.h5" if cache else None


def _recall(store: Path | None) -> State | None:
    with suppress(InputError):  # absent or damaged: survey again
        return SURVEY.read(store) if store else None
    return None
