/* Hyperplane tests in a forest's shared space of few dimensions.
 *
 * Points are int16 and a hyperplane's normal is int8, kept as the test's `extra`. So a test is one
 * exact integer dot product, which is the same on every path and in training as in prediction. */
#ifndef WW_OBLIQUE_H
#define WW_OBLIQUE_H

#include "trees/grow.h"

#define WW_OBLIQUE_STEP 32  /* a point's width is a multiple of this */
#define WW_OBLIQUE_MOST 512 /* and at most this, which keeps a dot product within int32 */
#define WW_OBLIQUE_MEAN 32  /* rows that a class's mean in a node is taken from, at most */
#define WW_OBLIQUE_ROUNDS 6 /* of 2-means on the classes, at most */

typedef struct {
    ww_splitter base;
    const int16_t *points;
    int32_t width, n_classes, n_candidates, min_rows;
} ww_oblique_splitter;

typedef struct {
    int16_t *means;  /* by run */
    uint8_t *sides;  /* by run */
    uint8_t *trial;  /* by row */
    int32_t *values; /* by row or by run */
} ww_oblique_room;

static void ww_oblique_close(void *workspace) {
    ww_oblique_room *room = workspace;
    free(room->means), free(room->sides), free(room->trial), free(room->values), free(room);
}

static void *ww_oblique_open(const ww_splitter *splitter, int32_t n_rows) {
    const ww_oblique_splitter *self = (const ww_oblique_splitter *)splitter;
    ww_oblique_room *room = malloc(sizeof *room);
    if (!room) return NULL;
    room->means = malloc((size_t)self->n_classes * self->width * sizeof *room->means);
    room->sides = malloc(self->n_classes), room->trial = malloc(n_rows);
    room->values = malloc((size_t)n_rows * sizeof *room->values);
    if (room->means && room->sides && room->trial && room->values) return room;
    ww_oblique_close(room);
    return NULL;
}

typedef struct {
    const int32_t *children; /* by test: left, right. A leaf's number is stored as ~number. */
    const int32_t *thresholds;
    const int8_t *normals;
    const int32_t *roots;
    int32_t n_trees, width;
} ww_oblique_trees;

/* Streams a tree into the cache, if n rows would visit most of it. */
WW_INLINE void ww_oblique_fetch(const ww_oblique_trees *trees, int32_t tree, int64_t n) {
    int64_t first = trees->roots[tree], last = first;
    if (first < 0 || n < 64) return;
    for (int32_t at = first; at >= 0; at = trees->children[2 * last + (trees->children[2 * last + 1] >= 0)])
        last = at; /* tests are in depth-first order */
    if (last - first > 4 * n) return;
    for (int64_t at = first; at <= last; at += 8)
        __builtin_prefetch(trees->children + 2 * at), __builtin_prefetch(trees->thresholds + at);
    for (int64_t at = first * trees->width; at <= last * trees->width; at += 64)
        __builtin_prefetch(trees->normals + at);
}

#define LANES 4
#include "methods/forest/oblique/oblique_lanes.h"
#ifdef WW_X86
#define LANES 8
#include "methods/forest/oblique/oblique_lanes.h"
#define LANES 16
#include "methods/forest/oblique/oblique_lanes.h"
#endif

static inline void ww_oblique_prepare(ww_oblique_splitter *self, int simd) {
    self->base = (ww_splitter){.open = ww_oblique_open, .split = WW_DISPATCH(simd, ww_oblique_split),
                               .close = ww_oblique_close, .extra_bytes = self->width};
}

/* Sets leaves[row][tree] for n points. */
static inline void ww_oblique_route(const ww_oblique_trees *trees, const int16_t *points, int64_t n,
                                    int32_t *leaves, int simd) {
    WW_DISPATCH(simd, ww_oblique_route)(trees, points, n, leaves);
}

/* Adds rows (n x length) times axes (length x width) to out. Each sum runs in the features' order,
 * so unlike with BLAS a row's result does not depend on the rows beside it. */
static inline void ww_oblique_project(const float *rows, int64_t n, int64_t length,
                                      const float *centre, const float *scale, const int8_t *axes,
                                      int width, float *out, int simd) {
    WW_DISPATCH(simd, ww_oblique_project)(rows, n, length, centre, scale, axes, width, out);
}

#endif
