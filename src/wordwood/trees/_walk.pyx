"""Prediction: rows to leaves, and leaves to scores."""

import numpy as np

from cython.parallel cimport prange, threadid

include "trees/source.pxi"


cdef extern from "trees/walk.h" nogil:
    enum: WW_TILE

    ctypedef struct ww_step:
        double threshold
        int32_t feature, right

    ctypedef struct ww_leaves:
        const int64_t *starts
        const int32_t *keys
        const double *shares
        int32_t n_outputs

    ww_step ww_leaf_step(int32_t, int32_t)
    void ww_route(const ww_source *, const ww_step *, const int32_t *, int32_t, int64_t, int64_t, int32_t *)
    void ww_add_leaves(const ww_leaves *, const int32_t *, int64_t, int64_t, double *, int)
    int32_t ww_top_class(const ww_leaves *, const int32_t *, int64_t, int64_t, double *, int32_t *, int)


STEP = np.dtype([("threshold", "f8"), ("feature", "i4"), ("right", "i4")])


def link(const uint8_t[::1] splits, const int32_t[::1] feature, const double[::1] threshold):
    """The nodes as walk.h wants them. Going backwards, both subtrees of a split are known."""
    cdef Py_ssize_t node, n = splits.shape[0], top = 0
    cdef Py_ssize_t test = feature.shape[0], leaf = n - test
    steps = np.empty(n, STEP)
    cdef ww_step *step = <ww_step *> address(steps)
    cdef int32_t[::1] subtrees = np.empty(n + 1, np.int32)
    for node in range(n - 1, -1, -1):
        if splits[node]:
            test -= 1
            top -= 2
            step[node] = ww_step(threshold[test], feature[test], subtrees[top])
        else:
            leaf -= 1
            step[node] = ww_leaf_step(node, leaf)
        subtrees[top] = node
        top += 1
    return steps


def route(source, steps, const int32_t[::1] roots, int64_t begin, int64_t end, int threads):
    cdef ww_source rows = c_source(source)
    cdef const ww_step *step = <const ww_step *> address(steps)
    cdef int32_t n_trees = roots.shape[0]
    leaves = np.empty((end - begin, n_trees), np.int32)
    cdef int32_t *reached = <int32_t *> address(leaves) - begin * n_trees
    # A tile of rows stays in the cache while all trees pass over it.
    cdef int64_t size = WW_TILE if rows.starts else min(max(64, (1 << 19) // (rows.span * rows.item_bytes)), WW_TILE)
    cdef int64_t tile, first
    size = max(1, min(size, (end - begin + threads - 1) // threads))
    for tile in prange((end - begin + size - 1) // size, nogil=True, schedule="dynamic", num_threads=threads):
        first = begin + tile * size
        ww_route(&rows, step, &roots[0], n_trees, first, min(first + size, end), reached)
    return leaves


def shares(const int64_t[::1] starts, const int32_t[::1] key, const double[::1] weight, int n_outputs):
    """Leaves normalised to sum to 1. Well-filled ones become dense, which adds faster."""
    cdef Py_ssize_t leaf, entry, size, at, n_leaves = starts.shape[0] - 1
    cdef double total
    new_starts = np.zeros(n_leaves + 1, np.int64)
    cdef int64_t[::1] start = new_starts
    for leaf in range(n_leaves):
        size = starts[leaf + 1] - starts[leaf]
        start[leaf + 1] = start[leaf] + (n_outputs if size > 1 and 4 * size >= n_outputs else size)
    keys, values = np.zeros(start[n_leaves], np.int32), np.zeros(start[n_leaves])
    cdef int32_t[::1] new_key = keys
    cdef double[::1] share = values
    cdef bint dense
    for leaf in range(n_leaves):
        total = 0
        for entry in range(starts[leaf], starts[leaf + 1]):
            total += weight[entry]
        dense = start[leaf + 1] - start[leaf] == n_outputs
        for entry in range(starts[leaf], starts[leaf + 1]):
            at = start[leaf] + (key[entry] if dense else entry - starts[leaf])
            new_key[at], share[at] = key[entry], weight[entry] / total
    return new_starts, keys, values


def add(
    const int64_t[::1] starts,
    const int32_t[::1] keys,
    const double[::1] values,
    const int32_t[:, ::1] leaves,
    double[:, ::1] scores,
    int threads,
    int simd,
):
    cdef ww_leaves table = ww_leaves(&starts[0], &keys[0], &values[0], scores.shape[1])
    cdef int64_t row, n = leaves.shape[0], count = leaves.shape[1]
    for row in prange(n, nogil=True, schedule="static", num_threads=threads):
        ww_add_leaves(&table, &leaves[row, 0], count, (n - 1 - row) * count, &scores[row, 0], simd)


def top_classes(
    const int64_t[::1] starts,
    const int32_t[::1] keys,
    const double[::1] values,
    const int32_t[:, ::1] leaves,
    int n_classes,
    int threads,
    int simd,
):
    cdef ww_leaves table = ww_leaves(&starts[0], &keys[0], &values[0], n_classes)
    cdef int64_t row, n = leaves.shape[0], count = leaves.shape[1]
    cdef double[:, ::1] scratch = np.zeros((threads, n_classes + 16))  # no cache line is shared
    cdef int32_t[:, ::1] touched = np.empty((threads, n_classes + 16), np.int32)
    found = np.empty(n, np.int32)
    cdef int32_t[::1] best = found
    for row in prange(n, nogil=True, schedule="static", num_threads=threads):
        best[row] = ww_top_class(
            &table, &leaves[row, 0], count, (n - 1 - row) * count,
            &scratch[threadid(), 0], &touched[threadid(), 0], simd,
        )
    return found
