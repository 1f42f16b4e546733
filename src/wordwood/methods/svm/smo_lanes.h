/* The search of smo.h, for one vector width. */
#include "native/lanes.h"

#define doubles NAME(ww_smo_doubles)
#define longs NAME(ww_smo_longs)
#define DOUBLES(address) (*(const doubles *)(address))
#define PICK(mask, a, b) ((__typeof__(a))(((mask) & (longs)(a)) | (~(mask) & (longs)(b))))
typedef double doubles __attribute__((vector_size(4 * LANES), aligned(1), may_alias));
typedef int64_t longs __attribute__((vector_size(4 * LANES), aligned(1), may_alias));

/* The place of the highest of the lanes' values, and the last of equals; -1 if no lane has one. */
TARGET WW_INLINE int32_t NAME(ww_smo_best)(doubles values, longs places) {
    double best = values[0];
    int64_t place = -1;
    UNROLLED for (int lane = 1; lane < LANES / 2; lane++) best = values[lane] > best ? values[lane] : best;
    UNROLLED for (int lane = 0; lane < LANES / 2; lane++) {
        int64_t own = places[lane] | -(int64_t)(values[lane] != best);
        place = own > place ? own : place;
    }
    return (int32_t)place;
}

/* Row i has the highest error, and j gains most with it. Returns 0 once none is worth a step. */
TARGET WW_INLINE int NAME(ww_smo_pair)(ww_smo *s, int32_t *i, int32_t *j) {
    const double *alpha = s->of[WW_ALPHA], *error = s->of[WW_ERROR], *diagonal = s->of[WW_DIAGONAL];
    const doubles none = -INFINITY - (doubles){0}, flat = WW_SMO_FLAT - (doubles){0};
    longs lanes = {0};
    UNROLLED for (int lane = 0; lane < LANES / 2; lane++) lanes[lane] = lane;

    doubles best = none;
    longs places = -1 - (longs){0}, at = lanes;
    for (int32_t k = 0; k < s->active; k += LANES / 2, at += LANES / 2) {
        longs rises = (at < s->active) & (DOUBLES(alpha + k) < DOUBLES(s->of[WW_HIGH] + k));
        doubles own = PICK(rises, DOUBLES(error + k), none);
        longs better = own >= best;
        best = PICK(better, own, best), places = PICK(better, at | ~rises, places);
    }
    if ((*i = NAME(ww_smo_best)(best, places)) < 0) return 0;

    ww_smo_read(s, *i, s->first);
    longs wide = {0};
    best = none, places = -1 - (longs){0}, at = lanes;
    for (int32_t k = 0; k < s->active; k += LANES / 2, at += LANES / 2) {
        doubles gap = error[*i] - DOUBLES(error + k);
        doubles curvature = diagonal[*i] + DOUBLES(diagonal + k) - 2 * DOUBLES(s->first + k);
        longs falls = (at < s->active) & (DOUBLES(alpha + k) > DOUBLES(s->of[WW_LOW] + k)) & (gap > 0);
        doubles gain = PICK(falls, gap * gap / PICK(curvature > 0, curvature, flat), none);
        longs better = gain >= best;
        best = PICK(better, gain, best), places = PICK(better, at | ~falls, places);
        wide |= falls & (gap >= WW_SMO_TOLERANCE);
    }
    int64_t any = 0;
    UNROLLED for (int lane = 0; lane < LANES / 2; lane++) any |= wide[lane];
    return any && (*j = NAME(ww_smo_best)(best, places)) >= 0;
}

TARGET static void NAME(ww_smo_descend)(ww_smo *s) {
    int32_t period = s->n < 1000 ? s->n : 1000, i, j;
    int widened = 0;
    for (int32_t due = period + 1;; ww_smo_step(s, i, j)) {
        if (!--due) due = period, ww_smo_shrink(s, &widened);
        if (NAME(ww_smo_pair)(s, &i, &j)) continue;
        ww_smo_widen(s), due = 1;
        if (!NAME(ww_smo_pair)(s, &i, &j)) return;
    }
}

#undef PICK
#undef DOUBLES
#undef longs
#undef doubles
#undef LANES
