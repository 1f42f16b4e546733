/* χ² distances between non-negative rows.
 *
 *     Σ (x − y)² / (x + y) = Σ x + Σ y − 4 Σ 1 / (1/x + 1/y)
 *
 * A term of the last sum is 0 where x or y is, so x's zeros are skipped, and it costs an addition
 * and a division. Lanes are different rows y, so each distance is summed in one order at any width. */
#ifndef WW_CHI2_H
#define WW_CHI2_H

#include "native/simd.h"

#define WW_PANEL 64  /* rows y handled together */
#define WW_DEPTH 128 /* features handled together: a panel's part fills the first cache */

/* Rows x without their zeros: block b of row i is entries starts[i·n_blocks + b] and on. */
typedef struct {
    const int64_t *starts;
    const uint8_t *offsets; /* of the feature within its block */
    const float *inverses;
    int64_t n_blocks;
} ww_sparse_rows;

/* Adds Σ 1/(1/x + 1/y) to sums[i][WW_PANEL], for the first n_x rows x and the n_y rows y. */
WW_INLINE void ww_harmonic_inline(const ww_sparse_rows *x, int64_t n_x, const float *y, int n_y,
                                  int64_t width, double *restrict sums) {
    float panel[WW_DEPTH][WW_PANEL] __attribute__((aligned(64)));
    for (int64_t block = 0; block < x->n_blocks; block++) {
        int64_t first = block * WW_DEPTH, depth = width - first < WW_DEPTH ? width - first : WW_DEPTH;
        for (int j = 0; j < WW_PANEL; j++)
            for (int f = 0; f < depth; f++) panel[f][j] = j < n_y ? y[j * width + first + f] : 0;
        for (int f = 0; f < depth; f++)
            for (int j = 0; j < WW_PANEL; j++) panel[f][j] = 1 / __builtin_fabsf(panel[f][j]);
        for (int64_t i = 0; i < n_x; i++) {
            float part[WW_PANEL] = {0};
            const int64_t *range = x->starts + i * x->n_blocks + block;
            for (int64_t e = range[0]; e < range[1]; e++) {
                const float inverse = x->inverses[e], *restrict column = panel[x->offsets[e]];
                for (int j = 0; j < WW_PANEL; j++) part[j] += 1 / (inverse + column[j]);
                __asm__ volatile(""); /* or GCC jams two rounds together, and then doesn't vectorise */
            }
            for (int j = 0; j < WW_PANEL; j++) sums[i * WW_PANEL + j] += part[j];
        }
    }
}

#define WW_HARMONIC(name)                                                                         \
    static void name(const ww_sparse_rows *x, int64_t n_x, const float *y, int n_y, int64_t width, \
                     double *sums) {                                                              \
        ww_harmonic_inline(x, n_x, y, n_y, width, sums);                                          \
    }
WW_HARMONIC(ww_harmonic_portable) /* the compiler makes NEON of this on Arm */
#if defined(WW_X86)
WW_TARGET_AVX2 WW_HARMONIC(ww_harmonic_avx2)
WW_TARGET_AVX512 WW_HARMONIC(ww_harmonic_avx512)
#endif

static inline void ww_harmonic(const ww_sparse_rows *x, int64_t n_x, const float *y, int n_y,
                               int64_t width, double *sums, int simd) {
#if defined(WW_X86)
    if (simd == WW_AVX512) return ww_harmonic_avx512(x, n_x, y, n_y, width, sums);
    if (simd == WW_AVX2) return ww_harmonic_avx2(x, n_x, y, n_y, width, sums);
#endif
    ww_harmonic_portable(x, n_x, y, n_y, width, sums);
}

#endif
