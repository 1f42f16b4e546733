/* Sends rows down trees, and adds up the leaves that they reach. */
#ifndef WW_WALK_H
#define WW_WALK_H

#include <math.h>
#include <string.h>

#include "trees/draws.h"
#include "trees/source.h"

/* A node. A row moves `ahead` nodes on if its value is at or under the threshold, or else one more.
 * In a leaf, `ahead` is −1 and the threshold is a NaN, so a row stays there without any branch. The
 * low bits of that NaN hold the leaf's number plus one. */
typedef struct {
    double threshold;
    int32_t feature, ahead;
} ww_step;

/* A node in half the space, for rows of bytes or of floats. */
typedef struct {
    float threshold;
    int32_t link; /* ahead << feature_bits | feature */
} ww_short_step;

/* The nodes of some trees. */
typedef struct {
    const ww_step *steps;
    const ww_short_step *short_steps; /* used in place of `steps`, unless it is NULL */
    const int32_t *roots; /* each tree's first node, and then the number of all nodes */
    int32_t n_trees, depth, feature_bits;
} ww_paths;

/* A walk is one row on its way down one tree. */
#define WW_WALKS 60              /* walks under way at once; their rows stay in the nearest cache */
#define WW_ABREAST 10            /* walks that one unrolled loop advances together */
#define WW_STRIDE 7              /* steps between checks for walks that have reached a leaf */
#define WW_STREAMED 512          /* a tree is read in advance if it has at most this many bytes a walk */
#define WW_CACHED 8000000        /* trees with fewer bytes than this in all stay in the cache */
#define WW_SHORT_ROW 512         /* a row of at most this many bytes is prefetched whole for a walk */
#define WW_SHORT_LEAVES 0x7FFFFF /* the mask of a leaf's number in a short step */
#define WW_LEAVES_AHEAD 24       /* how far ahead leaves are prefetched while they are added up */

WW_INLINE ww_step ww_leaf_step(int32_t leaf) {
    ww_step step = {0, 0, -1};
    uint64_t bits = 0x7FF8000000000000ULL | (uint32_t)(leaf + 1);
    memcpy(&step.threshold, &bits, 8);
    return step;
}

/* Converts a node. Its threshold is rounded down, so that every float goes the same way as before. */
WW_INLINE ww_short_step ww_shortened(const ww_step *step, int feature_bits) {
    ww_short_step short_step = {(float)step->threshold, (uint32_t)step->ahead << feature_bits | step->feature};
    if (short_step.threshold > step->threshold) short_step.threshold = nextafterf(short_step.threshold, -INFINITY);
    if (step->ahead < 0) {
        uint64_t wide;
        memcpy(&wide, &step->threshold, 8);
        uint32_t bits = 0x7F800000u | (uint32_t)wide;
        memcpy(&short_step.threshold, &bits, 4);
    }
    return short_step;
}

/* Returns the node that a row moves to from `node`. `placed` says that the source has `places`. */
WW_INLINE size_t ww_next(const char *nodes, size_t node, const char *row, const int32_t *places, int bits,
                         uint32_t mask, const int item_bytes, const int placed, const int shortened) {
    const ww_step *step = (const ww_step *)nodes + node;
    const ww_short_step *short_step = (const ww_short_step *)nodes + node;
    const int64_t link = shortened ? short_step->link : step->feature;
    size_t at = shortened ? link & mask : (size_t)link;
    if (placed) at = (uint32_t)places[at];
    if (!shortened) return node + step->ahead + !(ww_value(row, item_bytes, at) <= step->threshold);
    const float value = item_bytes == 1 ? ((const uint8_t *)row)[at] : ((const float *)row)[at];
#if defined(WW_X86)
    /* Compilers take four instructions to add the comparison's outcome, and one is enough. */
    if (shortened == WW_AVX2) {
        __asm__("vucomiss %2, %1; adc %3, %0" : "+r"(node) : "x"(short_step->threshold), "xm"(value), "r"(link >> bits) : "cc");
        return node;
    }
#endif
    return node + (link >> bits) + !(value <= short_step->threshold);
}

/* Routes rows through all trees. Many walks advance together for a few steps, and then new walks
 * replace those that have reached a leaf. No step branches or waits for another walk, so their cache
 * misses overlap. If there are few rows, they go down several trees at once.
 *
 * `shortened` is 0 for full steps, 1 for short steps, or WW_AVX2 for short steps with AVX2. */
WW_INLINE void ww_route_typed(const ww_source *source, const ww_paths *paths, int64_t begin, int32_t n_rows,
                              int32_t *restrict leaves, const int item_bytes, const int placed, const int shortened) {
    const int32_t *places = source->places, n_trees = paths->n_trees, bits = paths->feature_bits;
    const int32_t together = n_rows < 512 ? 1024 / n_rows : 1, mask = (1u << bits) - 1;
    const char *nodes = shortened ? (const char *)paths->short_steps : (const char *)paths->steps;
    const int64_t row_bytes = item_bytes * source->span;
    const int64_t prefetched = !placed && row_bytes <= WW_SHORT_ROW ? row_bytes : 0;
    const int64_t size = shortened ? sizeof(ww_short_step) : sizeof(ww_step);
    struct {
        const char *row;
        uint32_t node, slot;
    } walks[WW_WALKS + WW_ABREAST];
    for (int32_t first = 0; first < n_trees; first += together) {
        const int32_t end = first + together < n_trees ? first + together : n_trees;
        const int64_t from = size * paths->roots[first], to = size * paths->roots[end];
        /* Trees that the walks will read much of are streamed in. These are real loads, since
         * processors drop prefetches that come in such numbers. */
        const int streamed = to - from <= WW_STREAMED * (int64_t)n_rows * (end - first);
        for (int64_t line = from; streamed && line < to; line += 64) (void)*(const volatile char *)(nodes + line);
        const int32_t most = streamed || size * paths->roots[n_trees] < WW_CACHED ? WW_STRIDE : 1;
        const int32_t stride = paths->depth < most ? paths->depth + 1 : most;
        for (int32_t n = 0, kept, tree = first, i = 0; n || tree < end; n = kept) {
            for (; n < WW_WALKS && tree < end; n++) {
                walks[n].row = (const char *)source->data + item_bytes * ww_start(source, begin + i);
                walks[n].node = paths->roots[tree], walks[n].slot = i * n_trees + tree;
                for (int64_t line = 0; line < prefetched; line += 64) __builtin_prefetch(walks[n].row + line);
                if (++i == n_rows) i = 0, tree++;
            }
            for (int k = 0; k < WW_ABREAST; k++) walks[n + k] = walks[n - 1];
            kept = 0;
#define EACH _Pragma("GCC unroll 10") for (int k = 0; k < WW_ABREAST; k++)
#define NEXT(k) ww_next(nodes, node[k], walks[w + k].row, places, bits, mask, item_bytes, placed, shortened)
            for (int32_t w = 0; w < n; w += WW_ABREAST) {
                size_t node[WW_ABREAST];
                EACH node[k] = walks[w + k].node;
                for (int32_t step = 1; step < stride; step++) EACH node[k] = NEXT(k);
                EACH {
                    const size_t next = NEXT(k);
                    uint32_t low; /* if the node is a leaf, the low bits of its little-endian NaN */
                    memcpy(&low, nodes + size * node[k], 4);
                    __builtin_prefetch(nodes + size * next);
                    leaves[walks[w + k].slot] = (shortened ? low & WW_SHORT_LEAVES : low) - 1;
                    walks[kept] = walks[w + k], walks[kept].node = next;
                    kept += (next != node[k]) & (w + k < n);
                }
            }
#undef NEXT
#undef EACH
        }
    }
}

/* Tells whether these rows are all finite. Reading them also streams them into the cache. */
WW_INLINE int ww_finite(const ww_source *source, int64_t begin, int32_t n_rows, int32_t n_trees) {
    if (source->places) return 1;
    const char *first = (const char *)source->data + source->item_bytes * begin * source->span;
    const int64_t count = n_rows * source->span;
    uint32_t not_finite = 0;
    if (source->item_bytes == 4) {
        for (int64_t i = 0; i < count; i++) not_finite |= (((const uint32_t *)first)[i] & 0x7F800000u) + 0x800000u;
    } else if (source->item_bytes == 8) {
        uint64_t wide = 0;
        for (int64_t i = 0; i < count; i++) wide |= (((const uint64_t *)first)[i] & 0x7FFULL << 52) + (1ULL << 52);
        not_finite = wide >> 32;
    } else if (source->span <= 1024 * (int64_t)n_trees) {
        for (int64_t i = 0; i < count; i += 64) (void)*(const volatile char *)(first + i);
    }
    return !(not_finite >> 31);
}

/* Routes rows that have categorical features, one walk at a time. */
static inline void ww_route_subsets(const ww_source *source, const ww_paths *paths, int64_t begin,
                                    int32_t n_rows, int32_t *leaves) {
    for (int32_t tree = 0; tree < paths->n_trees; tree++)
        for (int32_t i = 0; i < n_rows; i++) {
            const ww_step *step = paths->steps + paths->roots[tree];
            while (step->ahead > 0) {
                int64_t at = ww_start(source, begin + i) + ww_place(source, step->feature);
                double value = ww_value(source->data, source->item_bytes, at);
                step += step->ahead + (source->categorical[step->feature] ? !ww_in_subset(step->threshold, value)
                                                                          : value > step->threshold);
            }
            memcpy(leaves + i * paths->n_trees + tree, &step->threshold, 4);
            leaves[i * paths->n_trees + tree]--;
        }
}

/* Defines a function that sets leaves[i][tree] for `n_rows` rows from `begin`, and that returns 0 if
 * a value is not finite. */
#define WW_ROUTE(name, shortened)                                                                                   \
    static int name(const ww_source *source, const ww_paths *paths, int64_t begin, int32_t n_rows, int32_t *leaves) { \
        const int size = source->item_bytes;                                                                \
        if (!ww_finite(source, begin, n_rows, paths->n_trees)) return 0;                                    \
        if (source->categorical) ww_route_subsets(source, paths, begin, n_rows, leaves);                    \
        else if (size == 8) ww_route_typed(source, paths, begin, n_rows, leaves, 8, 0, 0);                  \
        else if (!paths->short_steps) ww_route_typed(source, paths, begin, n_rows, leaves, size, !!source->places, 0); \
        else if (size == 4) ww_route_typed(source, paths, begin, n_rows, leaves, 4, 0, shortened);          \
        else if (source->places) ww_route_typed(source, paths, begin, n_rows, leaves, 1, 1, shortened);     \
        else ww_route_typed(source, paths, begin, n_rows, leaves, 1, 0, shortened);                         \
        return 1;                                                                                           \
    }
WW_ROUTE(ww_route_portable, 1)
#if defined(WW_X86)
WW_TARGET_AVX2 WW_ROUTE(ww_route_avx2, WW_AVX2)
#endif

static inline int ww_route(const ww_source *source, const ww_paths *paths, int64_t begin, int32_t n_rows,
                           int32_t *leaves, int simd) {
#if defined(WW_X86)
    if (simd >= WW_AVX2) return ww_route_avx2(source, paths, begin, n_rows, leaves);
#endif
    return ww_route_portable(source, paths, begin, n_rows, leaves);
}

/* What the leaves add to the scores. Leaf l has the entries from starts[l] up to starts[l + 1]. A
 * leaf with n_outputs entries is dense: its keys are 0, 1, 2 and so on.
 *
 * Most leaves of deep trees have one entry, which allows two shortcuts. If `sole` is not NULL, it
 * has the key of each leaf whose only entry has a share of 1, and -1 for the other leaves. If
 * `starts` is NULL, every leaf has exactly one entry. */
typedef struct {
    const int64_t *starts;
    const int32_t *keys, *sole;
    const double *shares;
    int32_t n_outputs;
} ww_leaves;

/* Prefetches the entries of a leaf that comes soon, and the start of one that comes later. */
WW_INLINE void ww_prefetch_leaf(const ww_leaves *table, const int32_t *leaves, int64_t readable) {
    if (readable <= 2 * WW_LEAVES_AHEAD) return;
    const int64_t first = table->starts[leaves[WW_LEAVES_AHEAD]], last = table->starts[leaves[WW_LEAVES_AHEAD] + 1] - 1;
    __builtin_prefetch(table->starts + leaves[2 * WW_LEAVES_AHEAD]);
    __builtin_prefetch(table->keys + first), __builtin_prefetch(table->keys + last);
    __builtin_prefetch(table->shares + first), __builtin_prefetch(table->shares + last);
    __builtin_prefetch(table->shares + (first + last) / 2);
}

/* Adds `count` leaves to one row of scores, in order. `ahead` more leaf numbers may be read. */
WW_INLINE void ww_add_leaves_inline(const ww_leaves *table, const int32_t *leaves, int64_t count,
                                    int64_t ahead, double *restrict scores) {
    if (!table->starts) {
        if (table->n_outputs > 1) {
            for (int64_t i = 0; i < count; i++) scores[table->keys[leaves[i]]] += table->shares[leaves[i]];
            return;
        }
        double sum = *scores;
        for (int64_t i = 0; i < count; i++) sum += table->shares[leaves[i]];
        *scores = sum;
        return;
    }
    for (int64_t i = 0; i < count; i++) {
        if (table->sole) {
            if (i + WW_LEAVES_AHEAD < count + ahead) __builtin_prefetch(table->sole + leaves[i + WW_LEAVES_AHEAD]);
            int32_t key = table->sole[leaves[i]];
            if (key >= 0) {
                scores[key] += 1;
                continue;
            }
        } else {
            ww_prefetch_leaf(table, leaves + i, count + ahead - i);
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

/* Returns the first class with the highest mean score. If there are many classes and few leaves, the
 * time depends only on the number of the leaves' entries. `scores` is all zeros before and after.
 * `touched` is scratch space for n_outputs keys. */
static inline int32_t ww_top_class(const ww_leaves *table, const int32_t *leaves, int64_t count,
                                   int64_t ahead, double *scores, int32_t *touched, int simd) {
    int64_t n = 0;
    const int sparse = table->starts && table->n_outputs > 2 * count;
    for (int64_t i = 0; sparse && i < count; i++) n += table->starts[leaves[i] + 1] - table->starts[leaves[i]];
    double top = 0;
    if (sparse && n < table->n_outputs) {
        n = 0;
        for (int64_t i = 0; i < count; i++) {
            ww_prefetch_leaf(table, leaves + i, count + ahead - i);
            for (int64_t e = table->starts[leaves[i]]; e < table->starts[leaves[i] + 1]; e++) {
                double sum = scores[touched[n++] = table->keys[e]] += table->shares[e];
                top = sum > top ? sum : top;
            }
        }
    } else {
        ww_add_leaves(table, leaves, count, ahead, scores, simd);
        for (n = 0; n < table->n_outputs; n++) touched[n] = n, top = scores[n] > top ? scores[n] : top;
    }
    /* Two sums may round to the same mean. They then tie, as they do in the matrix of scores. */
    const double mean = top / count, near = top * (1 - 0x1p-50);
    int32_t best = INT32_MAX;
    for (int64_t i = 0; i < n; i++) {
        int32_t key = touched[i];
        if (scores[key] >= near && key < best && (scores[key] == top || scores[key] / count == mean)) best = key;
        scores[key] = 0;
    }
    return best;
}

#endif
