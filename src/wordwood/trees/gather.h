/* Copies up to 64 byte features of a node's rows to `out`, a row every `stride` bytes.
 *
 * The source is row by row on purpose. Once a subtree's rows fit the cache, every level under it
 * is served from there; column by column, each (row, feature) of a deep node is a cache miss.
 * columns.h is for the nodes above those. */
#ifndef WW_GATHER_H
#define WW_GATHER_H

#include <string.h>

#include "trees/source.h"

#define WW_CACHED_BYTES (1 << 15) /* rows of so many bytes stay in the nearest cache */
#define WW_ROWS_AHEAD 8           /* how far ahead rows are prefetched */
#define WW_PREFETCHED_BYTES 256   /* of each row; the CPU then fetches the rest faster by itself */

typedef uint8_t ww_sixteen_bytes __attribute__((vector_size(16)));

/* Four rows at a time share each load of a place. It may write three rows and 12 bytes past the end. */
WW_INLINE void ww_gather(const ww_source *source, const int32_t *rows, int32_t n,
                         const int32_t *restrict places, int count, uint8_t *restrict out, int stride) {
#define EACH_ROW _Pragma("GCC unroll 4") for (int r = 0; r < 4; r++)
    const ww_source local_source = *source; /* a copy, which stores of bytes cannot alias */
    const uint8_t *data = source->data;
    const int uncached = !source->places && source->span <= 32 * count && n * source->span > WW_CACHED_BYTES;
    int32_t padded_places[64]; /* to a multiple of four */
    for (int j = 0; j < ((count + 3) & ~3); j++) padded_places[j] = places[j < count ? j : 0];
    for (int32_t i = 0; i < n; i += 4, out += 4 * stride) {
        const uint8_t *row[4];
        EACH_ROW row[r] = data + ww_start(&local_source, rows[i + r < n ? i + r : i]);
        if (uncached && i + WW_ROWS_AHEAD + 4 <= n) EACH_ROW {
            const uint8_t *soon = data + ww_start(&local_source, rows[i + WW_ROWS_AHEAD + r]);
            for (int line = 0; line < WW_PREFETCHED_BYTES; line += 64)
                if (line < local_source.span + 63) __builtin_prefetch(soon + line);
        }
        /* A row's last 16 bytes may run into the next row, so they are written first. */
        for (int first = (count - 1) & ~15; first >= 0; first -= 16) {
            ww_sixteen_bytes picked[4] = {0};
#pragma GCC unroll 16
            for (int j = 0; j < 16; j++) {
                if (j % 4 == 0 && first + j >= count) break;
                const int64_t place = padded_places[first + j];
                EACH_ROW picked[r][j] = row[r][place];
            }
            EACH_ROW memcpy(out + r * stride + first, picked + r, 16);
        }
    }
#undef EACH_ROW
}

#if defined(WW_X86)
/* One byte permutation picks all wanted features out of 64 bytes of the row. Writes 64 bytes a
 * row, and the range of each feature. */
__attribute__((target("avx512f,avx512bw,avx512vl,avx512vbmi,bmi,bmi2"))) static void
ww_gather_vbmi(const ww_source *source, const int32_t *rows, int32_t n, const int32_t *places,
               int count, uint8_t *out, int stride, uint8_t *low, uint8_t *high) {
    int32_t offsets[64];
    uint64_t masks[64], wanted = ~0ULL >> (64 - count);
    int n_lines = 0;
    /* The last 64 bytes are moved back so as to end with the row. */
    __m512i last = _mm512_set1_epi32(source->span > 64 ? source->span - 64 : 0), line[4];
    __m128i within[4];
    int32_t lines[64];
    for (int q = 0; q < 4; q++) {
        __m512i place = _mm512_maskz_loadu_epi32(wanted >> 16 * q, places + 16 * q);
        line[q] = _mm512_min_epi32(_mm512_and_si512(place, _mm512_set1_epi32(~63)), last);
        within[q] = _mm512_cvtepi32_epi8(_mm512_sub_epi32(place, line[q]));
        _mm512_storeu_si512(lines + 16 * q, line[q]);
    }
    __m512i shuffle = _mm512_inserti64x4(_mm512_castsi256_si512(_mm256_set_m128i(within[1], within[0])),
                                       _mm256_set_m128i(within[3], within[2]), 1);
    const ww_source local_source = *source; /* a copy, which stores of bytes cannot alias */
    __m512i least = _mm512_set1_epi8(-1), most = _mm512_setzero_si512();
#define ROW(i) ((const uint8_t *)local_source.data + ww_start(&local_source, rows[i]))
#define KEEP(i, row) (_mm512_storeu_si512(out + (size_t)(i) * stride, row), least = _mm512_min_epu8(least, row), most = _mm512_max_epu8(most, row))
    if (source->span <= 64) {
        __mmask64 inside = ~0ULL >> (64 - source->span);
        for (int32_t i = 0; i < n; i++) {
            __m512i row = _mm512_permutexvar_epi8(shuffle, _mm512_maskz_loadu_epi8(inside, ROW(i)));
            KEEP(i, row);
        }
        goto done;
    }
    if (source->span <= 1024) { /* most lines are wanted: don't look for those that are not */
        __m128i number[4];
        for (int q = 0; q < 4; q++)
            number[q] = _mm512_cvtepi32_epi8(_mm512_srli_epi32(_mm512_add_epi32(line[q], _mm512_set1_epi32(63)), 6));
        __m512i numbers = _mm512_inserti64x4(_mm512_castsi256_si512(_mm256_set_m128i(number[1], number[0])),
                                             _mm256_set_m128i(number[3], number[2]), 1);
        for (int l = 0; 64 * l < source->span; l++) {
            offsets[n_lines] = 64 * l + 64 < source->span ? 64 * l : source->span - 64;
            masks[n_lines] = _mm512_mask_cmpeq_epi8_mask(wanted, numbers, _mm512_set1_epi8(l));
            n_lines += masks[n_lines] != 0;
        }
    } else {
        for (; wanted; wanted &= ~masks[n_lines++]) {
            __m512i offset = _mm512_set1_epi32(offsets[n_lines] = lines[_tzcnt_u64(wanted)]);
            uint64_t mask = 0;
            for (int q = 0; q < 4; q++) mask |= (uint64_t)_mm512_cmpeq_epi32_mask(line[q], offset) << 16 * q;
            masks[n_lines] = mask;
        }
    }
    /* Four rows at a time share each mask, and hide each other's latency. */
    for (int32_t i = 0; i < n; i += 4) {
        const uint8_t *row[4];
        __m512i picked[4];
        for (int r = 0; r < 4; r++) {
            row[r] = ROW(i + r < n ? i + r : n - 1);
            if (i + r + 8 < n) __builtin_prefetch(ROW(i + r + 8)); /* for its page and its stream */
            picked[r] = _mm512_setzero_si512();
        }
        for (int l = 0; l < n_lines; l++)
            for (int r = 0; r < 4; r++)
                picked[r] = _mm512_mask_permutexvar_epi8(picked[r], masks[l], shuffle,
                                                         _mm512_loadu_si512(row[r] + offsets[l]));
        for (int r = 0; r < 4; r++) KEEP(i + r, picked[r]);
    }
done:
    _mm512_storeu_si512(low, least), _mm512_storeu_si512(high, most);
#undef ROW
#undef KEEP
}
#endif

#endif
