/* Sends rows down trees, and adds up the leaves that they reach. */
#ifndef WW_WALK_H
#define WW_WALK_H

#include <string.h>

#include "trees/draws.h"
#include "trees/source.h"

/* The left child is the next node. A leaf is its own right child and has a NaN threshold, so a
 * walk stays there without a branch; the NaN's low bits are the leaf's number. */
typedef struct {
    double threshold;
    int32_t feature, right;
} ww_step;

#define WW_TILE 1024 /* the most rows that are routed together */

WW_INLINE ww_step ww_leaf_step(int32_t node, int32_t leaf) {
    ww_step step = {0, 0, node};
    uint64_t bits = 0x7FF8000000000000ULL | (uint32_t)leaf;
    memcpy(&step.threshold, &bits, 8);
    return step;
}

WW_INLINE int32_t ww_leaf_of(const ww_step *step) {
    uint64_t bits;
    memcpy(&bits, &step->threshold, 8);
    return (int32_t)bits;
}

/* All rows of a tile go down a tree level by level, and drop out at their leaves. No step waits
 * for another or branches, so their cache misses overlap. */
WW_INLINE void ww_route_typed(const ww_source *source, const ww_step *steps, const int32_t *roots,
                              int32_t n_trees, int64_t begin, int64_t end, int32_t *leaves,
                              const int item_bytes, const int placed) {
    const int32_t *places = source->places, n_rows = end - begin;
    const char *rows[WW_TILE];
    int32_t at[WW_TILE], walking[WW_TILE];
    for (int32_t i = 0; i < n_rows; i++)
        rows[i] = (const char *)source->data + item_bytes * ww_start(source, begin + i);
    /* Where the trees will read most of each row, streaming it in is faster. These are real
     * loads, since processors drop prefetches that come in such numbers. */
    if (!placed && source->span * item_bytes <= 1024 * (int64_t)n_trees)
        for (int32_t i = 0; i < n_rows; i++)
            for (int64_t line = 0; line < source->span * item_bytes; line += 64) (void)*(const volatile char *)(rows[i] + line);
    for (int32_t tree = 0; tree < n_trees; tree++) {
        for (int32_t i = 0; i < n_rows; i++) at[i] = roots[tree], walking[i] = i;
        for (int32_t n = n_rows, kept; n; n = kept) {
            kept = 0;
            for (int32_t w = 0; w < n; w++) {
                int32_t i = walking[w], node = at[i];
                const ww_step *step = steps + node;
                double value = ww_value(rows[i], item_bytes, placed ? places[step->feature] : step->feature);
                int32_t right = step->right, goes_left = -(value <= step->threshold);
                int32_t next = right + ((node + 1 - right) & goes_left);
                __builtin_prefetch(steps + next);
                at[i] = next, walking[kept] = i, kept += right != node;
            }
        }
        for (int32_t i = 0; i < n_rows; i++) leaves[(begin + i) * n_trees + tree] = ww_leaf_of(steps + at[i]);
    }
}

/* Sets leaves[row][tree] for the rows from `begin` to `end`, at most WW_TILE. */
static inline void ww_route(const ww_source *source, const ww_step *steps, const int32_t *roots,
                            int32_t n_trees, int64_t begin, int64_t end, int32_t *leaves) {
#define ROUTE(bytes, placed) ww_route_typed(source, steps, roots, n_trees, begin, end, leaves, bytes, placed)
    if (!source->categorical) {
        if (source->places) ROUTE(1, 1);
        else if (source->item_bytes == 1) ROUTE(1, 0);
        else if (source->item_bytes == 4) ROUTE(4, 0);
        else ROUTE(8, 0);
        return;
    }
#undef ROUTE
    for (int32_t tree = 0; tree < n_trees; tree++)
        for (int64_t row = begin; row < end; row++) {
            const ww_step *step = steps + roots[tree];
            while (step != steps + step->right) {
                int64_t at = ww_start(source, row) + ww_place(source, step->feature);
                double value = ww_value(source->data, source->item_bytes, at);
                int left = source->categorical[step->feature] ? ww_in_subset(step->threshold, value)
                                                              : value <= step->threshold;
                step = left ? step + 1 : steps + step->right;
            }
            leaves[row * n_trees + tree] = ww_leaf_of(step);
        }
}

/* Leaf l holds entries starts[l] to starts[l + 1]. One with n_outputs entries is dense. */
typedef struct {
    const int64_t *starts;
    const int32_t *keys;
    const double *shares;
    int32_t n_outputs;
} ww_leaves;

/* Adds `count` leaves to one row of scores, in order. `ahead` more leaf numbers may be read. */
WW_INLINE void ww_add_leaves_inline(const ww_leaves *table, const int32_t *leaves, int64_t count,
                                    int64_t ahead, double *restrict scores) {
    for (int64_t i = 0; i < count; i++) {
        if (i + 8 < count + ahead) {
            int64_t soon = table->starts[leaves[i + 4]];
            __builtin_prefetch(table->starts + leaves[i + 8]);
            __builtin_prefetch(table->keys + soon), __builtin_prefetch(table->shares + soon);
            __builtin_prefetch(table->shares + soon + 8);
        }
        int64_t start = table->starts[leaves[i]], size = table->starts[leaves[i] + 1] - start;
        const double *restrict shares = table->shares + start;
        if (size == table->n_outputs)
            for (int64_t c = 0; c < size; c++) scores[c] += shares[c];
        else
            for (int64_t e = 0; e < size; e++) scores[table->keys[start + e]] += shares[e];
    }
}

#define WW_ADD_LEAVES(name)                                                                    \
    static void name(const ww_leaves *table, const int32_t *leaves, int64_t count, int64_t ahead, \
                     double *scores) {                                                         \
        ww_add_leaves_inline(table, leaves, count, ahead, scores);                             \
    }
WW_ADD_LEAVES(ww_add_leaves_portable)
#if defined(WW_X86)
WW_TARGET_AVX2 WW_ADD_LEAVES(ww_add_leaves_avx2)
WW_TARGET_AVX512 WW_ADD_LEAVES(ww_add_leaves_avx512)
#endif

static inline void ww_add_leaves(const ww_leaves *table, const int32_t *leaves, int64_t count,
                                 int64_t ahead, double *scores, int simd) {
#if defined(WW_X86)
    if (simd == WW_AVX512) return ww_add_leaves_avx512(table, leaves, count, ahead, scores);
    if (simd == WW_AVX2) return ww_add_leaves_avx2(table, leaves, count, ahead, scores);
#endif
    ww_add_leaves_portable(table, leaves, count, ahead, scores);
}

/* The first class with the top mean score. With few leaves for the classes, its time depends on
 * their entries alone. `scores` is all zeros before and after; `touched` has room for n_outputs. */
static inline int32_t ww_top_class(const ww_leaves *table, const int32_t *leaves, int64_t count,
                                   int64_t ahead, double *scores, int32_t *touched, int simd) {
    int64_t n = 0;
    for (int64_t i = 0; i < count; i++) n += table->starts[leaves[i] + 1] - table->starts[leaves[i]];
    double top = 0;
    if (n < table->n_outputs) {
        n = 0;
        for (int64_t i = 0; i < count; i++) {
            if (i + 16 < count + ahead) {
                int64_t soon = table->starts[leaves[i + 8]];
                __builtin_prefetch(table->starts + leaves[i + 16]);
                __builtin_prefetch(table->keys + soon), __builtin_prefetch(table->shares + soon);
            }
            for (int64_t e = table->starts[leaves[i]]; e < table->starts[leaves[i] + 1]; e++) {
                double sum = scores[touched[n++] = table->keys[e]] += table->shares[e];
                top = sum > top ? sum : top;
            }
        }
    } else {
        ww_add_leaves(table, leaves, count, ahead, scores, simd);
        for (n = 0; n < table->n_outputs; n++) touched[n] = n, top = scores[n] > top ? scores[n] : top;
    }
    int32_t best = INT32_MAX;
    for (int64_t i = 0; i < n; i++) {
        int32_t key = touched[i];
        /* Means are rounded, and so tied, just as the scores are. */
        int32_t candidate = key | (-(scores[key] / count != top / count) & INT32_MAX);
        best = candidate < best ? candidate : best;
        scores[key] = 0;
    }
    return best;
}

#endif
