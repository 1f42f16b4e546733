/* Dense linear machines. Sums go in 32 lanes at any vector width, so all paths agree. */
#ifndef WW_LINEAR_H
#define WW_LINEAR_H

#include "native/simd.h"

WW_INLINE float ww_dot(const float *a, const float *b, int64_t n) {
    float lanes[32] = {0};
    int64_t i = 0;
    for (; i + 32 <= n; i += 32)
        for (int j = 0; j < 32; j++) lanes[j] += a[i + j] * b[i + j];
    for (int j = 0; j < 16; j++) lanes[j] += lanes[j + 16];
    for (int j = 0; j < 8; j++) lanes[j] += lanes[j + 8];
    float rest = 0;
    for (; i < n; i++) rest += a[i] * b[i];
    return rest + (((lanes[0] + lanes[4]) + (lanes[2] + lanes[6])) + ((lanes[1] + lanes[5]) + (lanes[3] + lanes[7])));
}

typedef struct {
    const float *rows, *squares, *rates; /* by row: its values, ‖x‖², and its step's limit */
    int64_t n_rows, width;
} ww_batch;

/* One machine's pass over a batch. A step on the hinge loss goes no further than to a margin of
 * 1 (it is the proximal step), so no rate is too large. Rows with the sign 0 are not its own. */
WW_INLINE void ww_descend_inline(const ww_batch *batch, const int8_t *signs, float *restrict weights) {
    for (int64_t i = 0; i < batch->n_rows; i++) {
        if (!signs[i]) continue;
        const float *restrict row = batch->rows + i * batch->width;
        float loss = 1 - signs[i] * ww_dot(weights, row, batch->width);
        if (loss <= 0) continue;
        float step = loss / batch->squares[i];
        step = signs[i] * (step < batch->rates[i] ? step : batch->rates[i]);
        for (int64_t f = 0; f < batch->width; f++) weights[f] += step * row[f];
    }
}

#define WW_DESCEND(name) \
    static void name(const ww_batch *batch, const int8_t *signs, float *weights) { ww_descend_inline(batch, signs, weights); }
WW_DESCEND(ww_descend_portable)
#if defined(WW_X86)
WW_TARGET_AVX2 WW_DESCEND(ww_descend_avx2)
WW_TARGET_AVX512 WW_DESCEND(ww_descend_avx512)
#endif

static inline void ww_descend(const ww_batch *batch, const int8_t *signs, float *weights, int simd) {
#if defined(WW_X86)
    if (simd == WW_AVX512) return ww_descend_avx512(batch, signs, weights);
    if (simd == WW_AVX2) return ww_descend_avx2(batch, signs, weights);
#endif
    ww_descend_portable(batch, signs, weights);
}

#endif
