"""Grows trees without the GIL."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport calloc, free
from libc.string cimport memcpy

from wordwood.threads import in_parts


cdef extern from "trees/grow.h" nogil:
    enum: WW_ARRAYS

    ctypedef struct ww_task:
        const int32_t *rows
        int32_t n_rows
        const int32_t *labels
        const double *weights
        const double *targets
        int32_t max_depth, bootstrap, splits_pure, min_leaf
        double min_gain
        uint64_t seed

    ctypedef struct ww_buffer:
        char *data
        size_t size

    ctypedef struct ww_tree:
        ww_buffer *arrays

    ctypedef struct ww_scratch:
        pass

    ww_scratch *ww_scratch_open(const ww_task *, const ww_splitter *)
    void ww_scratch_close(ww_scratch *, const ww_splitter *)
    int ww_grow(const ww_task *, const ww_splitter *, ww_scratch *, int64_t, ww_tree *)
    void ww_tree_free(ww_tree *)
    void ww_bootstrap(uint64_t, int32_t, int32_t *)
    uint64_t ww_draw(uint64_t, uint64_t)


ARRAYS = {
    "splits": np.uint8, "feature": np.int32, "threshold": np.float64, "gain": np.float64,
    "extra": np.uint8, "leaf_size": np.int32, "key": np.int32, "weight": np.float64,
}


cdef class Splitter:
    """Subclasses point `splitter` at their C struct."""


cdef joined(ww_tree *trees, int count, int array, dtype):
    cdef size_t size = 0
    cdef int tree
    for tree in range(count):
        size += trees[tree].arrays[array].size
    result = np.empty(size, np.uint8)
    cdef uint8_t[::1] target = result
    size = 0
    for tree in range(count):
        if trees[tree].arrays[array].size:
            memcpy(&target[size], trees[tree].arrays[array].data, trees[tree].arrays[array].size)
            size += trees[tree].arrays[array].size
    return result.view(dtype)


def grow(
    Splitter splitter,
    const int32_t[::1] rows,
    const int32_t[::1] labels,
    const double[::1] targets,
    const double[::1] weights,
    uint64_t seed,
    int64_t first,
    int count,
    int max_depth,
    double min_gain,
    bint bootstrap,
    bint splits_pure,
    int min_leaf,
    int threads,
):
    cdef ww_task task
    task.rows, task.n_rows = &rows[0], rows.shape[0]
    task.labels = NULL if labels is None else &labels[0]
    task.targets = NULL if targets is None else &targets[0]
    task.weights = NULL if weights is None else &weights[0]
    task.max_depth, task.min_gain, task.bootstrap, task.seed = max_depth, min_gain, bootstrap, seed
    task.splits_pure, task.min_leaf = splits_pure, min_leaf
    cdef ww_tree *trees = <ww_tree *> calloc(count, sizeof(ww_tree))
    cdef int tree
    if not trees:
        raise MemoryError

    idle = []  # addresses of scratch space: one for each thread, in the end

    def some(int begin, int end):
        cdef int tree, failed = 0
        cdef ww_scratch *scratch = <ww_scratch *> <size_t> idle.pop() if idle else ww_scratch_open(&task, splitter.splitter)
        if not scratch:
            raise MemoryError
        with nogil:
            for tree in range(begin, end):
                failed += ww_grow(&task, splitter.splitter, scratch, first + tree, trees + tree)
        idle.append(<size_t> scratch)
        if failed:
            raise MemoryError

    try:
        in_parts(some, count, max(1, min(2000 // task.n_rows, count // threads)), threads)
        arrays = {
            name: joined(trees, count, array, dtype)
            for array, (name, dtype) in enumerate(ARRAYS.items())
        }
        levels = [joined(trees + tree, 1, WW_ARRAYS - 1, np.float64) for tree in range(count)]
        return arrays, [level.reshape(-1, 5) for level in levels]
    finally:
        for tree in range(count):
            ww_tree_free(trees + tree)
        free(trees)
        for spare in idle:
            ww_scratch_close(<ww_scratch *> <size_t> spare, splitter.splitter)


def times_drawn(uint64_t seed, int64_t tree, int32_t n_rows):
    """How often a tree's bootstrap has each of its task's rows."""
    cdef int32_t[::1] times = np.empty(n_rows, np.int32)
    ww_bootstrap(ww_draw(seed, tree), n_rows, &times[0])
    return np.asarray(times)
