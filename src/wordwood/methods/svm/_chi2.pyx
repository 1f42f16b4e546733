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


def distances(const float[:, ::1] x, const float[:, ::1] y, bint same, int threads, int simd):
    """Where `same` says that y is x, half of the distances are mirrored from the others."""
    cdef Py_ssize_t n_x = x.shape[0], n_y = y.shape[0], width = x.shape[1]
    cdef Py_ssize_t i, f, block, done = 0
    cdef Py_ssize_t n_blocks = (width + WW_DEPTH - 1) // WW_DEPTH, room = np.count_nonzero(x) + 1
    cdef int64_t[::1] starts = np.zeros(n_x * n_blocks + 1, np.int64)
    cdef uint8_t[::1] offsets = np.empty(room, np.uint8)
    cdef float[::1] inverses = np.empty(room, np.float32)
    for i in range(n_x):
        for block in range(n_blocks):
            for f in range(block * WW_DEPTH, min((block + 1) * WW_DEPTH, width)):
                offsets[done], inverses[done] = f % WW_DEPTH, x[i, f]
                done += x[i, f] != 0
            starts[i * n_blocks + block + 1] = done
    with np.errstate(over="ignore"):
        np.reciprocal(inverses[:done], out=np.asarray(inverses[:done]))
    cdef ww_sparse_rows sparse = ww_sparse_rows(&starts[0], &offsets[0], &inverses[0], n_blocks)

    cdef double[::1] x_sums = np.sum(x, axis=1, dtype=float), y_sums = np.sum(y, axis=1, dtype=float)
    result = np.empty((n_x, n_y), np.float32)
    cdef float[:, ::1] out = result

    def panels(Py_ssize_t first, Py_ssize_t end):
        cdef double[::1] sums = np.empty(n_x * WW_PANEL)
        cdef Py_ssize_t i, j, count, rows
        with nogil:
            while first < end:
                count = min(WW_PANEL, end - first)
                rows = first + count if same else n_x
                memset(&sums[0], 0, rows * WW_PANEL * sizeof(double))
                ww_harmonic(&sparse, rows, &y[first, 0], count, width, &sums[0], simd)
                for i in range(rows):
                    for j in range(count):
                        out[i, first + j] = max(x_sums[i] + y_sums[first + j] - 4 * sums[i * WW_PANEL + j], 0)
                    if same and i < first:
                        for j in range(count):
                            out[first + j, i] = out[i, first + j]
                first += count

    in_parts(panels, n_y, WW_PANEL * max(1, 200_000 // room), threads)
    return result
