from libc.stdint cimport int8_t, int32_t, int64_t

from wordwood.threads import in_parts


cdef extern from "methods/svm/linear.h" nogil:
    ctypedef struct ww_batch:
        const float *rows
        const float *squares
        const float *rates
        int64_t n_rows, width

    float ww_dot(const float *, const float *, int64_t)
    void ww_descend(const ww_batch *, const int8_t *, float *, int)


def descend(
    const float[:, ::1] rows,
    const float[::1] squares,
    const float[::1] rates,
    const int8_t[:, ::1] signs,
    float[:, ::1] weights,
    int threads,
    int simd,
):
    """One pass over `rows` for each machine. `signs` is machines × rows."""
    cdef Py_ssize_t n = rows.shape[0], tile = max(1, 100_000 // rows.shape[1])

    def machines(Py_ssize_t begin, Py_ssize_t end):
        cdef ww_batch batch
        cdef Py_ssize_t first = 0, machine
        with nogil:
            while first < n:  # a tile of rows stays in the cache for all machines
                batch = ww_batch(&rows[first, 0], &squares[first], &rates[first], min(tile, n - first), rows.shape[1])
                for machine in range(begin, end):
                    ww_descend(&batch, &signs[machine, first], &weights[machine, 0], simd)
                first += tile

    in_parts(machines, weights.shape[0], max(8, (weights.shape[0] + threads - 1) // threads), threads)


def follow(
    const float[:, ::1] inputs,
    const int64_t[::1] starts,
    const int32_t[::1] columns,
    const float[::1] weights,
    const double[::1] bias,
    int32_t[:, ::1] places,
    int n_classes,
    int threads,
):
    """Set places[row, tree] to the leaf reached by one branch. `columns` is None if dense."""
    cdef bint dense = columns is None

    def trees(Py_ssize_t begin, Py_ssize_t end):
        cdef Py_ssize_t row, tree, machine, entry
        cdef int32_t low, high, middle
        cdef double decision
        with nogil:
            for tree in range(begin, end):
                for row in range(inputs.shape[0]):
                    machine, low, high = tree * (n_classes - 1), 0, n_classes
                    while high - low > 1:
                        decision = bias[machine]
                        if dense:
                            decision = decision + ww_dot(&inputs[row, 0], &weights[starts[machine]], inputs.shape[1])
                        else:
                            for entry in range(starts[machine], starts[machine + 1]):
                                decision = decision + <double> weights[entry] * inputs[row, columns[entry]]
                        middle = (low + high) // 2
                        if decision > 0:
                            machine, high = machine + 1, middle
                        else:
                            machine, low = machine + middle - low, middle
                    places[row, tree] = low

    in_parts(trees, places.shape[1], (places.shape[1] + threads - 1) // threads, threads)
