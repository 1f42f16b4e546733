/* Random tests on byte features with unweighted classes. Included once for each instruction set.
 *
 * Each byte lane of a vector is one candidate test, and counts the rows that it sends left.
 * With f(k) = k·log2(k), a node of N rows in class runs of n, of which a test sends K and k left:
 *
 *     N·gain = f(N) − Σ f(n) − [f(K) + f(N − K)] + Σ [f(k) + f(n − k)]
 *
 * f is in fixed point, so sums are exact and every path picks the same test. A run of one row
 * adds nothing to either Σ, which makes deep nodes cheap.
 *
 * Grid layout: each 32-bit word holds four features, and the words are their thresholds.
 * Wide layout (one threshold a feature): the bytes are the features. */

#define WIDTH (WW_SIMD == 3 ? 64 : WW_SIMD == 2 ? 32 : 16)
#define WORDS (WIDTH / 4)
#define PARTS (WW_LANES / WORDS)      /* vectors that one feature's thresholds take */
#define TOGETHER (WW_SIMD == 3 ? 9 : 6) /* vectors counted in one pass: what the registers hold */
#define bytes WW_PATH(ww_bytes)
#define words WW_PATH(ww_words)
#define ints WW_PATH(ww_ints)
typedef uint8_t bytes __attribute__((vector_size(WIDTH)));
typedef uint32_t words __attribute__((vector_size(WIDTH)));
typedef int32_t ints __attribute__((vector_size(WIDTH)));

WW_TARGET WW_INLINE bytes WW_PATH(ww_count)(bytes count, bytes values, bytes cuts) {
#if WW_SIMD == 3
    __mmask64 goes = _mm512_cmpge_epu8_mask((__m512i)cuts, (__m512i)values);
    return (bytes)_mm512_mask_sub_epi8((__m512i)count, goes, (__m512i)count, _mm512_set1_epi8(-1));
#else
    return count - (bytes)(values <= cuts);
#endif
}

WW_TARGET WW_INLINE words WW_PATH(ww_fetch)(const uint32_t *table, words index) {
#if WW_SIMD == 3
    return (words)_mm512_i32gather_epi32((__m512i)index, table, 4);
#elif WW_SIMD == 2
    return (words)_mm256_i32gather_epi32((const int *)table, (__m256i)index, 4);
#else
    return (words){table[index[0]], table[index[1]], table[index[2]], table[index[3]]};
#endif
}

/* table[low byte of each word], for bytes under `bound`. Small tables are looked up in registers. */
WW_TARGET WW_INLINE words WW_PATH(ww_look_up)(const uint32_t *table, words index, const int bound) {
#if WW_SIMD == 3
    const __m512i *t = (const __m512i *)table, i = (__m512i)index;
    if (bound <= 64) {
        __m512i low = _mm512_permutex2var_epi32(_mm512_loadu_si512(t), i, _mm512_loadu_si512(t + 1));
        if (bound <= 32) return (words)low;
        __m512i high = _mm512_permutex2var_epi32(_mm512_loadu_si512(t + 2), i, _mm512_loadu_si512(t + 3));
        return (words)_mm512_mask_blend_epi32(_mm512_test_epi32_mask(i, _mm512_set1_epi32(32)), low, high);
    }
#elif WW_SIMD == 2
    const float *t = (const float *)table;
    if (bound <= 16) {
        __m256 low = _mm256_permutevar8x32_ps(_mm256_loadu_ps(t), (__m256i)index);
        if (bound <= 8) return (words)low;
        __m256 high = _mm256_permutevar8x32_ps(_mm256_loadu_ps(t + 8), (__m256i)index);
        return (words)_mm256_blendv_ps(low, high, (__m256)(index << 28));
    }
#elif WW_SIMD == 1
    if (bound <= 16)
        return (words)vqtbl4q_u8(vld1q_u8_x4((const uint8_t *)table),
                                 (uint8x16_t)((index & 255) * 0x04040404u + 0x03020100u));
#endif
    return WW_PATH(ww_fetch)(table, index & 255);
}

/* Sets gains[v][j], for byte j of each word of cuts[v], to N·gain less the node's constant.
 * A test that leaves a side under `min_leaf` rows gets `barred`.
 * A stretch is a run's length, or minus the length of a series of single-row runs. */
WW_TARGET WW_INLINE void WW_PATH(ww_score)(const ww_random_splitter *self, const uint8_t *values,
                                           int stride, const int32_t *stretches, int32_t n_stretches,
                                           int32_t n_rows, int32_t min_leaf, uint32_t barred,
                                           const bytes *cuts, words (*gains)[4],
                                           const int n_vectors, const int first, const int grid) {
    const int small = WW_SIMD == 3 ? 32 : 8;
    words sent[TOGETHER][4], run[TOGETHER][4];
    __asm__("" : "=m"(run)); /* set before use, which the compiler cannot tell */
    bytes pending[TOGETHER]; /* left counts not yet in `sent`, of `n_pending` rows */
    int32_t n_pending = 0;
#define EACH _Pragma("GCC unroll 9") for (int v = 0; v < n_vectors; v++)
#define EACH_BYTE EACH _Pragma("GCC unroll 4") for (int j = 0; j < 4; j++)
#define BYTE(vector) ((words)(vector) >> 8 * j)
    EACH pending[v] = (bytes){0};
    EACH_BYTE sent[v][j] = gains[v][j] = (words){0};
    for (int32_t s = 0; s < n_stretches; s++) {
        int32_t n = stretches[s];
        if (n >= WW_PAIRS) EACH_BYTE run[v][j] = (words){0};
        for (int32_t todo = abs(n), step; todo; todo -= step) {
            step = todo < 255 ? todo : 255;
            bytes count[TOGETHER];
            EACH count[v] = (bytes){0};
            for (int32_t i = 0; i < step; i++, values += stride) EACH {
                bytes row;
                if (grid) {
                    uint32_t four;
                    memcpy(&four, values + (first + v) / PARTS * 4, 4);
                    row = (bytes)((words){0} + four);
                } else {
                    memcpy(&row, values + (first + v) * WIDTH, WIDTH);
                }
                count[v] = WW_PATH(ww_count)(count[v], row, cuts[v]);
            }
            if ((n_pending += step) > 255) {
                EACH_BYTE sent[v][j] += BYTE(pending[v]) & 255;
                EACH pending[v] = (bytes){0};
                n_pending = step;
            }
            EACH pending[v] += count[v];
            if (n < 0) continue;
            const uint32_t *pairs = self->pairs + (n & (WW_PAIRS - 1)) * WW_PAIRS;
            if (n < small)
                EACH_BYTE gains[v][j] += WW_PATH(ww_look_up)(pairs, BYTE(count[v]), small);
            else if (n < 2 * small)
                EACH_BYTE gains[v][j] += WW_PATH(ww_look_up)(pairs, BYTE(count[v]), 2 * small);
            else if (n < WW_PAIRS)
                EACH_BYTE gains[v][j] += WW_PATH(ww_look_up)(pairs, BYTE(count[v]), WW_PAIRS);
            else
                EACH_BYTE run[v][j] += BYTE(count[v]) & 255;
        }
        if (n >= WW_PAIRS)
            for (int v = 0; v < n_vectors; v++)
                for (int j = 0; j < 4; j++)
                    gains[v][j] += WW_PATH(ww_fetch)(self->fixed, run[v][j]) +
                                   WW_PATH(ww_fetch)(self->fixed, (uint32_t)n - run[v][j]);
    }
    const uint32_t *pairs = self->pairs + (n_rows & (WW_PAIRS - 1)) * WW_PAIRS;
    if (n_rows < small)
        EACH_BYTE gains[v][j] -= WW_PATH(ww_look_up)(pairs, BYTE(pending[v]), small);
    else if (n_rows < 2 * small)
        EACH_BYTE gains[v][j] -= WW_PATH(ww_look_up)(pairs, BYTE(pending[v]), 2 * small);
    else if (n_rows < WW_PAIRS)
        EACH_BYTE gains[v][j] -= WW_PATH(ww_look_up)(pairs, BYTE(pending[v]), WW_PAIRS);
    else
        EACH_BYTE {
            words total = sent[v][j] + (BYTE(pending[v]) & 255);
            gains[v][j] -= WW_PATH(ww_fetch)(self->fixed, total) +
                           WW_PATH(ww_fetch)(self->fixed, (uint32_t)n_rows - total);
        }
    if (min_leaf > 1)
        EACH_BYTE {
            words spare = sent[v][j] + (BYTE(pending[v]) & 255) - (uint32_t)min_leaf;
            words allowed = (words)(spare <= (uint32_t)(n_rows - 2 * min_leaf));
            gains[v][j] = (gains[v][j] & allowed) | (barred & ~allowed);
        }
#undef EACH
#undef EACH_BYTE
#undef BYTE
}

WW_TARGET WW_INLINE ints WW_PATH(ww_larger)(ints a, ints b) {
#if WW_SIMD == 3
    return (ints)_mm512_max_epi32((__m512i)a, (__m512i)b);
#else
    return ((a > b) & a) | ((a <= b) & b);
#endif
}

/* The range of each gathered feature. */
WW_TARGET WW_INLINE void WW_PATH(ww_ranges)(const uint8_t *values, int32_t n_rows, int stride,
                                            int count, uint8_t *low, uint8_t *high) {
    for (int at = 0; at < count; at += WIDTH) {
        bytes least = ~(bytes){0}, most = {0}, row;
        for (int32_t i = 0; i < n_rows; i++) {
            memcpy(&row, values + (size_t)i * stride + at, WIDTH);
#if WW_SIMD == 3
            least = (bytes)_mm512_min_epu8((__m512i)least, (__m512i)row);
            most = (bytes)_mm512_max_epu8((__m512i)most, (__m512i)row);
#elif WW_SIMD == 2
            least = (bytes)_mm256_min_epu8((__m256i)least, (__m256i)row);
            most = (bytes)_mm256_max_epu8((__m256i)most, (__m256i)row);
#else
            least ^= (least ^ row) & (bytes)(row < least);
            most ^= (most ^ row) & (bytes)(row > most);
#endif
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

    int32_t *stretches = work->stretches, n_stretches = 0, singles = 0;
    uint32_t constant = self->fixed[n_rows];
    for (int32_t r = 0; r < node->n_runs; r++) {
        int32_t n = node->runs[r].count, single = n == 1;
        constant -= self->fixed[n];
        n_stretches -= single & (singles > 0);
        singles = (singles + 1) & -single;
        stretches[n_stretches++] = single ? -singles : n;
    }

    words lane;
    for (int w = 0; w < WORDS; w++) lane[w] = w;
    int32_t best = INT32_MIN, wanted = self->n_features;
    uint32_t best_candidate = 0;
    for (int32_t spare = 1; wanted > 0 && work->urn.drawn < work->urn.size; spare = spare < 64 ? 4 * spare : spare) {
        int32_t features[64], places[64], drawn = work->urn.drawn;
        int32_t count = self->skip_constant ? wanted + wanted / 2 + spare : wanted;
        int32_t most = grid ? WW_GRID_BATCH : WW_WIDE_BATCH;
        if (count > most) count = most;
        if (count > work->urn.size - drawn) count = work->urn.size - drawn;
        const int stride = grid ? (count + 3) & ~3 : (count + 15) & ~15;
        for (int j = 0; j < count; j++)
            places[j] = ww_place(&self->source, features[j] = ww_urn_draw(&work->urn, feature_key));
#if WW_SIMD == 3
        if (__builtin_cpu_supports("avx512vbmi"))
            ww_gather_vbmi(&self->source, node->rows, n_rows, places, count, values, stride);
        else
#endif
            ww_gather(&self->source, node->rows, n_rows, places, count, values, stride);
        uint8_t low[64], high[64];
        WW_PATH(ww_ranges)(values, n_rows, stride, count, low, high);

        uint8_t varying[64];
        int n_varying = 0;
        for (int j = 0; j < count; j++) varying[n_varying] = j, n_varying += low[j] < high[j];
        if (n_varying > wanted) n_varying = wanted;
        wanted -= self->skip_constant ? n_varying : count;
        if (!n_varying) continue;

        int winner = -1;
#define SCORE(v, count, grid)                                                                \
    WW_PATH(ww_score)(self, values, stride, stretches, n_stretches, n_rows, node->min_leaf, \
                      (uint32_t)INT32_MIN - constant, cuts + (v), gains + (v), count, v, grid)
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
                if (n_vectors - v > 4) {
                    for (int spare = n_vectors; spare < v + TOGETHER; spare++) cuts[spare] = (bytes){0};
                    SCORE(v, TOGETHER, 1), v += TOGETHER;
                } else if (n_vectors - v > 1) {
                    SCORE(v, 2, 1), v += 2;
                } else {
                    SCORE(v, 1, 1), v++;
                }
            }
#define GAINS(f, part) (ints)(gains[(f) / 4 * PARTS + (part)][(f) % 4] + constant)
            /* Each lane's best gain, and the first feature that has it. */
            for (int part = 0; part < PARTS; part++) {
                ints top = GAINS(varying[0], part), feature = (ints){0} + varying[0];
                for (int k = 1; k < n_varying; k++) {
                    ints gain = GAINS(varying[k], part);
                    feature = WW_PATH(ww_larger)(feature, (gain > top) & varying[k]);
                    top = WW_PATH(ww_larger)(top, gain);
                }
                int64_t rank = INT64_MIN;
                for (int w = 0; w < WORDS; w++) {
                    int64_t mine = (int64_t)top[w] * 4096 + 4095 - (feature[w] * 16 + w);
                    rank = mine > rank ? mine : rank;
                }
                int f = (4095 - (rank & 4095)) / 16, t = done + part * WORDS + (4095 - (rank & 4095)) % 16;
                uint32_t candidate = (uint32_t)(drawn + f) * n_thresholds + (t < n_thresholds ? t : 0);
                int32_t gain = rank >> 12;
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
                int32_t gain = gains[f / WIDTH][f % 4][f % WIDTH / 4] + constant;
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
#undef bytes
#undef words
#undef ints
