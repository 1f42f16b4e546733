from libc.stdint cimport int32_t


cdef extern from "trees/grow.h":
    ctypedef struct ww_splitter:
        int32_t extra_bytes
        int needs_gain


cdef class Splitter:
    cdef const ww_splitter *splitter
