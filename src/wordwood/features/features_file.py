"""Writes a features file, which holds a list of samples and a raw row for each.

Reading is in `matrix.py`, so that a change to it, or to a normalisation, encodes no image again.
"""

import time
from collections.abc import Iterable

import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.files import StrPath
from wordwood.store import Format, put

FEATURES = Format("features")


def write_features(
    path: StrPath,
    samples: Samples,
    chunks: Iterable[np.ndarray],
    spared_seconds: Iterable[float] | None = None,
    keys: np.ndarray | None = None,
) -> None:
    """Stream rows to a features file, and record the processor time that a row took.

    Parameters
    ----------
    path
        The file to write.
    samples
        The samples that the rows belong to.
    chunks
        2-D arrays of one type, which are computed as they are asked for.
    spared_seconds
        The times of the work that a cache has saved, which count as if it had been done. They are
        read after the last chunk. None means that the rows are only copied, so that they take no
        time.
    keys
        The key of each row, which makes the file a pack.
    """
    start = time.process_time()
    with FEATURES.create(path) as file:
        put(file, {"samples": samples.state()})
        if keys is not None:
            file["keys"] = keys
        n_written = 0
        for chunk in chunks:
            shape = len(samples), chunk.shape[1]
            matrix = file.require_dataset("X", shape, chunk.dtype, exact=True)
            matrix[n_written : n_written + len(chunk)] = chunk
            n_written += len(chunk)
        if n_written != len(samples):
            raise RuntimeError(f"{path}: got {n_written} rows for {len(samples)} samples")

        seconds = 0.0
        if spared_seconds is not None:
            seconds = time.process_time() - start + sum(spared_seconds)
        file.attrs["seconds"] = seconds / n_written
