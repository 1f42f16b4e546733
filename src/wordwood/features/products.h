/* Exact dot products of uint8 points with int8 vectors: the nearest word, and projection.
 *
 * The vectors are packed in tiles, one vector a lane and a few dimensions a 32-bit group. A block
 * of points meets a tile with all its sums in registers. Integers make every path agree. */
#ifndef WW_PRODUCTS_H
#define WW_PRODUCTS_H

#include "native/simd.h"

#define WW_MAX_DIMENSIONS 1024 /* keeps four times a score within int32 */

typedef struct {
    const int32_t *packed;
    int count, dimensions; /* count is a multiple of 64; dimensions of 4 */
} ww_vectors;

#define LANES 4
#include "features/products_lanes.h"
#ifdef WW_X86
#define LANES 8
#include "features/products_lanes.h"
#define LANES 16
#include "features/products_lanes.h"
#endif

/* Lay out count x dimensions values for one path. `packed` has room for 2 bytes a value. */
static inline void ww_pack(const int8_t *vectors, int count, int dimensions, int32_t *packed,
                           int simd) {
    WW_DISPATCH(simd, ww_pack)(vectors, count, dimensions, packed, simd);
}

/* For each point, the first vector with the largest 2 (point . vector) + bias. */
static inline void ww_nearest(const ww_vectors *vectors, const int32_t *bias, const uint8_t *points,
                              int64_t n, int32_t *nearest, int simd) {
    WW_DISPATCH(simd, ww_nearest)(vectors, bias, points, n, nearest, simd);
}

/* out[i, k] = (point i . vector k) scale[k] + offset[k], rounded into 0..255, for k < width. */
static inline void ww_project(const ww_vectors *vectors, const float *scale, const float *offset,
                              const uint8_t *points, int64_t n, uint8_t *out, int width, int simd) {
    WW_DISPATCH(simd, ww_project)(vectors, scale, offset, points, n, out, width, simd);
}

/* Add each point to the sum that it belongs to. n is below 2^23. */
static inline void ww_add_points(const uint8_t *points, int64_t n, int dimensions,
                                 const int32_t *owner, int32_t *sums, int simd) {
    WW_DISPATCH(simd, ww_add_points)(points, n, dimensions, owner, sums);
}

#endif
