/* One binary SVM on a kernel matrix, by sequential minimal optimisation with the second-order
 * choice of pairs and the shrinking of Fan, Chen and Lin (2005). It has libsvm's tolerance, ties
 * and order of sums, so it reaches libsvm's solution, but reads the matrix in place.
 *
 * A row's `alpha` has its side's sign, and lies between `low` and `high`, one of which is 0. Its
 * `error` is side − Σ alpha·K. A step moves alpha from a row of low error to one of high error. */
#ifndef WW_SMO_H
#define WW_SMO_H

#include <math.h>
#include <stdlib.h>

#include "native/simd.h"

#define WW_SMO_TOLERANCE 1e-3
#define WW_SMO_FLAT 1e-12 /* stands in for a curvature that is not positive */
#define WW_SMO_PADDING 8  /* a vector may reach this far past the last row */

/* `capped` is Σ alpha·K over the rows whose alpha is at its cost. */
enum { WW_ALPHA, WW_LOW, WW_HIGH, WW_ERROR, WW_CAPPED, WW_DIAGONAL, WW_ROW_COLUMNS };

typedef struct {
    const float *gram;
    int64_t stride;
    int32_t n, active; /* rows past `active` seem settled, and are left alone until the end */
    int32_t *rows, *places; /* of each: in the matrix, and in the order that they were given */
    double *of[WW_ROW_COLUMNS], *first, *second; /* the last two are the pair's kernel values */
} ww_smo;

WW_INLINE int ww_smo_rises(const ww_smo *s, int32_t k) { return s->of[WW_ALPHA][k] < s->of[WW_HIGH][k]; }
WW_INLINE int ww_smo_falls(const ww_smo *s, int32_t k) { return s->of[WW_ALPHA][k] > s->of[WW_LOW][k]; }
WW_INLINE double ww_smo_cost(const ww_smo *s, int32_t k) { return s->of[WW_LOW][k] + s->of[WW_HIGH][k]; }

WW_INLINE void ww_smo_read(const ww_smo *s, int32_t row, double *restrict out) {
    const float *values = s->gram + s->rows[row] * s->stride;
    for (int32_t k = 0; k < s->active; k++) out[k] = values[s->rows[k]];
}

/* Adds `times` a row's kernel values to the sums from `begin` on. */
static void ww_smo_add(const ww_smo *s, int32_t row, double times, int32_t begin, double *restrict sums) {
    const float *values = s->gram + s->rows[row] * s->stride;
    for (int32_t k = begin; k < s->n; k++) sums[k] += times * values[s->rows[k]];
}

/* Makes all rows active again, with their errors up to date. */
static void ww_smo_widen(ww_smo *s) {
    for (int32_t k = s->active; k < s->n; k++)
        s->of[WW_ERROR][k] = copysign(1, ww_smo_cost(s, k)) - s->of[WW_CAPPED][k];
    for (int32_t k = 0; k < s->active; k++)
        if (ww_smo_rises(s, k) && ww_smo_falls(s, k))
            ww_smo_add(s, k, -s->of[WW_ALPHA][k], s->active, s->of[WW_ERROR]);
    s->active = s->n;
}

/* The highest error among rows whose alpha can rise, and the lowest among those where it can fall. */
static void ww_smo_extremes(const ww_smo *s, double *highest, double *lowest) {
    *highest = -INFINITY, *lowest = INFINITY;
    for (int32_t k = 0; k < s->active; k++) {
        double error = s->of[WW_ERROR][k];
        if (ww_smo_rises(s, k) && error > *highest) *highest = error;
        if (ww_smo_falls(s, k) && error < *lowest) *lowest = error;
    }
}

WW_INLINE int ww_smo_settled(const ww_smo *s, int32_t k, double highest, double lowest) {
    double error = s->of[WW_ERROR][k];
    return !ww_smo_rises(s, k) ? error > highest : !ww_smo_falls(s, k) && error < lowest;
}

#define WW_SMO_SWAP(array, i, j) \
    do { __typeof__(*(array)) kept = (array)[i]; (array)[i] = (array)[j], (array)[j] = kept; } while (0)

/* Sets the settled rows aside. Once, near the end, it first takes all of them back. */
static void ww_smo_shrink(ww_smo *s, int *widened) {
    double highest, lowest;
    ww_smo_extremes(s, &highest, &lowest);
    if (!*widened && highest - lowest <= 10 * WW_SMO_TOLERANCE) *widened = 1, ww_smo_widen(s);
    for (int32_t k = 0; k < s->active; k++) {
        if (!ww_smo_settled(s, k, highest, lowest)) continue;
        do s->active--;
        while (s->active > k && ww_smo_settled(s, s->active, highest, lowest));
        for (int column = 0; column < WW_ROW_COLUMNS; column++) WW_SMO_SWAP(s->of[column], k, s->active);
        WW_SMO_SWAP(s->rows, k, s->active);
        WW_SMO_SWAP(s->places, k, s->active);
    }
}

/* Raises alpha[i] and lowers alpha[j], as far as helps and their bounds allow. */
WW_INLINE void ww_smo_step(ww_smo *s, int32_t i, int32_t j) {
    double *alpha = s->of[WW_ALPHA], *restrict error = s->of[WW_ERROR];
    double curvature = s->of[WW_DIAGONAL][i] + s->of[WW_DIAGONAL][j] - 2 * s->first[j];
    double step = (error[i] - error[j]) / (curvature > 0 ? curvature : WW_SMO_FLAT);
    double before[2] = {alpha[i], alpha[j]}, sum = alpha[i] + alpha[j];
    double high = s->of[WW_HIGH][i], low = s->of[WW_LOW][j];
    alpha[i] += step, alpha[j] -= step;
    if (sum > high + low) {
        if (alpha[i] > high) alpha[i] = high, alpha[j] = sum - high;
    } else if (alpha[j] < low) alpha[j] = low, alpha[i] = sum - low;

    double rise = alpha[i] - before[0], fall = alpha[j] - before[1];
    ww_smo_read(s, j, s->second);
    for (int32_t k = 0; k < s->active; k++) error[k] -= s->first[k] * rise + s->second[k] * fall;
    for (int side = 0; side < 2; side++) {
        int32_t k = side ? j : i;
        double cost = ww_smo_cost(s, k);
        int change = (fabs(alpha[k]) >= fabs(cost)) - (fabs(before[side]) >= fabs(cost));
        if (change) ww_smo_add(s, k, change * cost, 0, s->of[WW_CAPPED]);
    }
}

/* The mean error of the rows between their bounds or, with none, the middle of what is allowed. */
static double ww_smo_bias(const ww_smo *s) {
    double sum = 0, highest, lowest;
    int32_t count = 0;
    for (int32_t k = 0; k < s->n; k++)
        if (ww_smo_rises(s, k) && ww_smo_falls(s, k)) sum += s->of[WW_ERROR][k], count++;
    ww_smo_extremes(s, &highest, &lowest);
    return count ? sum / count : (highest + lowest) / 2;
}

#define LANES 4
#include "methods/svm/smo_lanes.h"
#ifdef WW_X86
#define LANES 8
#include "methods/svm/smo_lanes.h"
#define LANES 16
#include "methods/svm/smo_lanes.h"
#endif

/* Solves for n `rows` of a matrix. Their `costs` have their sides' signs. Returns 1 without memory. */
static inline int ww_smo_solve(const float *gram, int64_t stride, const double *diagonal,
                               const int64_t *rows, const double *costs, int32_t n, double *alphas,
                               double *bias, int simd) {
    size_t room = (size_t)n + WW_SMO_PADDING;
    double *values = calloc((WW_ROW_COLUMNS + 2) * room, sizeof *values);
    int32_t *numbers = malloc(2 * room * sizeof *numbers);
    if (!values || !numbers) return free(values), free(numbers), 1;
    ww_smo s = {gram, stride, n, n, numbers, numbers + room, .first = values, .second = values + room};
    for (int column = 0; column < WW_ROW_COLUMNS; column++) s.of[column] = values + (2 + column) * room;
    for (int32_t k = 0; k < n; k++) {
        s.rows[k] = (int32_t)rows[k], s.places[k] = k;
        s.of[costs[k] < 0 ? WW_LOW : WW_HIGH][k] = costs[k];
        s.of[WW_ERROR][k] = copysign(1, costs[k]), s.of[WW_DIAGONAL][k] = diagonal[rows[k]];
    }
    WW_DISPATCH(simd, ww_smo_descend)(&s);
    for (int32_t k = 0; k < n; k++) alphas[s.places[k]] = s.of[WW_ALPHA][k];
    *bias = ww_smo_bias(&s);
    return free(values), free(numbers), 0;
}

#endif
