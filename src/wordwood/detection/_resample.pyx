from libc.stdint cimport uint8_t

import numpy as np


cdef extern from "detection/resample.h" nogil:
    int ww_resample(int simd, int threads, const uint8_t *image, int width, int height,
                    int to_width, int to_height, int border_x, int border_y, uint8_t *out)


def resample(int simd, int threads, const uint8_t[:, ::1] image, size, border):
    cdef int width = size[0], height = size[1], x = border[0], y = border[1], done
    if not (0 < image.shape[1] <= 2 * width and 0 < image.shape[0] <= 2 * height):
        raise ValueError("one step shrinks by two at most")
    cdef uint8_t[:, ::1] out = np.empty((height + 2 * y, width + 2 * x), np.uint8)
    with nogil:
        done = ww_resample(simd, threads, &image[0, 0], image.shape[1], image.shape[0], width,
                           height, x, y, &out[0, 0])
    if not done:
        raise MemoryError
    return np.asarray(out)
