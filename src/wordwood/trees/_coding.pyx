"""Turns real features into bytes. Both passes take 16 columns, one cache line, at a time."""

from cython cimport floating
from cython.parallel cimport prange
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy


cdef extern from "native/simd.h" nogil:
    void __builtin_prefetch(const void *)


cdef enum:
    STRIP = 16
    TILE = 512
    AHEAD = 8  # rows; the processor cannot foresee a stride of a whole row


cdef inline void note(double value, double *slots, int32_t *count) noexcept nogil:
    cdef uint64_t bits
    value += 0.0  # one zero, not two
    memcpy(&bits, &value, 8)
    cdef uint64_t slot = ((bits ^ bits >> 32) * 0x9E3779B97F4A7C15ULL) >> 55
    while slots[slot] != value:
        if slots[slot] != slots[slot]:
            slots[slot] = value
            count[0] += 1
            return
        slot = (slot + 1) & 511


def collect(const floating[:, ::1] rows, double[:, ::1] slots, int32_t[::1] counts, int threads):
    """Add each column's values to its hash set of 512 slots (NaN is empty), until it has 257."""
    cdef Py_ssize_t strip, tile, row, column, n = rows.shape[0], width = rows.shape[1]
    for tile in range(0, n, TILE):
        for strip in prange(0, width, STRIP, nogil=True, num_threads=threads):
            for row in range(tile, min(tile + TILE, n)):
                __builtin_prefetch(&rows[min(row + AHEAD, n - 1), min(strip + STRIP, width) - 1])
                for column in range(strip, min(strip + STRIP, width)):
                    if counts[column] <= 256:
                        note(rows[row, column], &slots[column, 0], &counts[column])


cdef inline void search(const floating *row, const floating *edges, uint8_t *codes, int count, int first_step) noexcept nogil:
    cdef int column, step = first_step
    cdef int32_t code[STRIP]
    for column in range(STRIP):
        code[column] = 0
    while step:
        for column in range(count):
            code[column] += step & -(row[column] > edges[256 * column + code[column] + step - 1])
        step >>= 1
    for column in range(count):
        codes[column] = code[column]


def code(const floating[:, ::1] rows, const floating[:, ::1] edges, uint8_t[:, ::1] codes, int first_step, int threads):
    """codes = how many of its column's 256 ascending edges lie under each value."""
    cdef Py_ssize_t strip, tile, row, n = rows.shape[0], width = rows.shape[1]
    for tile in range(0, n, TILE):
        for strip in prange(0, width, STRIP, nogil=True, schedule="static", num_threads=threads):
            for row in range(tile, min(tile + TILE, n)):
                __builtin_prefetch(&rows[min(row + AHEAD, n - 1), min(strip + STRIP, width) - 1])
                if strip + STRIP <= width:  # a constant count lets the compiler unroll
                    search(&rows[row, strip], &edges[strip, 0], &codes[row, strip], STRIP, first_step)
                else:
                    search(&rows[row, strip], &edges[strip, 0], &codes[row, strip], width - strip, first_step)
