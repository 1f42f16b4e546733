"""Turns real features into bytes. Both passes take 16 columns, one cache line, at a time."""

from cython cimport floating
from libc.stdint cimport int32_t, uint8_t, uint64_t
from libc.string cimport memcpy


cdef extern from "native/simd.h" nogil:
    void __builtin_prefetch(const void *)


cdef enum:
    STRIP = 16
    LINE = 64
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


def collect(const floating[:, ::1] rows, double[:, ::1] slots, int32_t[::1] counts, Py_ssize_t begin, Py_ssize_t end):
    """Add the values of each of these columns to its hash set of 512 slots (NaN is empty), until it has 257."""
    cdef Py_ssize_t strip, tile, row, column, n = rows.shape[0]
    with nogil:
        for tile from 0 <= tile < n by TILE:
            for strip from begin <= strip < end by STRIP:
                for row in range(tile, min(tile + TILE, n)):
                    __builtin_prefetch(&rows[min(row + AHEAD, n - 1), min(strip + STRIP, end) - 1])
                    for column in range(strip, min(strip + STRIP, end)):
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


def code(const floating[:, ::1] rows, const floating[:, ::1] edges, uint8_t[:, ::1] codes, int first_step):
    """codes = how many of its column's 256 ascending edges lie under each value."""
    cdef Py_ssize_t strip, tile, row, n = rows.shape[0], width = rows.shape[1]
    with nogil:
        for tile from 0 <= tile < n by TILE:
            for strip from 0 <= strip < width by STRIP:
                for row in range(tile, min(tile + TILE, n)):
                    __builtin_prefetch(&rows[min(row + AHEAD, n - 1), min(strip + STRIP, width) - 1])
                    if strip + STRIP <= width:  # a constant count lets the compiler unroll
                        search(&rows[row, strip], &edges[strip, 0], &codes[row, strip], STRIP, first_step)
                    else:
                        search(&rows[row, strip], &edges[strip, 0], &codes[row, strip], width - strip, first_step)


def as_bytes(const floating[:, ::1] rows, uint8_t[:, ::1] out):
    """Whether all values are whole numbers up to 255. If so, `out` has them."""
    cdef Py_ssize_t row, column, width = rows.shape[1]
    cdef const floating *values
    cdef uint8_t *small
    cdef int32_t whole, faults = 0
    with nogil:
        for row in range(rows.shape[0]):
            values, small = &rows[row, 0], &out[row, 0]
            for column in range(width):
                whole = <int32_t> min(max(values[column], 0), 255)
                small[column] = whole
                faults |= <floating> whole != values[column]
            if faults:
                break
    return not faults


cdef inline bint reaches(const uint8_t *values, const uint8_t *gaps, Py_ssize_t count) noexcept nogil:
    cdef Py_ssize_t column
    cdef uint8_t found = 0
    for column in range(count):
        found |= values[column] >= gaps[column]
    return found


# Counts seldom reach the first value that their column lacks, and only those that do need work.

def mark(const uint8_t[:, ::1] counts, uint8_t[:, ::1] seen):
    """Set `seen[column, value]` for all values."""
    cdef Py_ssize_t row, line, column, width = counts.shape[1]
    cdef uint8_t[::1] gaps = bytearray(width)
    with nogil:
        for row in range(counts.shape[0]):
            for line from 0 <= line < width by LINE:
                if reaches(&counts[row, line], &gaps[line], min(LINE, width - line)):
                    for column in range(line, min(line + LINE, width)):
                        seen[column, counts[row, column]] = 1
                        while gaps[column] < 255 and seen[column, gaps[column]]:
                            gaps[column] += 1


def recode(uint8_t[:, ::1] counts, const uint8_t[:, ::1] tables, const uint8_t[::1] gaps):
    """Send each column through its table, which changes no value under its `gaps`."""
    cdef Py_ssize_t row, line, column, width = counts.shape[1]
    with nogil:
        for row in range(counts.shape[0]):
            for line from 0 <= line < width by LINE:
                if reaches(&counts[row, line], &gaps[line], min(LINE, width - line)):
                    for column in range(line, min(line + LINE, width)):
                        counts[row, column] = tables[column, counts[row, column]]
