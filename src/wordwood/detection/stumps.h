/* The best stump on each of many Haar features.
 *
 * Integral images are stored corner by corner, with the windows side by side, so a feature's
 * values are sums of whole rows. They are binned, and every bin edge is tried as a threshold.
 * All sums are of integers, which leaves the compiler free to vectorise them. */
#ifndef WW_STUMPS_H
#define WW_STUMPS_H

#include <stdlib.h>
#include <string.h>

#include "native/simd.h"
#include "native/together.h"

enum { WW_MAX_BINS = 256 };
#define WW_HAAR_UNIT 524288.0f /* normalised values stay below 2^11, so ranges fit 31 bits */

typedef struct {
    const int32_t *sums;   /* (height + 1) × (width + 1) × n */
    const float *scales;   /* WW_HAAR_UNIT over each window's norm */
    const int32_t *masses; /* each window's weight; all add up to less than 2^31 */
    int width, n, n_positive, bins; /* the positives come first */
} ww_stump_task;

WW_INLINE void ww_add_rectangle(const ww_stump_task *task, const int32_t *rectangle, int first,
                                int32_t *restrict values) {
    const size_t n = task->n, row = (task->width + 1) * n;
    const int32_t *a = task->sums + rectangle[1] * row + rectangle[0] * n, *b = a + rectangle[2] * n;
    const int32_t *c = a + rectangle[3] * row, *d = b + rectangle[3] * row;
    const int32_t weight = rectangle[4];
    for (size_t i = 0; i < n; i++)
        values[i] = (first ? 0 : values[i]) + weight * (a[i] - b[i] - c[i] + d[i]);
}

/* The gain is the fall in weighted squared error when each side answers with its mean label. */
WW_INLINE void ww_best_stump(const ww_stump_task *task, const int32_t *feature,
                             int32_t *restrict values, float *gain, float *threshold) {
    const int n = task->n, bins = task->bins, n_positive = task->n_positive;
    const float *scales = task->scales;
    const int32_t *masses = task->masses;
    ww_add_rectangle(task, feature, 1, values);
    ww_add_rectangle(task, feature + 5, 0, values);
    if (feature[14]) ww_add_rectangle(task, feature + 10, 0, values);

    int32_t low = INT32_MAX, high = INT32_MIN;
    for (int i = 0; i < n; i++) {
        const int32_t value = values[i] = (int32_t)((float)values[i] * scales[i]);
        low = value < low ? value : low;
        high = value > high ? value : high;
    }
    const float per_value = ((float)bins - 0.01f) / ((float)(high - low) + 1);
    for (int i = 0; i < n; i++) values[i] = (int32_t)((float)(values[i] - low) * per_value);

    int32_t positive[WW_MAX_BINS], negative[WW_MAX_BINS];
    memset(positive, 0, bins * sizeof *positive);
    memset(negative, 0, bins * sizeof *negative);
    /* Taking the classes in turn halves the waits for a bin that was just written. */
    int p = 0, q = n_positive;
    for (; p < n_positive && q < n; p++, q++) {
        positive[values[p]] += masses[p];
        negative[values[q]] += masses[q];
    }
    for (; p < n_positive; p++) positive[values[p]] += masses[p];
    for (; q < n; q++) negative[values[q]] += masses[q];

    int32_t mass[WW_MAX_BINS], lead[WW_MAX_BINS], all_mass = 0, all_lead = 0;
    for (int bin = 0; bin < bins; bin++) {
        mass[bin] = all_mass += positive[bin] + negative[bin];
        lead[bin] = all_lead += positive[bin] - negative[bin];
    }
    /* Floats that are not negative sort as their bits do. */
    union { float real; int32_t bits; } gains[WW_MAX_BINS], best = {0};
    for (int bin = 0; bin < bins; bin++) {
        const float below = (float)lead[bin], above = (float)(all_lead - lead[bin]);
        gains[bin].real = below * below / ((float)mass[bin] + 1) +
                          above * above / ((float)(all_mass - mass[bin]) + 1);
    }
    for (int bin = 0; bin < bins; bin++)
        best.bits = gains[bin].bits > best.bits ? gains[bin].bits : best.bits;
    /* Across empty bins, cut in the middle of the gap. */
    int first = 0, last;
    while (gains[first].bits != best.bits) first++;
    for (last = first; last + 1 < bins && mass[last + 1] == mass[first];) last++;
    *gain = best.real;
    *threshold = ((float)low + (0.5f * (float)(first + last) + 1) / per_value) / WW_HAAR_UNIT;
}

#define WW_STUMP_PATH(name, target)                                                            \
    target static void name(const ww_stump_task *task, const int32_t *feature, int32_t *values, \
                            float *gain, float *threshold) {                                   \
        ww_best_stump(task, feature, values, gain, threshold);                                 \
    }

WW_STUMP_PATH(ww_best_stump_baseline, ) /* on Arm, the baseline is NEON */
#if defined(WW_X86)
WW_STUMP_PATH(ww_best_stump_avx2, WW_TARGET_AVX2)
WW_STUMP_PATH(ww_best_stump_avx512, WW_TARGET_AVX512)
#endif

typedef struct {
    __typeof__(ww_best_stump_baseline) *best_stump;
    const ww_stump_task *task;
    const int32_t *features;
    float *gains, *thresholds;
    int count, next;
} ww_stump_search;

static void *ww_search_stumps(void *shared) {
    ww_stump_search *job = shared;
    int32_t *values = aligned_alloc(64, (job->task->n / 16 + 1) * 64);
    for (int first; values && (first = WW_NEXT(job->next, 32)) < job->count;)
        for (int f = first; f < first + 32 && f < job->count; f++)
            job->best_stump(job->task, job->features + (size_t)f * 15, values, job->gains + f, job->thresholds + f);
    free(values);
    return NULL;
}

/* `features` is count × 3 × (x, y, width, height, weight). Returns 0 if memory ran out. */
static int ww_best_stumps(int simd, int threads, const ww_stump_task *task, const int32_t *features,
                          int count, float *gains, float *thresholds) {
    __typeof__(ww_best_stump_baseline) *best_stump = ww_best_stump_baseline;
#if defined(WW_X86)
    if (simd == WW_AVX2) best_stump = ww_best_stump_avx2;
    if (simd == WW_AVX512) best_stump = ww_best_stump_avx512;
#endif
    ww_stump_search job = {best_stump, task, features, gains, thresholds, count, 0};
    ww_together(ww_search_stumps, &job, threads);
    return job.next >= count;
}

#endif
