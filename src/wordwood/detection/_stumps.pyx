from libc.stdint cimport int32_t

import numpy as np


cdef extern from "detection/stumps.h" nogil:
    const float WW_HAAR_UNIT

    ctypedef struct ww_stump_task:
        const int32_t *sums
        const float *scales
        const int32_t *masses
        int width, n, n_positive, bins

    int ww_best_stumps(int simd, int threads, const ww_stump_task *task, const int32_t *features,
                       int count, float *gains, float *thresholds)


def best_stumps(int simd, int threads, const int32_t[:, :, ::1] sums, norms,
                const int32_t[::1] masses, int n_positive, const int32_t[:, :, ::1] features,
                int bins):
    cdef const float[::1] scales = np.float32(WW_HAAR_UNIT) / norms
    cdef int count = features.shape[0], done
    cdef float[::1] gains = np.empty(count, np.float32), thresholds = np.empty(count, np.float32)
    cdef ww_stump_task task
    task.sums, task.scales, task.masses = &sums[0, 0, 0], &scales[0], &masses[0]
    task.width, task.n, task.n_positive, task.bins = sums.shape[1] - 1, sums.shape[2], n_positive, bins
    with nogil:
        done = ww_best_stumps(simd, threads, &task, &features[0, 0, 0], count, &gains[0],
                              &thresholds[0])
    if not done:
        raise MemoryError
    return np.asarray(gains), np.asarray(thresholds)
