"""χ² distances between rows. chi2.h has the formula and the inner loop."""

import numpy as np

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memset

from wordwood.threads import in_parts


cdef extern from "methods/svm/chi2.h" nogil:
    enum: WW_PANEL
    enum: WW_DEPTH

    ctypedef struct ww_sparse_rows:
        const int64_t *starts
        const uint8_t *offsets
        const float *inverses
        int64_t n_blocks

    void ww_harmonic(const ww_sparse_rows *, int64_t, const float *, int, int64_t, double *, int)


def distances(const float[:, ::1] x, const float[:, ::1] y, bint is_symmetric, int threads, int simd):
    """Return the χ² distance between each row of x and each row of y.

    `is_symmetric` says that y is x. Half of the distances are then mirrored from the other half.
    """
    cdef Py_ssize_t n_x = x.shape[0], n_y = y.shape[0], n_features = x.shape[1]
    cdef Py_ssize_t i, feature, block, n_entries = 0
    cdef Py_ssize_t n_blocks = (n_features + WW_DEPTH - 1) // WW_DEPTH

    # Store the reciprocals of x's non-zero values. Every value is written, and the next one
    # overwrites a zero. That avoids a branch, and needs one spare entry.
    cdef Py_ssize_t capacity = np.count_nonzero(x) + 1
    cdef int64_t[::1] starts = np.zeros(n_x * n_blocks + 1, np.int64)
    cdef uint8_t[::1] offsets = np.empty(capacity, np.uint8)
    cdef float[::1] inverses = np.empty(capacity, np.float32)
    for i in range(n_x):
        for block in range(n_blocks):
            for feature in range(block * WW_DEPTH, min((block + 1) * WW_DEPTH, n_features)):
                offsets[n_entries] = feature % WW_DEPTH
                inverses[n_entries] = x[i, feature]
                n_entries += x[i, feature] != 0
            starts[i * n_blocks + block + 1] = n_entries
    with np.errstate(over="ignore"):
        np.reciprocal(inverses[:n_entries], out=np.asarray(inverses[:n_entries]))
    cdef ww_sparse_rows sparse = ww_sparse_rows(&starts[0], &offsets[0], &inverses[0], n_blocks)

    cdef double[::1] x_sums = np.sum(x, axis=1, dtype=float)
    result = np.empty((n_x, n_y), np.float32)
    cdef float[:, ::1] out = result

    def fill_columns(Py_ssize_t first, Py_ssize_t end):
        """Compute the distances to the rows of y from `first` to `end`, a panel at a time."""
        cdef double[::1] sums = np.empty(n_x * WW_PANEL)
        cdef double[::1] y_sums = np.sum(y[first:end], axis=1, dtype=float)
        cdef Py_ssize_t i, j, n_columns, n_rows, begin = first
        cdef double total
        with nogil:
            while first < end:
                n_columns = min(WW_PANEL, end - first)
                n_rows = first + n_columns if is_symmetric else n_x
                memset(&sums[0], 0, n_rows * WW_PANEL * sizeof(double))
                ww_harmonic(&sparse, n_rows, &y[first, 0], n_columns, n_features, &sums[0], simd)
                for i in range(n_rows):
                    for j in range(n_columns):
                        total = x_sums[i] + y_sums[first - begin + j]
                        out[i, first + j] = max(total - 4 * sums[i * WW_PANEL + j], 0)
                    if is_symmetric and i < first:
                        for j in range(n_columns):
                            out[first + j, i] = out[i, first + j]
                first += n_columns

    # If x is small, a thread gets several panels at once, so that its start is worth the time.
    panels_per_part = max(1, 500_000 // capacity)
    in_parts(fill_columns, n_y, WW_PANEL * panels_per_part, threads)
    return result
