/* Gives each box to the first earlier box that it overlaps and that kept itself.
 *
 * Boxes that keep themselves are entered in the cells of a grid, so a box meets only its
 * neighbours and the work grows with the number of boxes, not with its square. */
#ifndef WW_OVERLAPS_H
#define WW_OVERLAPS_H

#include <math.h>
#include <stdlib.h>

#include "native/simd.h"

typedef struct {
    int32_t box, next; /* `next` is 0 at the end of a cell's list */
} ww_cell_entry;

WW_INLINE double ww_lesser(double a, double b) { return a < b ? a : b; }
WW_INLINE double ww_greater(double a, double b) { return a > b ? a : b; }

WW_INLINE int ww_overlap(const double *a, const double *b, double share, int of_smaller) {
    const double width = ww_lesser(a[2], b[2]) - ww_greater(a[0], b[0]);
    const double height = ww_lesser(a[3], b[3]) - ww_greater(a[1], b[1]);
    if (width <= 0 || height <= 0) return 0;
    const double one = (a[2] - a[0]) * (a[3] - a[1]), other = (b[2] - b[0]) * (b[3] - b[1]);
    const double common = width * height;
    return common >= share * (of_smaller ? ww_lesser(one, other) : one + other - common);
}

/* `boxes` is n × (x1, y1, x2, y2), finite and not empty. Two overlap if their intersection is at
 * least `share` of their union, or of the smaller. Returns 0 if memory ran out. */
static int ww_find_owners(const double *boxes, int n, double share, int of_smaller, int32_t *owners) {
    double left = INFINITY, top = INFINITY, right = -INFINITY, bottom = -INFINITY, side = INFINITY;
    for (const double *box = boxes; box < boxes + 4 * (size_t)n; box += 4) {
        left = ww_lesser(left, box[0]), top = ww_lesser(top, box[1]);
        right = ww_greater(right, box[2]), bottom = ww_greater(bottom, box[3]);
        side = ww_lesser(side, ww_greater(box[2] - box[0], box[3] - box[1]));
    }
    side = ww_greater(2 * side, sqrt((right - left) * (bottom - top) / n));
    const size_t across = (size_t)((right - left) / side) + 1;
    int32_t *heads = calloc(across * ((size_t)((bottom - top) / side) + 1), sizeof *heads);
    size_t used = 1, room = 0;
    ww_cell_entry *entries = NULL;
    int fits = heads != NULL;
    for (int index = 0; fits && index < n; index++) {
        const double *box = boxes + 4 * (size_t)index;
        const size_t x1 = (box[0] - left) / side, x2 = (box[2] - left) / side;
        const size_t y1 = (box[1] - top) / side, y2 = (box[3] - top) / side;
        int owner = index;
        for (size_t y = y1; y <= y2; y++)
            for (size_t x = x1; x <= x2; x++)
                for (int32_t e = heads[y * across + x]; e; e = entries[e].next)
                    if (entries[e].box < owner &&
                        ww_overlap(box, boxes + 4 * (size_t)entries[e].box, share, of_smaller))
                        owner = entries[e].box;
        if ((owners[index] = owner) != index) continue;
        const size_t needed = used + (x2 - x1 + 1) * (y2 - y1 + 1);
        if (needed > room) {
            ww_cell_entry *grown = realloc(entries, (room = 2 * needed) * sizeof *entries);
            if (!(fits = grown != NULL)) break;
            entries = grown;
        }
        for (size_t y = y1; y <= y2; y++)
            for (size_t x = x1; x <= x2; x++) {
                entries[used] = (ww_cell_entry){index, heads[y * across + x]};
                heads[y * across + x] = used++;
            }
    }
    free(heads), free(entries);
    return fits;
}

#endif
