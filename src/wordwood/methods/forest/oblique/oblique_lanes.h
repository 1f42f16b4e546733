/* The body of oblique.h, for one vector width. */
#include "native/lanes.h"

TARGET WW_INLINE int32_t NAME(ww_oblique_dot)(const int16_t *point, const int8_t *normal, int width) {
#if LANES == 16
    __m512i sum = _mm512_setzero_si512();
    for (int d = 0; d < width; d += 32) {
        __m512i wide = _mm512_cvtepi8_epi16(_mm256_loadu_si256((const __m256i *)(normal + d)));
        sum = _mm512_add_epi32(sum, _mm512_madd_epi16(wide, _mm512_loadu_si512(point + d)));
    }
    return _mm512_reduce_add_epi32(sum);
#else
    int32_t sum = 0;
    for (int d = 0; d < (width & -WW_OBLIQUE_STEP); d++) sum += point[d] * (int16_t)normal[d];
    return sum;
#endif
}

/* Each class's mean over rows drawn with replacement, which also makes the trees differ. */
TARGET static void NAME(ww_oblique_means)(const ww_oblique_splitter *self, const ww_node *node,
                                          int16_t *means) {
    int width = self->width & -WW_OBLIQUE_STEP;
    uint64_t key = ww_draw(node->key, WW_BOOTSTRAP);
    const int32_t *rows = node->rows;
    for (int32_t r = 0; r < node->n_runs; rows += node->runs[r++].count, means += width) {
        int32_t count = node->runs[r].count, sum[WW_OBLIQUE_MOST];
        int32_t draws = count < WW_OBLIQUE_MEAN ? count : WW_OBLIQUE_MEAN;
        memset(sum, 0, width * sizeof *sum);
        for (int32_t i = 0; i < draws; i++) {
            int32_t row = rows[ww_below(ww_draw(key, (uint64_t)r << 32 | i), count)];
            const int16_t *point = self->points + (size_t)row * width;
            for (int d = 0; d < width; d++) sum[d] += point[d];
        }
        float share = 1.0f / draws;
        for (int d = 0; d < width; d++) means[d] = (int16_t)(int32_t)(sum[d] * share);
    }
}

/* The hyperplane midway between the means of the two sides. Returns 0 if there is none. */
TARGET static int NAME(ww_oblique_bisect)(const ww_node *node, const ww_oblique_room *room, int width,
                                          int8_t *restrict normal, double *threshold) {
    width &= -WW_OBLIQUE_STEP;
    double weight[2] = {0, 0};
    for (int32_t r = 0; r < node->n_runs; r++) weight[room->sides[r]] += node->runs[r].weight;
    if (!weight[0] || !weight[1]) return 0;
    float sums[2][WW_OBLIQUE_MOST];
    memset(sums[0], 0, width * sizeof(float)), memset(sums[1], 0, width * sizeof(float));
    for (int32_t r = 0; r < node->n_runs; r++) {
        float share = (float)(node->runs[r].weight / weight[room->sides[r]]), *sum = sums[room->sides[r]];
        const int16_t *mean = room->means + (size_t)r * width;
        for (int d = 0; d < width; d++) sum[d] += share * mean[d];
    }
    int32_t gaps[WW_OBLIQUE_MOST], widest = 0;
    int16_t middle[WW_OBLIQUE_MOST];
    for (int d = 0; d < width; d++) {
        gaps[d] = (int32_t)(256 * (sums[1][d] - sums[0][d]));
        widest = abs(gaps[d]) > widest ? abs(gaps[d]) : widest;
        middle[d] = (int16_t)(int32_t)(0.5f * (sums[0][d] + sums[1][d]));
    }
    if (!widest) return 0;
    float scale = 127.0f / widest;
    for (int d = 0; d < width; d++) normal[d] = (int8_t)((int32_t)(gaps[d] * scale + 128.5f) - 128);
    *threshold = NAME(ww_oblique_dot)(middle, normal, width);
    return 1;
}

/* Sets left[i] for the node's rows, and gives the loss: minus weight times gain. */
TARGET static double NAME(ww_oblique_try)(const ww_oblique_splitter *self, const ww_node *node,
                                          const int8_t *normal, double threshold, uint8_t *left) {
    double went = 0, cost = 0;
    int32_t width = self->width, n_left = 0;
    for (int32_t r = 0, i = 0; r < node->n_runs; r++) {
        double part = 0;
        int32_t before = n_left, count = node->runs[r].count;
        for (int32_t end = i + count; i < end; i++) {
            const int16_t *soon = self->points + (size_t)node->rows[i + 8 < node->n_rows ? i + 8 : i] * width;
            for (int d = 0; d < width; d += 32) __builtin_prefetch(soon + d);
            const int16_t *point = self->points + (size_t)node->rows[i] * width;
            n_left += left[i] = NAME(ww_oblique_dot)(point, normal, width) <= threshold;
            part += node->weights ? node->weights[node->rows[i]] * left[i] : left[i];
        }
        went += part;
        double whole = node->runs[r].weight;
        if (n_left > before && n_left < before + count)
            cost += ww_xlog2x(whole) - ww_xlog2x(part) - ww_xlog2x(whole - part);
    }
    if (n_left == 0 || n_left == node->n_rows) return INFINITY;
    return cost + ww_xlog2x(went) + ww_xlog2x(node->weight - went) - ww_xlog2x(node->weight);
}

TARGET static int NAME(ww_oblique_split)(const ww_splitter *splitter, void *workspace,
                                         const ww_node *node, ww_test *test, uint8_t *left) {
    const ww_oblique_splitter *self = (const ww_oblique_splitter *)splitter;
    const ww_oblique_room *room = workspace;
    int width = self->width;
    if (node->n_rows < self->min_rows || node->n_runs < 2) return 0;
    NAME(ww_oblique_means)(self, node, room->means);
    double best = INFINITY;
    for (int32_t candidate = 0; candidate < self->n_candidates; candidate++) {
        uint64_t key = ww_draw(ww_draw(node->key, WW_CHOICE), candidate);
        /* A uniformly random half of the classes, by selection sampling. */
        for (int32_t r = 0, wanted = node->n_runs / 2; r < node->n_runs; r++)
            wanted -= room->sides[r] = (int32_t)ww_below(ww_draw(key, r), node->n_runs - r) < wanted;
        int8_t normal[WW_OBLIQUE_MOST];
        double threshold;
        if (!NAME(ww_oblique_bisect)(node, room, width, normal, &threshold)) continue;
        /* As in 2-means, classes go to the side that they lie on, so that like ones stay together. */
        for (int round = 0; round < WW_OBLIQUE_ROUNDS; round++) {
            int moved = 0;
            for (int32_t r = 0; r < node->n_runs; r++) {
                int side = NAME(ww_oblique_dot)(room->means + (size_t)r * width, normal, width) > threshold;
                moved |= side != room->sides[r], room->sides[r] = side;
            }
            if (!moved || !NAME(ww_oblique_bisect)(node, room, width, normal, &threshold)) break;
        }
        double cost = NAME(ww_oblique_try)(self, node, normal, threshold, room->trial);
        if (cost < best) {
            best = cost, test->feature = 0, test->threshold = threshold;
            memcpy(test->extra, normal, width), memcpy(left, room->trial, node->n_rows);
        }
    }
    return best < INFINITY;
}

TARGET static void NAME(ww_oblique_route)(const ww_oblique_trees *trees, const int16_t *points,
                                          int64_t n, int32_t *leaves) {
    enum { ABREAST = 8 }; /* walks in flight, to overlap their latencies */
    int width = trees->width;
    for (int32_t tree = 0; tree < trees->n_trees; tree++)
        for (int64_t first = 0; first < n; first += ABREAST) {
            int32_t at[ABREAST], count = n - first < ABREAST ? (int32_t)(n - first) : ABREAST;
            for (int w = 0; w < count; w++) at[w] = trees->roots[tree];
            for (int walking = 1; walking;) {
                walking = 0;
                for (int w = 0; w < count; w++) {
                    if (at[w] < 0) continue;
                    const int8_t *normal = trees->normals + (size_t)at[w] * width;
                    int32_t value = NAME(ww_oblique_dot)(points + (first + w) * width, normal, width);
                    at[w] = trees->children[2 * (size_t)at[w] + (value > trees->thresholds[at[w]])];
                    walking = 1;
                }
            }
            for (int w = 0; w < count; w++) leaves[(first + w) * trees->n_trees + tree] = ~at[w];
        }
}

TARGET static void NAME(ww_oblique_project)(const float *rows, int64_t n, int64_t length,
                                            const float *centre, const float *scale,
                                            const int8_t *axes, int width, float *out) {
    enum { SPAN = 64, ROWS = LANES == 16 ? 8 : 4, BLOCK = 64 };
    float values[BLOCK][SPAN] __attribute__((aligned(64))) = {{0}};
    floats wide[SPAN][2];
    for (int64_t top = 0; top < n; top += BLOCK)
        for (int64_t start = 0; start < length; start += SPAN) {
            int span = length - start < SPAN ? (int)(length - start) : SPAN;
            int block = n - top < BLOCK ? (int)(n - top) : BLOCK;
            for (int p = 0; p < block; p++) {
                const float *row = rows + (top + p) * length + start;
                for (int d = 0; d < SPAN; d += 16) __builtin_prefetch(row + SPAN + d);
                for (int d = 0; d < span; d++)
                    values[p][d] = (row[d] - centre[start + d]) * scale[start + d];
            }
            for (int k = 0; k < width; k += 2 * LANES) {
                for (int d = 0; d < span; d++)
                    UNROLLED for (int v = 0; v < 2; v++) {
                        const uint8_t *bytes = (const uint8_t *)axes + (start + d) * width + k + v * LANES;
                        wide[d][v] = TO_FLOATS((NAME(ww_widen)(bytes) ^ 128) - 128);
                    }
                for (int first = 0; first < block; first += ROWS) {
                    floats sums[ROWS][2] = {{{0}}};
                    for (int d = 0; d < span; d++)
                        UNROLLED for (int p = 0; p < ROWS; p++)
                            UNROLLED for (int v = 0; v < 2; v++) sums[p][v] += values[first + p][d] * wide[d][v];
                    UNROLLED for (int p = 0; p < ROWS; p++)
                        UNROLLED for (int v = 0; v < 2; v++)
                            if (first + p < block) FLOATS(out + (top + first + p) * width + k + v * LANES) += sums[p][v];
                }
            }
        }
}

#undef LANES
