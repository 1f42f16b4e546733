"""64-bit digests of vectors, which are equal for copies however they are stored."""

import hashlib

import numpy as np

from wordwood.datasets import _sha256
from wordwood.native import simd

HASHING_THREADS = 6  # One thread reads the rows, and cannot keep more than this many busy.
_SHORTEST_UNLOCKED = 2048  # the bytes from which hashlib lets other threads run


def row_digests(rows: np.ndarray) -> np.ndarray:
    """Return the digest of each row's values, which is the same in any type that holds them."""
    # Word counts, the usual case, are hashed as uint16, which takes a quarter of the time.
    with np.errstate(invalid="ignore"):
        counts = rows.astype("<u2", order="C")
    if np.can_cast(rows.dtype, counts.dtype):
        return _digests_of_bytes(counts)
    are_counts = (counts == rows).all(axis=1)
    # Adding 0 turns -0 into 0.
    doubles = np.add(rows[~are_counts], 0.0, dtype="<f8", order="C")
    digests = np.empty(len(rows), "<u8")
    digests[are_counts] = _digests_of_bytes(counts[are_counts])
    digests[~are_counts] = _digests_of_bytes(doubles)
    return digests


def _digests_of_bytes(rows: np.ndarray) -> np.ndarray:
    """Return the first eight bytes of each row's SHA-256."""
    messages = np.ascontiguousarray(rows).view(np.uint8)
    if messages.shape[1] < _SHORTEST_UNLOCKED:
        return _sha256.short_digests(messages, simd.chosen())
    digests = b"".join(hashlib.sha256(message).digest()[:8] for message in messages)
    return np.frombuffer(digests, "<u8")
