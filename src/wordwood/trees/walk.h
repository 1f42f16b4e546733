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

#define WW_ABREAST 16 /* walks in flight, to overlap their cache misses */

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

WW_INLINE void ww_route_typed(const ww_source *source, const ww_step *steps, const int32_t *roots,
                              int32_t n_trees, int64_t begin, int64_t end, int32_t *leaves,
                              const int item_bytes, const int placed) {
    const int32_t *places = source->places;
    for (int32_t tree = 0; tree < n_trees; tree++)
        for (int64_t first = begin; first < end; first += WW_ABREAST) {
            const char *row[WW_ABREAST];
            int32_t at[WW_ABREAST];
            for (int w = 0; w < WW_ABREAST; w++) {
                row[w] = (const char *)source->data + item_bytes * ww_start(source, first + w < end ? first + w : first);
                at[w] = roots[tree];
            }
            for (int32_t moved = 1; moved;) {
                moved = 0;
#pragma GCC unroll 16
                for (int w = 0; w < WW_ABREAST; w++) {
                    const ww_step *step = steps + at[w];
                    double value = ww_value(row[w], item_bytes, placed ? places[step->feature] : step->feature);
                    int32_t goes_left = -(value <= step->threshold);
                    int32_t next = step->right + ((at[w] + 1 - step->right) & goes_left);
                    moved |= next ^ at[w], at[w] = next;
                }
            }
            for (int w = 0; w < WW_ABREAST && first + w < end; w++)
                leaves[(first + w) * n_trees + tree] = ww_leaf_of(steps + at[w]);
        }
}

/* Sets leaves[row][tree] for the rows from `begin` to `end`. */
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

#endif
