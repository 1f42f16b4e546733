"""Loops over the flat arrays of `Trees`, which check, measure and cut them."""

import numpy as np

from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t


cdef extern from "native/simd.h" nogil:
    int __builtin_ctzll(uint64_t)


def node_depths(const uint8_t[::1] splits):
    """Return each node's depth, or raise a ValueError unless `splits` holds whole trees."""
    cdef Py_ssize_t node, top = 0, n = splits.shape[0]
    cdef int32_t depth = 0, split
    depths = np.empty(n, np.int32)
    cdef int32_t[::1] found = depths
    cdef int32_t[::1] waiting = np.empty(n + 2, np.int32)  # the depths of the right children to come
    waiting[0] = 0
    with nogil:
        for node in range(n):
            found[node] = depth
            split = splits[node] != 0
            waiting[top + 1] = depth + 1
            # A split pushes its right child and a leaf pops one, without a branch to mispredict.
            depth = waiting[top + split]
            top += split - ((1 - split) & (top > 0))
    if depth or n == 0:
        raise ValueError("a tree is incomplete")
    return depths


def keys_ascend(const int64_t[::1] starts, const int32_t[::1] key):
    """Tell whether the keys within each leaf rise strictly."""
    cdef Py_ssize_t i, falls = 0
    with nogil:
        for i in range(1, key.shape[0]):
            falls += key[i] <= key[i - 1]
        for i in range(1, starts.shape[0] - 1):  # a fall between two leaves is allowed
            falls -= key[starts[i]] <= key[starts[i] - 1]
    return falls == 0


def prune(const uint8_t[::1] splits, const int32_t[::1] depths, const int64_t[::1] starts,
          int depth):
    """Drop the nodes below `depth`, and return five arrays.

    They are `splits` and `depths` of the nodes that remain, the old number of each remaining split,
    and the `starts` and `was_split` of the new leaves, which `merge_leaves` takes.
    """
    cdef Py_ssize_t node, n = splits.shape[0]
    cdef Py_ssize_t n_nodes = 0, n_splits = 0, n_leaves = 0  # that have been kept
    cdef Py_ssize_t old_split = 0
    cdef uint8_t is_split, is_kept, stays_split
    arrays = [np.empty(n + 1, dtype) for dtype in (np.uint8, np.int32, np.intp, np.int64, np.uint8)]
    cdef uint8_t[::1] new_splits = arrays[0]
    cdef int32_t[::1] new_depths = arrays[1]
    cdef Py_ssize_t[::1] kept_splits = arrays[2]
    cdef int64_t[::1] new_starts = arrays[3]
    cdef uint8_t[::1] was_split = arrays[4]
    # To avoid branches, every value is written, and is kept only if its counter then moves on.
    with nogil:
        for node in range(n):
            is_split = splits[node]
            is_kept = depths[node] <= depth
            stays_split = is_split & (depths[node] < depth)
            new_splits[n_nodes] = stays_split
            new_depths[n_nodes] = depths[node]
            kept_splits[n_splits] = old_split
            new_starts[n_leaves] = starts[node - old_split]
            was_split[n_leaves] = is_split
            n_nodes += is_kept
            n_splits += stays_split
            n_leaves += is_kept - stays_split
            old_split += is_split
    new_starts[n_leaves] = starts[starts.shape[0] - 1]
    sizes = n_nodes, n_nodes, n_splits, n_leaves + 1, n_leaves
    return [array[:size] for array, size in zip(arrays, sizes)]


def merge_leaves(
    const int64_t[::1] starts,
    const uint8_t[::1] was_split,
    const int32_t[::1] key,
    const double[::1] weight,
    int n_keys,
):
    """Make one leaf of each range of entries, and return their `leaf_size`, `key` and `weight`.

    A range that `was_split` holds the entries of several old leaves, so its equal keys are summed.
    """
    cdef Py_ssize_t leaf, entry, group, word, first_entry, n_entries = 0
    cdef Py_ssize_t n_leaves = starts.shape[0] - 1
    cdef int32_t k
    max_entries = min(key.shape[0], n_leaves * n_keys)
    sizes = np.empty(n_leaves, np.int32)
    keys = np.empty(max_entries, np.int32)
    weights = np.empty(max_entries)
    cdef int32_t[::1] new_size = sizes, new_key = keys
    cdef double[::1] new_weight = weights, total = np.zeros(n_keys)
    # `present` has a bit for each key, and `used` has a bit for each word of `present`.
    cdef uint64_t[::1] present = np.zeros((n_keys + 63) // 64, np.uint64)
    cdef uint64_t[::1] used = np.zeros((present.shape[0] + 63) // 64, np.uint64)
    cdef uint64_t used_words
    with nogil:
        for leaf in range(n_leaves):
            first_entry = n_entries
            if was_split[leaf]:
                for entry in range(starts[leaf], starts[leaf + 1]):
                    k = key[entry]
                    total[k] += weight[entry]
                    present[k >> 6] |= (<uint64_t> 1) << (k & 63)
                    used[k >> 12] |= (<uint64_t> 1) << (k >> 6 & 63)
                for group in range(used.shape[0]):
                    used_words = used[group]
                    used[group] = 0
                    while used_words:
                        word = 64 * group + __builtin_ctzll(used_words)
                        k = 64 * word + __builtin_ctzll(present[word])
                        present[word] &= present[word] - 1
                        used_words &= used_words - (present[word] == 0)
                        new_key[n_entries] = k
                        new_weight[n_entries] = total[k]
                        total[k] = 0
                        n_entries += 1
            else:
                for entry in range(starts[leaf], starts[leaf + 1]):
                    new_key[n_entries] = key[entry]
                    new_weight[n_entries] = weight[entry]
                    n_entries += 1
            new_size[leaf] = n_entries - first_entry
    return sizes, keys[:n_entries], weights[:n_entries]
