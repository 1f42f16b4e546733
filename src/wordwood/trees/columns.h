/* A second copy of a wide byte matrix, column by column, for nodes that are too large for the cache.
 *
 * A node wants a few features of each of its rows. Row by row that fetches most of every row from
 * memory, where a column's cache line serves all of the node's rows among 64. The copy has the rows
 * in class order, so those stay many as the nodes grow pure. */
#ifndef WW_COLUMNS_H
#define WW_COLUMNS_H

#include "trees/source.h"

#define WW_LARGE_NODE 1000000 /* bytes of rows */
#define WW_LINES_AHEAD 8      /* of each column, that are prefetched */

typedef struct {
    const uint8_t *data; /* NULL if there is no such copy */
    int64_t length;
    const int32_t *ranks; /* by row: its place in a column */
} ww_columns;

/* Whether `count` features of these rows are cheaper to read from the columns. Sets their `ranks`. */
WW_INLINE int ww_by_column(const ww_columns *columns, int64_t width, const int32_t *rows, int32_t n,
                           int count, int32_t *restrict ranks) {
    if (!columns->data || n * width < WW_LARGE_NODE) return 0;
    int64_t lines = 1, a_row = width / 64 + 1 < count ? width / 64 + 1 : count;
    for (int32_t i = 0; i < n; i++) ranks[i] = columns->ranks[rows[i]];
    for (int32_t i = 1; i < n; i++) lines += ranks[i] >> 6 != ranks[i - 1] >> 6;
    return 9 * lines * count < 4 * n * a_row; /* rows, once read, stay in the cache for the children */
}

#endif
