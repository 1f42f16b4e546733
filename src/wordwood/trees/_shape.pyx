"""Passes over the flat arrays of trees: checking, measuring and cutting them."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t


cdef extern from "native/simd.h" nogil:
    int __builtin_ctzll(uint64_t)


def outline(const uint8_t[::1] splits):
    """Each node's depth. Raises ValueError unless `splits` is whole trees in depth-first order."""
    cdef Py_ssize_t node, top = 0, n = splits.shape[0]
    cdef int32_t depth = 0, split
    depths = np.empty(n, np.int32)
    cdef int32_t[::1] found = depths
    cdef int32_t[::1] waiting = np.empty(n + 2, np.int32)  # depths of right children to come
    waiting[0] = 0
    for node in range(n):
        found[node] = depth
        split = splits[node] != 0
        waiting[top + 1] = depth + 1
        depth = waiting[top + split]
        top += split - ((1 - split) & (top > 0))
    if depth or n == 0:
        raise ValueError("a tree is incomplete")
    return depths


def ascending(const int64_t[::1] starts, const int32_t[::1] key):
    """Whether the keys of each leaf rise strictly."""
    cdef Py_ssize_t i, falls = 0
    for i in range(1, key.shape[0]):
        falls += key[i] <= key[i - 1]
    for i in range(1, starts.shape[0] - 1):
        falls -= key[starts[i]] <= key[starts[i] - 1]
    return falls == 0


def prune(const uint8_t[::1] splits, const int32_t[::1] depths, const int64_t[::1] starts, int depth):
    """For the nodes down to `depth`: their splits and depths, the numbers of the tests that stay,
    and for `merge` each leaf's first entry and whether it was a split."""
    cdef Py_ssize_t node, n = splits.shape[0], n_nodes = 0, n_tests = 0, n_leaves = 0, test = 0
    cdef uint8_t split, kept, stays
    found = [np.empty(n + 1, dtype) for dtype in (np.uint8, np.int32, np.intp, np.int64, np.uint8)]
    cdef uint8_t[::1] new_splits = found[0], several = found[4]
    cdef int32_t[::1] new_depths = found[1]
    cdef Py_ssize_t[::1] tests = found[2]
    cdef int64_t[::1] firsts = found[3]
    for node in range(n):  # everything is written, and kept by moving on: nothing branches
        split, kept = splits[node], depths[node] <= depth
        stays = split & (depths[node] < depth)
        new_splits[n_nodes], new_depths[n_nodes], tests[n_tests] = stays, depths[node], test
        firsts[n_leaves], several[n_leaves] = starts[node - test], split
        n_nodes += kept
        n_tests += stays
        n_leaves += kept - stays
        test += split
    firsts[n_leaves] = starts[starts.shape[0] - 1]
    sizes = n_nodes, n_nodes, n_tests, n_leaves + 1, n_leaves
    return [array[:size] for array, size in zip(found, sizes)]


def merge(
    const int64_t[::1] starts,
    const uint8_t[::1] several,
    const int32_t[::1] key,
    const double[::1] weight,
    int n_keys,
):
    """Make a leaf of each range of entries. Only those marked `several` can repeat a key."""
    cdef Py_ssize_t leaf, entry, word, done = 0, before, n_leaves = starts.shape[0] - 1
    cdef int32_t k
    room = min(key.shape[0], n_leaves * n_keys)
    sizes, keys, weights = np.empty(n_leaves, np.int32), np.empty(room, np.int32), np.empty(room)
    cdef int32_t[::1] new_size = sizes, new_key = keys
    cdef double[::1] new_weight = weights, total = np.zeros(n_keys)
    cdef uint64_t[::1] present = np.zeros((n_keys + 63) // 64, np.uint64)
    for leaf in range(n_leaves):
        before = done
        if several[leaf]:
            for entry in range(starts[leaf], starts[leaf + 1]):
                k = key[entry]
                total[k] += weight[entry]
                present[k >> 6] |= (<uint64_t> 1) << (k & 63)
            for word in range(present.shape[0]):
                while present[word]:
                    k = 64 * word + __builtin_ctzll(present[word])
                    present[word] &= present[word] - 1
                    new_key[done], new_weight[done], total[k] = k, total[k], 0
                    done += 1
        else:
            for entry in range(starts[leaf], starts[leaf + 1]):
                new_key[done], new_weight[done] = key[entry], weight[entry]
                done += 1
        new_size[leaf] = done - before
    return sizes, keys[:done], weights[:done]
