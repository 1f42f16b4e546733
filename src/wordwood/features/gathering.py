"""Picking the rows of given samples out of several features files."""

import numpy as np

from wordwood.datasets.samples import Samples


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
