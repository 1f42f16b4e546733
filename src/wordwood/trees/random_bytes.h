/* Random tests on byte features with unweighted classes. Included once for each instruction set. */

#include "trees/byte_lanes.h"

#include "trees/byte_columns.h"
#include "trees/byte_scores.h"

/* Sets `work->values` to these features of the node's rows, and gives the range of each. */
WW_TARGET WW_INLINE void WW_PATH(ww_gather_ranges)(const ww_random_splitter *self, ww_random_workspace *work,
                                                   const ww_node *node, const int32_t *features, int count,
                                                   int stride, uint8_t *low, uint8_t *high) {
    const ww_source *source = &self->source;
    const int32_t n_rows = node->n_rows, *places = features;
    uint8_t *values = work->values;
    int32_t placed[64];
    if (source->places) {
        for (int j = 0; j < count; j++) placed[j] = source->places[features[j]];
        places = placed;
    }
    if (ww_by_column(&self->columns, source->span, node->rows, n_rows, count, work->ranks))
        WW_PATH(ww_gather_columns)(&self->columns, work->ranks, n_rows, features, count, values, stride);
#if WW_SIMD == 3
    else if (__builtin_cpu_supports("avx512vbmi") && (count > 4 || source->span <= 64))
        return ww_gather_vbmi(source, node->rows, n_rows, places, count, values, stride, low, high);
#endif
    else
        ww_gather(source, node->rows, n_rows, places, count, values, stride);
    for (int at = 0; at < count; at += WIDTH) {
        bytes least = ~(bytes){0}, most = {0}, row;
        for (int32_t i = 0; i < n_rows; i++) {
            memcpy(&row, values + (size_t)i * stride + at, WIDTH);
            least = WW_PATH(ww_least)(least, row), most = WW_PATH(ww_most)(most, row);
        }
        memcpy(low + at, &least, WIDTH), memcpy(high + at, &most, WIDTH);
    }
}

WW_TARGET static int WW_PATH(ww_split_bytes)(const ww_splitter *base, void *workspace,
                                             const ww_node *node, ww_test *test, uint8_t *left) {
    const ww_random_splitter *self = (const ww_random_splitter *)base;
    ww_random_workspace *work = workspace;
    uint8_t *values = work->values;
    const int32_t n_rows = node->n_rows, n_thresholds = self->n_thresholds;
    const int grid = n_thresholds > 1;
    const uint64_t feature_key = ww_draw(node->key, WW_FEATURES);
    const uint32_t cut_key = ww_draw(node->key, WW_THRESHOLDS);

    ww_by_length runs = work->runs;
    ww_sort_runs(node, &runs);
    /* A small node often finds a test that none can beat among its first few features. */
    const int32_t unbeaten = n_rows <= (grid ? 8 : 3) ? ww_most_gain(self, node) : INT32_MAX;

    words lane;
    for (int w = 0; w < WORDS; w++) lane[w] = w;
    int32_t best = INT32_MIN, wanted = self->n_features;
    uint32_t best_candidate = 0;
    for (int32_t spare = 1; wanted > 0 && work->urn.drawn < work->urn.size && best < unbeaten; spare = spare < 64 ? 4 * spare : spare) {
        int32_t features[64], drawn = work->urn.drawn;
        int32_t count = self->skip_constant ? wanted + wanted / 2 + spare : wanted;
        int32_t most = grid ? WW_GRID_BATCH : WW_WIDE_BATCH;
        if (!drawn && unbeaten < INT32_MAX && count > 8) most = 4;
        if (count > most) count = most;
        if (count > work->urn.size - drawn) count = work->urn.size - drawn;
        const int stride = grid ? (count + 3) & ~3 : (count + 15) & ~15;
        uint8_t low[64], high[64];
        ww_urn_draw(&work->urn, feature_key, count, features);
        WW_PATH(ww_gather_ranges)(self, work, node, features, count, stride, low, high);

        uint8_t varying[64];
        int n_varying = 0;
        for (int j = 0; j < count; j++) varying[n_varying] = j, n_varying += low[j] < high[j];
        if (n_varying > wanted) n_varying = wanted;
        wanted -= self->skip_constant ? n_varying : count;
        if (!n_varying) continue;

        int winner = -1;
#define SCORE(v, count, grid) \
    WW_PATH(ww_score)(self, node, &runs, values + (grid ? (v) / PARTS * 4 : (v) * WIDTH), stride, cuts + (v), gains + (v), count, grid)
        bytes cuts[WW_GRID_BATCH / 4 * PARTS];
        words gains[WW_GRID_BATCH / 4 * PARTS][4];
        for (int32_t done = 0; grid && done < n_thresholds; done += WW_LANES) {
            const int n_vectors = (count + 3) / 4 * PARTS;
            for (int v = 0; v < n_vectors; v++) {
                words number = lane + (uint32_t)(done + v % PARTS * WORDS), packed = {0};
                number &= (words)(number < (uint32_t)n_thresholds); /* spare lanes repeat the first */
                for (int j = 0, f = v / PARTS * 4; j < 4; j++, f++) {
                    words z = number + (cut_key + (uint32_t)(drawn + f) * n_thresholds);
                    WW_FRACTION(z);
                    packed |= (z * (uint8_t)(high[f] - low[f]) >> 16) << 8 * j;
                }
                uint32_t four;
                memcpy(&four, low + v / PARTS * 4, 4);
                cuts[v] = (bytes)packed + (bytes)((words){0} + four);
            }
            for (int v = 0; v < n_vectors;) {
                if (n_vectors - v > TOGETHER / 2 && TOGETHER > PARTS) {
                    for (int spare = n_vectors; spare < v + TOGETHER; spare++) cuts[spare] = (bytes){0};
                    SCORE(v, TOGETHER, 1), v += TOGETHER;
                } else {
                    SCORE(v, PARTS, 1), v += PARTS;
                }
            }
#define GAINS(f, part) (ints)gains[(f) / 4 * PARTS + (part)][(f) % 4]
            /* Each lane's best gain, and the first feature that has it. */
            for (int part = 0; part < PARTS; part++) {
                ints top = GAINS(varying[0], part), feature = (ints){0} + varying[0];
                for (int k = 1; k < n_varying; k++) {
                    ints gain = GAINS(varying[k], part);
                    feature = WW_PATH(ww_larger)(feature, (gain > top) & varying[k]);
                    top = WW_PATH(ww_larger)(top, gain);
                }
                const int32_t gain = WW_PATH(ww_largest)(top);
                const int first = 4095 - WW_PATH(ww_largest)((top == gain) & (4095 - feature * 16 - (ints)lane));
                const int f = first / 16, t = done + part * WORDS + first % 16;
                uint32_t candidate = (uint32_t)(drawn + f) * n_thresholds + (t < n_thresholds ? t : 0);
                if (gain > best || (gain == best && candidate < best_candidate))
                    best = gain, best_candidate = candidate, winner = f;
            }
#undef GAINS
        }
        if (!grid) {
            for (int v = 0; v * WIDTH <= varying[n_varying - 1]; v++) {
                words lows, highs, packed = {0};
                memcpy(&lows, low + v * WIDTH, WIDTH), memcpy(&highs, high + v * WIDTH, WIDTH);
                words ranges = (words)((bytes)highs - (bytes)lows);
                for (int j = 0; j < 4; j++) {
                    words z = lane * 4 + (cut_key + drawn + v * WIDTH + j);
                    WW_FRACTION(z);
                    packed |= (z * (ranges >> 8 * j & 255) >> 16) << 8 * j;
                }
                cuts[v] = (bytes)packed + (bytes)lows;
                SCORE(v, 1, 0);
            }
            for (int k = 0; k < n_varying; k++) {
                int f = varying[k];
                int32_t gain = gains[f / WIDTH][f % 4][f % WIDTH / 4];
                winner = gain > best ? f : winner;
                best = gain > best ? gain : best;
            }
            if (winner >= 0) best_candidate = drawn + winner;
        }
        if (winner < 0) continue;
        test->feature = features[winner];
        test->threshold = ww_threshold(cut_key, best_candidate, low[winner], high[winner]);
        uint8_t cut = (uint8_t)test->threshold;
        for (int32_t i = 0; i < n_rows; i++) left[i] = values[(size_t)i * stride + winner] <= cut;
    }
    ww_urn_refill(&work->urn);
    return best != INT32_MIN;
}

#undef SCORE
#undef WIDTH
#undef WORDS
#undef PARTS
#undef TOGETHER
#undef HELD
#undef bytes
#undef words
#undef ints
