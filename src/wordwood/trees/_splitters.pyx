"""The splitters that test one feature at a node."""

from wordwood.trees._grow cimport Splitter, ww_splitter

include "trees/source.pxi"


cdef extern from "trees/random_splitter.h":
    ctypedef struct ww_random_splitter:
        ww_splitter base
        ww_source source
        int32_t n_features, n_thresholds
        int skip_constant

    int ww_random_prepare(ww_random_splitter *, int32_t, int)
    void ww_random_free(ww_random_splitter *)


cdef extern from "trees/exhaustive_splitter.h":
    enum: WW_MOST_AMONG

    ctypedef struct ww_exhaustive_splitter:
        ww_splitter base
        const uint8_t *columns
        int64_t column_length
        int32_t n_features, n_classes, among
        int gini

    void ww_exhaustive_prepare(ww_exhaustive_splitter *)


cdef class RandomSplitter(Splitter):
    cdef ww_random_splitter own
    cdef object source

    def __init__(self, source, int n_features, int n_thresholds, bint fully, int n_counted, int simd):
        self.source = source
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
