/* Vector types for a kernel body that is compiled once for each instruction set.
 *
 *     #define LANES 16
 *     #include "native/lanes.h"
 *     ... TARGET static void NAME(kernel)(...) { ... }
 *
 * LANES is 16 for AVX-512, 8 for AVX2, and 4 for the baseline, which the compiler turns into SSE2
 * or NEON. A body whose lanes never mix gives the same bits at each width. */
#include <math.h>
#include <string.h>

#include "native/simd.h"

#undef TARGET
#if LANES == 16
#define TARGET WW_TARGET_AVX512
#elif LANES == 8
#define TARGET WW_TARGET_AVX2
#else
#define TARGET
#endif

#ifndef WW_LANES_H
#define WW_LANES_H
#define WW_PASTE(name, lanes) name##_##lanes
#define WW_SUFFIX(name, lanes) WW_PASTE(name, lanes)
#define NAME(name) WW_SUFFIX(name, LANES)
#define floats NAME(ww_floats)
#define ints NAME(ww_ints)
#define FLOATS(address) (*(floats *)(address))
#define INTS(address) (*(ints *)(address))
#define UNROLLED _Pragma("GCC unroll 32")
#define TO_INTS(v) WW_CONVERT(v, ints)
#define TO_FLOATS(v) WW_CONVERT(v, floats)
#define SPLAT(x) ((x) - (floats){0})
#define ABS(v) ((floats)((ints)(v) & 0x7fffffff))
#define MIN_LANES(a, b) NAME(ww_min)(a, b)
#define SQRT(v) NAME(ww_sqrt)(v)
/* Both types go through one macro, which keeps the type of `a`. */
#define CHOOSE(mask, a, b) ((__typeof__(a))(((mask) & (ints)(a)) | (~(mask) & (ints)(b))))

#ifdef WW_X86
#define WW_DISPATCH(simd, name) \
    ((simd) == WW_AVX512 ? name##_16 : (simd) == WW_AVX2 ? name##_8 : name##_4)
#else
#define WW_DISPATCH(simd, name) ((void)(simd), name##_4)
#endif
#endif

typedef float floats __attribute__((vector_size(4 * LANES), aligned(1), may_alias));
typedef int32_t ints __attribute__((vector_size(4 * LANES), aligned(1), may_alias));

TARGET WW_INLINE floats NAME(ww_min)(floats a, floats b) {
#if LANES == 16
    return _mm512_min_ps(a, b);
#elif LANES == 8
    return _mm256_min_ps(a, b);
#else
    return CHOOSE(a < b, a, b);
#endif
}

TARGET WW_INLINE floats NAME(ww_sqrt)(floats v) {
#if LANES == 16
    return _mm512_sqrt_ps(v);
#elif LANES == 8
    return _mm256_sqrt_ps(v);
#else
    return (floats){sqrtf(v[0]), sqrtf(v[1]), sqrtf(v[2]), sqrtf(v[3])};
#endif
}

TARGET WW_INLINE ints NAME(ww_widen)(const uint8_t *bytes) {
#if LANES == 16
    return (ints)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)bytes));
#elif LANES == 8
    return (ints)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)bytes));
#else
    return (ints){bytes[0], bytes[1], bytes[2], bytes[3]};
#endif
}

/* Bit i is set where a[i] > b[i]. */
TARGET WW_INLINE uint64_t NAME(ww_above)(floats a, floats b) {
#if LANES == 16
    return _mm512_cmp_ps_mask(a, b, _CMP_GT_OQ);
#elif LANES == 8
    return (uint64_t)_mm256_movemask_ps((__m256)(a > b));
#else
    ints bits = (a > b) & (ints){1, 2, 4, 8};
    return (uint64_t)(bits[0] | bits[1] | bits[2] | bits[3]);
#endif
}
