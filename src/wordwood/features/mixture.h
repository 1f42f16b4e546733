/* The statistics of uint8 points under a mixture of diagonal Gaussians.
 *
 * With z = (x - mean) / deviation and q a point's posterior, each Gaussian gets the sums of q, of
 * q z and of q (z^2 - 1). They are a Fisher vector before its normalisation, and also all that a
 * step of expectation-maximisation needs. Only a few Gaussians matter to any one point. */
#ifndef WW_MIXTURE_H
#define WW_MIXTURE_H

#include <stdlib.h>
#include <string.h>

#include "native/simd.h"

#define WW_NEGLIGIBLE 13.8f /* a Gaussian under a millionth as likely as the best is passed over */
#define WW_BLOCK 24         /* points that meet a tile of Gaussians while it is in the nearest cache */

/* z = x scale - shift. Padding has scale and shift 0, and the constant infinity. */
typedef struct {
    int count, dimensions; /* count is padded to a multiple of 64 */
    int width;             /* dimensions, padded to a multiple of 16 */
    const float *by_gaussian; /* count x 2 x width: scales, then shifts */
    const float *by_tile;     /* count / 64 x dimensions x 2 x 64: the same, transposed */
    const float *constant;    /* -2 log(prior / product of deviations) */
} ww_mixture;

typedef struct {
    const uint8_t *points;
    const int32_t *cells; /* which set of sums each point adds to */
    int64_t n;
    int words;     /* Gaussians in a set of sums */
    float *mass;   /* cells x words */
    float *sums;   /* cells x words x 2 x width */
    int32_t *best; /* out: each point's likeliest Gaussian */
} ww_mixture_job;

/* e^-t for 0 <= t < 80, to a few parts in a million. Ours, since libm's differs by platform. */
WW_INLINE float ww_decay(float t) {
    int32_t halvings = (int32_t)(t * 1.44269504f + 0.5f), bits = (127 - halvings) << 23;
    float r = (float)halvings * 0.693147181f - t, rr = r * r, power;
    memcpy(&power, &bits, 4);
    return power * (1 + r + rr * (0.5f + r * (1.0f / 6) + rr * (1.0f / 24 + r * (1.0f / 120))));
}

#define LANES 4
#include "features/mixture_lanes.h"
#ifdef WW_X86
#define LANES 8
#include "features/mixture_lanes.h"
#define LANES 16
#include "features/mixture_lanes.h"
#endif

/* 0 if memory ran out. */
static inline int ww_mixture_sums(const ww_mixture *mixture, const ww_mixture_job *job, int simd) {
    float *room = calloc(WW_BLOCK * (size_t)(mixture->width + mixture->count) + 2 * mixture->count + 16, 4);
    if (!room) return 0;
    WW_DISPATCH(simd, ww_mixture_sums)(mixture, job, (float *)(((uintptr_t)room + 63) & ~(uintptr_t)63));
    free(room);
    return 1;
}

#endif
