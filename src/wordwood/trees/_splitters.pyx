"""The splitters that test one feature at a node."""

from wordwood.trees._grow cimport Splitter, ww_splitter

include "trees/source.pxi"


cdef extern from "trees/random_splitter.h":
    ctypedef struct ww_columns:
        const uint8_t *data
        int64_t length
        const int32_t *ranks

    ctypedef struct ww_random_splitter:
        ww_splitter base
        ww_source source
        ww_columns columns
        int32_t n_features, n_thresholds
        int skip_constant

    int ww_random_prepare(ww_random_splitter *, int32_t, int)
    void ww_random_free(ww_random_splitter *)
    void ww_transpose(const ww_source *, const int32_t *, int64_t, int64_t, uint8_t *, int64_t) nogil


cdef extern from "trees/exhaustive_splitter.h":
    enum: WW_MOST_AMONG

    ctypedef struct ww_exhaustive_splitter:
        ww_splitter base
        const uint8_t *columns
        int64_t column_length
        int32_t n_features, n_classes, among
        int gini

    void ww_exhaustive_prepare(ww_exhaustive_splitter *)


def transpose(source, const int32_t[::1] rows, uint8_t[:, ::1] out, int64_t begin, int64_t end):
    cdef ww_source own = c_source(source)
    with nogil:
        ww_transpose(&own, &rows[0], begin, end, &out[0, 0], out.shape[1])


cdef class RandomSplitter(Splitter):
    cdef ww_random_splitter own
    cdef object arrays

    def __init__(self, source, columns, int n_features, int n_thresholds, bint fully, int n_counted, int simd):
        self.arrays = source, columns
        if columns is not None:
            self.own.columns = ww_columns(<uint8_t *> address(columns.data), columns.data.shape[1],
                                          <int32_t *> address(columns.ranks))
        self.own.source = c_source(source)
        self.own.n_features = min(n_features, source.n_features)
        self.own.n_thresholds = n_thresholds
        self.own.skip_constant = fully
        self.own.base.needs_gain = not fully
        if ww_random_prepare(&self.own, n_counted, simd):
            raise MemoryError
        self.splitter = &self.own.base

    def __dealloc__(self):
        ww_random_free(&self.own)


cdef class ExhaustiveSplitter(Splitter):
    cdef ww_exhaustive_splitter own
    cdef const uint8_t[:, ::1] columns

    def __init__(self, const uint8_t[:, ::1] columns, int n_classes, bint gini, int among):
        if not 1 <= among <= WW_MOST_AMONG:
            raise ValueError(f"among must be from 1 to {WW_MOST_AMONG}")
        self.columns = columns
        self.own.columns = &columns[0, 0]
        self.own.n_features, self.own.column_length = columns.shape[0], columns.shape[1]
        self.own.n_classes, self.own.gini, self.own.among = n_classes, gini, among
        ww_exhaustive_prepare(&self.own)
        self.splitter = &self.own.base
