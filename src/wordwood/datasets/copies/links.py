"""Links between near copies. They name pictures by digest, so they hold for any subset."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from wordwood.datasets.looks import Looks, blank_thumbnails
from wordwood.datasets.samples import Samples
from wordwood.datasets.survey import surveyed
from wordwood.machine import usable_cores
from wordwood.store import State

_ROBOFLOW = re.compile(r"([^/\\]+?)\.rf\.[^/\\]+$", re.IGNORECASE)


@dataclass(frozen=True)
class Links:
    pairs: np.ndarray = field(default_factory=lambda: np.empty((0, 2), np.uint64))
    distances: np.ndarray = field(default_factory=lambda: np.empty(0, np.float32))  # 0 is equal


def find_links(samples: Samples, looks: Sequence[Looks], cache: Path | None, source: str) -> Links:
    """By what the pictures show, and by the names that Roboflow gives to variants of one."""
    digests = np.unique(samples.digests)

    def search() -> State:
        from threadpoolctl import threadpool_limits

        from wordwood.datasets.copies.likeness import alike  # faiss takes long to import

        with threadpool_limits(1):
            pairs, distances = alike(_thumbnails(digests, looks), usable_cores())
        return {"pairs": digests[pairs], "distances": distances}

    version = hashlib.sha256(digests.data).digest()
    seen = surveyed([], ["links", source], cache, search, version)
    named = _variants(samples)
    distances = np.concatenate([seen["distances"], np.zeros(len(named), np.float32)])
    return Links(np.concatenate([seen["pairs"], named]), distances)


def _thumbnails(digests: np.ndarray, looks: Sequence[Looks]) -> np.ndarray:
    thumbnails = blank_thumbnails(len(digests))
    for source in looks:
        own, given = source.facts["digest"], source.thumbnails()
        rows = np.flatnonzero(np.isin(own, digests))
        for row, place in zip(rows.tolist(), digests.searchsorted(own[rows]).tolist(), strict=True):
            thumbnails[place] = given[row]
    return thumbnails


def _variants(samples: Samples) -> np.ndarray:
    """`1_jpg.rf.…` in two classes comes from two photos that were both called 1.jpg."""
    first: dict[tuple[float, str], int] = {}
    pairs = []
    stems = [_ROBOFLOW.search(name) for name in samples.file_names]
    for index, file in enumerate(samples.file.tolist()):
        if stem := stems[file]:
            pairs.append((first.setdefault((samples.targets[index], stem[1]), index), index))
    found = samples.digests[np.array(pairs, int).reshape(-1, 2)]
    return found[found[:, 0] != found[:, 1]]
