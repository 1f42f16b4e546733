/* The best of some random tests: ρf features × ρt thresholds (the thesis), or K features that
 * vary in the node × 1 threshold (Extra-Trees). The first of equally good tests wins.
 *
 * Unweighted classes on bytes take the path of random_bytes.h; all else, random_reals.h. */
#ifndef WW_RANDOM_SPLITTER_H
#define WW_RANDOM_SPLITTER_H

#include "trees/grow.h"
#include "trees/source.h"

#define WW_LANES 16      /* thresholds of a feature that are scored together */
#define WW_GRID_BATCH 36 /* features gathered together, with many thresholds each */
#define WW_WIDE_BATCH 64 /* the same, with one threshold each */
#define WW_ACROSS 8      /* real features with one threshold each that are scored together */
#define WW_PAIRS 256     /* runs shorter than this have a row in `pairs` */

typedef struct {
    ww_splitter base;
    ww_source source;
    int32_t n_features, n_thresholds;
    int skip_constant; /* whether a feature that is constant in the node is drawn again */
    uint32_t *fixed;   /* f(k) = k·log2(k) in fixed point, modulo 2³² */
    uint32_t *pairs;   /* pairs[n][k] = f(k) + f(n − k) */
} ww_random_splitter;

typedef struct {
    ww_urn urn;
    void *values; /* the node's rows, for the features in hand */
    int32_t *stretches;
} ww_random_workspace;

static void ww_random_close(void *opened) {
    ww_random_workspace *work = opened;
    free(work->urn.order), free(work->values), free(work->stretches), free(work);
}

static void *ww_random_open(const ww_splitter *base, int32_t n_rows) {
    const ww_random_splitter *self = (const ww_random_splitter *)base;
    int32_t size = self->source.n_features;
    ww_random_workspace *work = calloc(1, sizeof *work);
    if (!work) return NULL;
    work->urn.order = malloc(2 * (size_t)size * sizeof(int32_t));
    work->values = calloc((size_t)n_rows + 5, self->fixed ? WW_WIDE_BATCH : (WW_ACROSS + 2) * sizeof(double));
    work->stretches = malloc(((size_t)n_rows + 1) * sizeof(int32_t));
    if (!work->urn.order || !work->values || !work->stretches) return ww_random_close(work), NULL;
    work->urn.swaps = work->urn.order + size, work->urn.size = size;
    for (int32_t i = 0; i < size; i++) work->urn.order[i] = i;
    return work;
}

#include "trees/gather.h"

#define WW_PATH(name) name##_portable
#define WW_TARGET
#define WW_SIMD 0
#include "trees/random_bytes.h"
#include "trees/random_reals.h"
#undef WW_PATH
#undef WW_SIMD
#if defined(WW_ARM)
#define WW_PATH(name) name##_neon
#define WW_SIMD 1
#include "trees/random_bytes.h"
#elif defined(WW_X86)
#undef WW_TARGET
#define WW_PATH(name) name##_avx2
#define WW_TARGET WW_TARGET_AVX2
#define WW_SIMD 2
#include "trees/random_bytes.h"
#include "trees/random_reals.h"
#undef WW_PATH
#undef WW_TARGET
#undef WW_SIMD
#define WW_PATH(name) name##_avx512
#define WW_TARGET WW_TARGET_AVX512
#define WW_SIMD 3
#include "trees/random_bytes.h"
#include "trees/random_reals.h"
#endif
#undef WW_PATH
#undef WW_TARGET
#undef WW_SIMD

/* Completes a splitter whose settings are filled in. `n_counted` is the number of rows of an
 * unweighted classification task, and 0 for any other. Returns 0, or -1 if memory ran out. */
static inline int ww_random_prepare(ww_random_splitter *self, int32_t n_counted, int simd) {
    int bytes = n_counted && self->source.item_bytes == 1 && !self->source.categorical;
    self->base.open = ww_random_open, self->base.close = ww_random_close;
    self->base.split = bytes ? ww_split_bytes_portable : ww_split_reals_portable;
#if defined(WW_ARM)
    if (simd == WW_NEON && bytes) self->base.split = ww_split_bytes_neon;
#elif defined(WW_X86)
    if (simd == WW_AVX2) self->base.split = bytes ? ww_split_bytes_avx2 : ww_split_reals_avx2;
    if (simd == WW_AVX512) self->base.split = bytes ? ww_split_bytes_avx512 : ww_split_reals_avx512;
#endif
    if (!bytes) return 0;

    /* rows × gain is at most `rows`, so with this scale it fits an int32, whatever wraps on the way. */
    double scale = 1 << 16;
    while (scale * n_counted > 1 << 30) scale /= 2;
    size_t size = n_counted < WW_PAIRS ? WW_PAIRS : (size_t)n_counted + 1;
    self->fixed = malloc(size * sizeof(uint32_t));
    self->pairs = calloc(WW_PAIRS * WW_PAIRS, sizeof(uint32_t));
    if (!self->fixed || !self->pairs) return -1;
    for (size_t k = 0; k < size; k++) self->fixed[k] = (uint64_t)(ww_xlog2x(k) * scale + 0.5);
    for (int n = 0; n < WW_PAIRS; n++)
        for (int k = 0; k <= n; k++) self->pairs[n * WW_PAIRS + k] = self->fixed[k] + self->fixed[n - k];
    return 0;
}

static inline void ww_random_free(ww_random_splitter *self) { free(self->fixed), free(self->pairs); }

#endif
