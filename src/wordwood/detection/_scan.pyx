from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t


cdef extern from "detection/scan.h" nogil:
    ctypedef struct ww_cascade:
        int width, height, n_nodes, n_stages, chained
        float min_contrast
        const int32_t *rectangles
        const float *thresholds
        const float *votes
        const int32_t *successors
        const int32_t *stage_ends
        const float *stage_thresholds
        const uint8_t *tilted

    ctypedef struct ww_hit:
        int32_t x, y
        float margin

    int64_t ww_scan(int simd, int threads, const ww_cascade *cascade, const uint8_t *image,
                    int width, int height, uint32_t share, uint32_t salt, int64_t *alive,
                    ww_hit *hits, int64_t capacity)


cdef class Kernel:
    """A cascade as C sees it. It is set up once, for the many levels of a pyramid."""

    cdef ww_cascade flat
    cdef int simd
    cdef object owner

    def __init__(self, int simd, cascade):
        cdef const int32_t[:, :, ::1] rectangles = cascade.rectangles
        cdef const float[::1] thresholds = cascade.thresholds
        cdef const float[:, ::1] votes = cascade.votes
        cdef const int32_t[:, ::1] successors = cascade.successors
        cdef const int32_t[::1] stage_ends = cascade.stage_ends
        cdef const float[::1] stage_thresholds = cascade.stage_thresholds
        cdef const uint8_t[::1] tilted = cascade.tilted
        cdef ww_cascade *flat = &self.flat
        self.simd, self.owner = simd, cascade
        flat.width, flat.height = cascade.window
        flat.n_nodes, flat.n_stages = thresholds.shape[0], stage_ends.shape[0]
        flat.chained, flat.min_contrast = cascade.chained, cascade.min_contrast
        flat.rectangles, flat.thresholds = &rectangles[0, 0, 0], &thresholds[0]
        flat.votes, flat.successors = &votes[0, 0], &successors[0, 0]
        flat.stage_ends, flat.stage_thresholds = &stage_ends[0], &stage_thresholds[0]
        flat.tilted = NULL
        if cascade.tilted is not None:
            flat.tilted = &tilted[0]

    def scan(self, int threads, const uint8_t[:, ::1] image, uint32_t share, uint32_t salt,
             int64_t[::1] alive, uint8_t[::1] hits):
        """`hits` is room for ww_hit records, as bytes."""
        cdef int64_t found
        if image.shape[1] < self.flat.width or image.shape[0] < self.flat.height:
            return 0
        with nogil:
            found = ww_scan(self.simd, threads, &self.flat, &image[0, 0], image.shape[1],
                            image.shape[0], share, salt, &alive[0], <ww_hit *>&hits[0],
                            hits.shape[0] // sizeof(ww_hit))
        if found < 0:
            raise MemoryError
        return found
