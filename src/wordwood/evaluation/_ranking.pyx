"""One pass over each row of scores."""

from cython cimport floating
from libc.stdint cimport int32_t, int64_t


cdef extern from "native/simd.h":  # it holds the digest of these sources
    pass


def rank_rows(const floating[:, ::1] scores, const int64_t[::1] targets, int32_t[::1] rank, int32_t[:, ::1] top):
    """Fill in each row's rank of its target, and its best classes. Those that tie keep their order."""
    cdef Py_ssize_t row, c, place, n_classes = scores.shape[1], kept = top.shape[1]
    cdef const floating *own
    cdef int32_t *best
    cdef floating true, least
    cdef int32_t ahead
    with nogil:
        for row in range(scores.shape[0]):
            own, best, ahead = &scores[row, 0], &top[row, 0], 0
            true = least = own[targets[row]]
            for c in range(n_classes):
                ahead += (own[c] > true) | ((own[c] == true) & (c < targets[row]))
                if c < kept or own[c] > least:
                    place = min(c, kept - 1)
                    while place and own[best[place - 1]] < own[c]:
                        best[place] = best[place - 1]
                        place -= 1
                    best[place] = c
                    least = own[best[min(c, kept - 1)]]
            rank[row] = 1 + ahead
