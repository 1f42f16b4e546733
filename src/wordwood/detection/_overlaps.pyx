from libc.stdint cimport int32_t

import numpy as np


cdef extern from "detection/overlaps.h" nogil:
    int ww_find_owners(const double *boxes, int n, double share, int of_smaller, int32_t *owners)


def find_owners(const double[:, ::1] boxes, double share, bint of_smaller):
    cdef int32_t[::1] owners = np.empty(boxes.shape[0], np.int32)
    cdef int done = 1
    if boxes.shape[0]:
        with nogil:
            done = ww_find_owners(&boxes[0, 0], boxes.shape[0], share, of_smaller, &owners[0])
    if not done:
        raise MemoryError
    return np.asarray(owners)
