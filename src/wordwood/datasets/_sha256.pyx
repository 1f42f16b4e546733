"""The Python interface to sha256.h, which hashes many rows without the GIL."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t


cdef extern from "datasets/sha256.h" nogil:
    void ww_sha256(const uint8_t *, int64_t, int64_t, uint8_t *, int)


def short_digests(const uint8_t[:, ::1] messages, int simd):
    """Return the first eight bytes of the SHA-256 of each row, as a little-endian number."""
    digests = np.empty((messages.shape[0], 8), np.uint8)
    cdef uint8_t[:, ::1] out = digests
    with nogil:
        ww_sha256(&messages[0, 0], messages.shape[0], messages.shape[1], &out[0, 0], simd)
    return digests.view("<u8").ravel()
