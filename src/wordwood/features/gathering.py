"""Picking the rows of given samples out of several features files."""

from collections.abc import Iterator, Sequence

import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.features.matrix import CHUNK_VALUES, Matrix, Picked
from wordwood.store import StrPath


def gathered(wanted: Samples, paths: Sequence[StrPath]) -> Iterator[np.ndarray]:
    """Raw chunks in the order of `wanted`, in a type that holds those of all the files."""
    sources = list(map(Matrix, paths))
    rows = Picked([own.rows for own in sources], find(wanted, [own.samples for own in sources]))
    step = max(1, CHUNK_VALUES // rows.shape[1])
    return (rows[start : start + step] for start in range(0, len(rows), step))


def find(wanted: Samples, held: list[Samples]) -> np.ndarray:
    """Where each wanted sample lies in the held ones, taken end to end."""
    numbers: dict[str, int] = {}
    rows = 2 + max(int(samples.row.max()) for samples in [wanted, *held])

    def keys(samples: Samples) -> np.ndarray:
        files = np.array([numbers.setdefault(name, len(numbers)) for name in samples.file_names])
        return (files[samples.file] * rows + samples.row + 1) * 2 + samples.mirrored

    have, want = np.concatenate([keys(samples) for samples in held]), keys(wanted)
    order = np.argsort(have, kind="stable")
    found = order[np.searchsorted(have[order], want).clip(max=len(have) - 1)]
    if (missing := np.flatnonzero(have[found] != want)).size:
        raise RuntimeError(f"{wanted.name(missing[0])} is in none of the features files")
    return found
