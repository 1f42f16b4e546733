/* Dense SIFT with a flat window, as VLFeat's vl_dsift computes it in its fast mode.
 *
 * The image streams through row by row, so the working set is a few rows. Each row is first dealt
 * out by phase (column modulo step): pixels one step apart then lie side by side, and every later
 * stage has one descriptor in each vector lane, with no shuffles and no sums across lanes. */
#ifndef WW_SIFT_H
#define WW_SIFT_H

#include <float.h>
#include <stdlib.h>

#include "native/simd.h"

typedef struct {
    const float *image; /* height x width, at least 3 bin + 1 each way */
    int width, height, step, bin;
    const float *window; /* the weight of each of the four bins along an axis */
    float min_mass;      /* descriptors whose values add up to less are left out */
    int root;            /* RootSIFT */
    uint8_t *descriptors; /* out: 128 a descriptor */
    int32_t *places;      /* out: its index in the grid, row by row */
} ww_sift_job;

/* A dealt row holds columns -bin .. width + bin - 1, in `step` runs of `pitch` values. */
typedef struct {
    int columns, rows; /* of the grid of descriptors */
    int used, pitch;   /* values that are computed in a run, and the distance between runs */
    int spacing, kept; /* pooled rows lie `spacing` apart, and the last `kept` are kept */
    size_t length;     /* of a dealt row */
    int32_t *slot;     /* slot[x]: where column x lies in a dealt row */
    float *pixels;     /* the last 3 rows */
    float *angles, *magnitudes; /* the last 2 bin rows; angles in eighths of a turn */
    float *planes;              /* 8 orientations, pooled down the columns */
    float *cells;               /* kept x 4 bins x 8 orientations x pitch, pooled both ways */
    void *memory;
} ww_sift_rows;

static inline int ww_sift_allocate(const ww_sift_job *job, ww_sift_rows *r) {
    int step = job->step, bin = job->bin, padded = job->width + 2 * bin;
    r->columns = (job->width - 1 - 3 * bin) / step + 1;
    r->rows = (job->height - 1 - 3 * bin) / step + 1;
    r->used = (padded + step - 1) / step;
    r->pitch = (r->used + 15) / 16 * 16 + 16;
    for (r->spacing = step; step % r->spacing || bin % r->spacing;) r->spacing--;
    r->kept = 3 * bin / r->spacing + 1;
    r->length = (size_t)step * r->pitch;
    size_t values = (3 + 4 * (size_t)bin + 8) * r->length + (size_t)r->kept * 32 * r->pitch;
    if (!(r->memory = calloc(values + padded + 48, 4))) return 0;
    r->pixels = (float *)(((uintptr_t)r->memory + 127) & ~(uintptr_t)63);
    r->angles = r->pixels + 3 * r->length;
    r->magnitudes = r->angles + 2 * bin * r->length;
    r->planes = r->magnitudes + 2 * bin * r->length;
    r->cells = r->planes + 8 * r->length;
    r->slot = (int32_t *)(r->pixels + values) + bin;
    for (int u = 0; u < padded; u++) r->slot[u - bin] = u % step * r->pitch + u / step;
    return 1;
}

#define LANES 4
#include "features/sift/sift_lanes.h"
#ifdef WW_X86
#define LANES 8
#include "features/sift/sift_lanes.h"
#define LANES 16
#include "features/sift/sift_lanes.h"
#endif

/* The number of descriptors written, or -1 if memory ran out. */
static inline int64_t ww_sift(const ww_sift_job *job, int simd) {
    ww_sift_rows rows;
    if (!ww_sift_allocate(job, &rows)) return -1;
    int64_t count = WW_DISPATCH(simd, ww_sift_scan)(job, &rows);
    free(rows.memory);
    return count;
}

#endif
