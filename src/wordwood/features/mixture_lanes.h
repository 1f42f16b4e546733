/* The body of mixture.h, for one vector width. */
#include "native/lanes.h"

#define VECTORS 2
#define POINTS (LANES == 16 ? 8 : 4)

/* costs[p, k] = -2 log of the joint density of point p and Gaussian k, up to a constant. */
TARGET static void NAME(ww_mixture_costs)(const ww_mixture *m, int words, const float *values,
                                          float *costs) {
    int dimensions = m->dimensions, width = m->width;
    for (int first = 0; first < words; first += VECTORS * LANES) {
        const float *tile = m->by_tile + (size_t)(first / 64) * dimensions * 128 + first % 64;
        for (int top = 0; top < WW_BLOCK; top += POINTS) {
            floats sums[POINTS][VECTORS];
            UNROLLED for (int p = 0; p < POINTS; p++)
                UNROLLED for (int v = 0; v < VECTORS; v++)
                    sums[p][v] = FLOATS(m->constant + first + v * LANES);
            int d = 0;
            do {
                UNROLLED for (int p = 0; p < POINTS; p++)
                    UNROLLED for (int v = 0; v < VECTORS; v++) {
                        const float *scale = tile + 128 * d + v * LANES;
                        floats z = values[(top + p) * width + d] * FLOATS(scale) - FLOATS(scale + 64);
                        sums[p][v] += z * z;
                    }
            } while (++d < dimensions);
            UNROLLED for (int p = 0; p < POINTS; p++)
                UNROLLED for (int v = 0; v < VECTORS; v++)
                    FLOATS(costs + (size_t)(top + p) * m->count + first + v * LANES) = sums[p][v];
        }
    }
}

/* List the Gaussians that matter to a point, in order, and give the least cost. */
TARGET WW_INLINE int NAME(ww_mixture_near)(const float *cost, int words, int32_t *near, float *least) {
    floats low = FLOATS(cost);
    for (int k = LANES; k < words; k += LANES) low = MIN_LANES(low, FLOATS(cost + k));
#if LANES == 16
    *least = _mm512_reduce_min_ps(low);
#else
    *least = low[0];
    UNROLLED for (int lane = 1; lane < LANES; lane++) *least = low[lane] < *least ? low[lane] : *least;
#endif
    int found = 0;
    for (int first = 0; first < words; first += 64) {
        uint64_t bits = 0;
        for (int k = first; k < first + 64 && k < words; k += LANES)
            bits |= NAME(ww_above)(SPLAT(2 * WW_NEGLIGIBLE), FLOATS(cost + k) - *least) << (k - first);
        for (; bits; bits &= bits - 1) near[found++] = first + __builtin_ctzll(bits);
    }
    return found;
}

TARGET static void NAME(ww_mixture_sums)(const ww_mixture *m, const ww_mixture_job *job, float *room) {
    int width = m->width, dimensions = m->dimensions, words = job->words;
    float *values = room, *costs = values + WW_BLOCK * width;
    float *shares = costs + (size_t)WW_BLOCK * m->count;
    int32_t *near = (int32_t *)(shares + m->count);
    for (int64_t start = 0; start < job->n; start += WW_BLOCK) {
        int block = job->n - start < WW_BLOCK ? (int)(job->n - start) : WW_BLOCK;
        for (int p = 0; p < block; p++) {
            const uint8_t *point = job->points + (start + p) * dimensions;
            int d = 0;
            for (; d + LANES <= dimensions; d += LANES)
                FLOATS(values + p * width + d) = TO_FLOATS(NAME(ww_widen)(point + d));
            for (; d < dimensions; d++) values[p * width + d] = point[d];
        }
        NAME(ww_mixture_costs)(m, words, values, costs);
        for (int p = 0; p < block; p++) {
            const float *cost = costs + (size_t)p * m->count, *x = values + p * width;
            float least, total = 0;
            int found = NAME(ww_mixture_near)(cost, words, near, &least), best = 0;
            for (int j = found - 1; j >= 0; j--) {
                total += shares[j] = ww_decay(0.5f * (cost[near[j]] - least));
                best = cost[near[j]] == least ? near[j] : best;
            }
            job->best[start + p] = best;
            for (int j = 0; j < found; j++) {
                size_t at = (size_t)job->cells[start + p] * words + near[j];
                const float *scale = m->by_gaussian + (size_t)near[j] * 2 * width;
                float q = shares[j] / total, *sums = job->sums + at * 2 * width;
                job->mass[at] += q;
                for (int d = 0; d < dimensions; d += LANES) {
                    floats z = FLOATS(x + d) * FLOATS(scale + d) - FLOATS(scale + width + d);
                    floats weighted = q * z;
                    FLOATS(sums + d) += weighted;
                    FLOATS(sums + width + d) += weighted * z - q;
                }
            }
        }
    }
}

#undef VECTORS
#undef POINTS
#undef LANES
