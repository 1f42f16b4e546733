"""Prediction: rows to leaves, and leaves to scores. Callers check the arrays' types and shapes."""

import numpy as np

include "trees/source.pxi"


cdef extern from "trees/walk.h" nogil:
    enum: WW_SHORT_LEAVES

    ctypedef struct ww_step:
        double threshold
        int32_t feature, ahead

    ctypedef struct ww_short_step:
        pass

    ctypedef struct ww_paths:
        const ww_step *steps
        const ww_short_step *short_steps
        const int32_t *roots
        int32_t n_trees, depth, feature_bits

    ctypedef struct ww_leaves:
        const int64_t *starts
        const int32_t *keys
        const int32_t *sole
        const double *shares
        int32_t n_outputs

    ww_step ww_leaf_step(int32_t)
    ww_short_step ww_shortened(const ww_step *, int)
    int ww_route(const ww_source *, const ww_paths *, int64_t, int32_t, int32_t *, int)
    void ww_add_leaves(const ww_leaves *, const int32_t *, int64_t, int64_t, double *, int)
    int32_t ww_top_class(const ww_leaves *, const int32_t *, int64_t, int64_t, double *, int32_t *, int)


cdef object empty = np.empty, INT32 = np.dtype(np.int32)


cdef class Paths:
    """The nodes as walk.h wants them: two children side by side, after their parent."""

    cdef ww_paths own
    cdef object arrays

    def __init__(self, const uint8_t[::1] splits, const int32_t[::1] feature, const double[::1] threshold,
                 const int32_t[::1] roots, int depth, bint shortened):
        cdef Py_ssize_t node, n = splits.shape[0], n_leaves = n - feature.shape[0]
        cdef int32_t at, free = 0, top = 0, test = 0, leaf = 0
        cdef int32_t[::1] waiting = np.empty(depth + 2, np.int32)  # places of the nodes to come
        cdef int bits = int(np.max(feature, initial=1)).bit_length()
        shortened &= n_leaves < WW_SHORT_LEAVES and np.diff(roots).max() < (1LL << 31 - bits)
        steps = np.empty(n * (sizeof(ww_short_step) if shortened else sizeof(ww_step)), np.uint8)
        cdef void *start = address(steps)
        cdef ww_step step
        for node in range(n):
            if not top:
                waiting[0], free, top = node, node + 1, 1
            top -= 1
            at = waiting[top]
            if splits[node]:
                step = ww_step(threshold[test], feature[test], free - at)
                waiting[top], waiting[top + 1] = free + 1, free
                top, free, test = top + 2, free + 2, test + 1
            else:
                step = ww_leaf_step(leaf)
                leaf += 1
            if shortened:
                (<ww_short_step *> start)[at] = ww_shortened(&step, bits)
            else:
                (<ww_step *> start)[at] = step
        self.arrays = steps, roots
        self.own = ww_paths(<ww_step *> start, NULL, &roots[0], roots.shape[0] - 1, depth, bits)
        if shortened:
            self.own.short_steps = <ww_short_step *> start

    def route(self, source, int64_t begin, int64_t end, int simd):
        """rows × trees: the leaves that these rows reach. None if a value is not finite."""
        cdef ww_source rows = c_source(source)
        leaves = empty((end - begin, self.own.n_trees), INT32)
        cdef int32_t *reached = <int32_t *> address(leaves)
        # A tile of rows stays in the cache while all trees pass over it. But short rows stream well,
        # so that more of them can share the cost of fetching a large tree.
        cdef int64_t row_bytes = 128 if rows.starts else rows.span * rows.item_bytes, room = 1 << 18
        if row_bytes <= 512 and not rows.starts:
            room = max(room, min(1 << 21, 48 * <int64_t> self.own.roots[self.own.n_trees] // self.own.n_trees))
        cdef int64_t size = min(max(64, room // row_bytes), (1 << 30) // self.own.n_trees)
        cdef int finite = 1
        with nogil:
            while finite and begin < end:
                finite = ww_route(&rows, &self.own, begin, min(size, end - begin), reached, simd)
                begin, reached = begin + size, reached + size * self.own.n_trees
        return leaves if finite else None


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


cdef class Table:
    """What each leaf adds to the scores."""

    cdef ww_leaves own
    cdef object arrays

    def __init__(self, starts, keys, values, int n_outputs):
        firsts, sole = starts[: len(starts) - 1], None
        pure = (np.diff(starts) == 1) & (values[firsts] == 1)
        if pure.mean() > 0.9:
            sole = np.where(pure, keys[firsts], np.int32(-1))
        elif len(keys) == len(firsts):
            starts = None
        self.arrays = starts, keys, values, sole
        self.own = ww_leaves(<int64_t *> address(starts), <int32_t *> address(keys), <int32_t *> address(sole),
                             <double *> address(values), n_outputs)

    def add(self, leaves, scores, int simd):
        cdef int64_t row, n, count
        n, count = leaves.shape
        cdef const int32_t *reached = <int32_t *> address(leaves)
        cdef double *sums = <double *> address(scores)
        with nogil:
            for row in range(n):
                ww_add_leaves(&self.own, reached + row * count, count, (n - 1 - row) * count,
                              sums + row * self.own.n_outputs, simd)

    def top_classes(self, const int32_t[:, ::1] leaves, int32_t[::1] best, int simd):
        cdef int64_t row, n = leaves.shape[0], count = leaves.shape[1]
        cdef double[::1] scratch = np.zeros(self.own.n_outputs)
        cdef int32_t[::1] touched = np.empty(self.own.n_outputs, np.int32)
        with nogil:
            for row in range(n):
                best[row] = ww_top_class(&self.own, &leaves[row, 0], count, (n - 1 - row) * count,
                                         &scratch[0], &touched[0], simd)
