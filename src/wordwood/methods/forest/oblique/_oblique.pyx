"""Hyperplane tests: proposing them, and walking through them."""

import numpy as np

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t, uint8_t

from wordwood.trees._grow cimport Splitter, ww_splitter

from wordwood.threads import in_parts


cdef extern from "methods/forest/oblique/oblique.h" nogil:
    ctypedef struct ww_oblique_splitter:
        ww_splitter base
        const int16_t *points
        int32_t width, n_classes, n_candidates, min_rows

    ctypedef struct ww_oblique_trees:
        const int32_t *children
        const int32_t *thresholds
        const int8_t *normals
        const int32_t *roots
        int32_t n_trees, width

    void ww_oblique_prepare(ww_oblique_splitter *, int)
    void ww_oblique_route(const ww_oblique_trees *, const int16_t *, int64_t, int32_t *, int)
    void ww_oblique_project(const float *, int64_t, int64_t, const float *, const float *,
                            const int8_t *, int, float *, int)


cdef class ObliqueSplitter(Splitter):
    cdef ww_oblique_splitter own
    cdef const int16_t[:, ::1] points

    def __init__(self, const int16_t[:, ::1] points, int n_classes, int n_candidates, int min_rows,
                 int simd):
        self.points = points
        self.own.points, self.own.width = &points[0, 0], points.shape[1]
        self.own.n_classes, self.own.n_candidates = n_classes, n_candidates
        self.own.min_rows = min_rows
        ww_oblique_prepare(&self.own, simd)
        self.splitter = &self.own.base


def link(const uint8_t[::1] splits, Py_ssize_t n_tests):
    """Each test's children, and the roots. Going backwards, both subtrees of a split are known."""
    cdef Py_ssize_t node, top = 0, test = n_tests, leaf = splits.shape[0] - n_tests
    children, pending = np.empty((n_tests, 2), np.int32), np.empty(splits.shape[0], np.int32)
    cdef int32_t[:, ::1] child = children
    cdef int32_t[::1] subtrees = pending
    for node in range(splits.shape[0] - 1, -1, -1):
        if splits[node]:
            test -= 1
            top -= 2
            child[test, 0], child[test, 1] = subtrees[top + 1], subtrees[top]
            subtrees[top] = test
        else:
            leaf -= 1
            subtrees[top] = ~leaf
        top += 1
    return children, pending[:top][::-1].copy()


def route(const int32_t[:, ::1] children, const int32_t[::1] thresholds,
          const int8_t[:, ::1] normals, const int32_t[::1] roots, const int16_t[:, ::1] points,
          int simd):
    cdef ww_oblique_trees trees = ww_oblique_trees(
        &children[0, 0], &thresholds[0], &normals[0, 0], &roots[0], roots.shape[0], points.shape[1]
    )
    cdef int64_t n = points.shape[0]
    leaves = np.empty((n, trees.n_trees), np.int32)
    cdef int32_t[:, ::1] reached = leaves
    with nogil:
        ww_oblique_route(&trees, &points[0, 0], n, &reached[0, 0], simd)
    return leaves


def project(const float[:, ::1] rows, const float[::1] centre, const float[::1] scale,
            const int8_t[:, ::1] axes, int threads, int simd):
    cdef int64_t n = rows.shape[0]
    products = np.zeros((n, axes.shape[1]), np.float32)
    cdef float[:, ::1] out = products

    def tile(int64_t begin, int64_t end):
        with nogil:
            ww_oblique_project(&rows[begin, 0], end - begin, rows.shape[1], &centre[0], &scale[0],
                               &axes[0, 0], axes.shape[1], &out[begin, 0], simd)

    in_parts(tile, n, 64, threads if axes.size > 20_000 else 1)
    return products
