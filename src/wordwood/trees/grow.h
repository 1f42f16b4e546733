/* Grows one tree depth first. Methods differ only in their splitter, which proposes a node's test.
 *
 * A node's rows stay sorted by class, so a class is one run of rows, and no step costs time in
 * proportion to the number of classes. A numeric target is one run. */
#ifndef WW_GROW_H
#define WW_GROW_H

#include <stdlib.h>
#include <time.h>

#include "trees/draws.h"
#include "trees/entropy.h"

typedef struct {
    int32_t label, count;
    double weight;
} ww_run;

typedef struct {
    uint64_t key;
    const int32_t *rows;
    const ww_run *runs;
    int32_t n_rows, n_runs, depth;
    double weight;
    double impurity;       /* weight × entropy in bits, or the sum of squared deviations */
    double mean;           /* of a numeric target */
    const double *weights; /* by row; NULL where all are 1 */
    const double *targets; /* by row; NULL for classes */
    int32_t min_leaf;      /* a test must leave this many rows on each side */
} ww_node;

typedef struct {
    int32_t feature;
    double threshold; /* rows at or under it go left */
    void *extra;      /* room for the splitter's `extra_bytes`, kept with the tree */
} ww_test;

typedef struct ww_splitter {
    void *(*open)(const struct ww_splitter *, int32_t n_rows); /* a thread's workspace, or NULL */
    /* Returns 0 if there is no test; else sets `test`, and left[i] to 0 or 1 for each row. */
    int (*split)(const struct ww_splitter *, void *workspace, const ww_node *, ww_test *test,
                 uint8_t *left);
    void (*close)(void *workspace);
    int32_t extra_bytes;
    int needs_gain; /* whether a test that gains nothing makes a leaf */
} ww_splitter;

typedef struct {
    const int32_t *rows; /* sorted by class; a row may repeat */
    int32_t n_rows;
    const int32_t *labels; /* by row; NULL for a numeric target */
    const double *weights, *targets;
    int32_t max_depth, bootstrap, splits_pure;
    double min_gain;
    uint64_t seed;
    int32_t min_leaf;
} ww_task;

typedef struct {
    char *data;
    size_t size, capacity;
} ww_buffer;

typedef struct {
    double nodes, weight, impurity, gain, seconds;
} ww_level;

/* The arrays of `trees.py`. A numeric leaf holds (0, its weight) and (1, its weighted sum). */
enum { WW_SPLITS, WW_FEATURE, WW_THRESHOLD, WW_GAIN, WW_EXTRA, WW_LEAF_SIZE, WW_KEY, WW_WEIGHT,
       WW_LEVELS, WW_ARRAYS };

typedef struct {
    ww_buffer arrays[WW_ARRAYS];
} ww_tree;

/* Room for `bytes` more, or NULL. */
WW_INLINE void *ww_extend(ww_buffer *buffer, size_t bytes) {
    if (buffer->size + bytes >= buffer->capacity) {
        size_t capacity = 2 * (buffer->size + bytes) + 256;
        char *data = realloc(buffer->data, capacity);
        if (!data) return NULL;
        buffer->data = data, buffer->capacity = capacity;
    }
    buffer->size += bytes;
    return buffer->data + buffer->size - bytes;
}

static inline void ww_tree_free(ww_tree *tree) {
    for (int i = 0; i < WW_ARRAYS; i++) free(tree->arrays[i].data);
    memset(tree, 0, sizeof *tree);
}

#define WW_PUSH(buffer, type, value)                  \
    do {                                              \
        type *slot = ww_extend(buffer, sizeof(type)); \
        if (!slot) goto done;                         \
        *slot = (value);                              \
    } while (0)

#define WW_SMALL_COUNTS 256

static inline double ww_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + 1e-9 * now.tv_nsec;
}

/* Sets the node's weight, impurity and mean. A pure node's impurity is exactly 0. */
static inline void ww_measure(ww_node *node, const double *small) {
    double weight = 0, sum = 0;
    for (int32_t r = 0; r < node->n_runs; r++) {
        const ww_run *run = node->runs + r;
        weight += run->weight;
        if (node->n_runs == 1) break;
        sum += !node->weights && run->count < WW_SMALL_COUNTS ? small[run->count]
                                                              : ww_xlog2x(run->weight);
    }
    node->weight = weight;
    if (node->n_runs == 1) node->impurity = 0;
    else node->impurity = (!node->weights && weight < WW_SMALL_COUNTS ? small[(int)weight] : ww_xlog2x(weight)) - sum;
    if (!node->targets) return;
    double first = node->targets[node->rows[0]], squares = 0;
    sum = 0;
    for (int32_t i = 0; i < node->n_rows; i++)
        sum += (node->weights ? node->weights[node->rows[i]] : 1) * (node->targets[node->rows[i]] - first);
    node->mean = first + sum / weight;
    for (int32_t i = 0; i < node->n_rows; i++) {
        double deviation = node->targets[node->rows[i]] - node->mean;
        squares += (node->weights ? node->weights[node->rows[i]] : 1) * deviation * deviation;
    }
    node->impurity = squares;
}

/* Deals a node's rows and runs to its two children, whose `rows` and `runs` are scratch space. */
static inline void ww_deal(const ww_node *node, const uint8_t *left, ww_node *child) {
    int32_t *to_left = (int32_t *)child[0].rows, *to_right = (int32_t *)child[1].rows;
    ww_run *left_runs = (ww_run *)child[0].runs, *right_runs = (ww_run *)child[1].runs;
    int32_t n_left = 0, n_left_runs = 0, n_right_runs = 0;
    for (int32_t r = 0, i = 0; r < node->n_runs; r++) {
        int32_t label = node->runs[r].label, count = node->runs[r].count, before = n_left;
        for (int32_t end = i + count; i < end; i++) {
            to_left[n_left] = to_right[i - n_left] = node->rows[i];
            n_left += left[i];
        }
        int32_t went = n_left - before;
        double weight[2] = {count - went, went};
        if (node->weights) {
            weight[0] = weight[1] = 0;
            for (int32_t j = i - count; j < i; j++) {
                weight[0] += node->weights[node->rows[j]] * (1 - left[j]);
                weight[1] += node->weights[node->rows[j]] * left[j];
            }
        }
        left_runs[n_left_runs] = (ww_run){label, went, weight[1]};
        right_runs[n_right_runs] = (ww_run){label, count - went, weight[0]};
        n_left_runs += went > 0;
        n_right_runs += went < count;
    }
    child[0].n_rows = n_left, child[0].n_runs = n_left_runs;
    child[1].n_rows = node->n_rows - n_left, child[1].n_runs = n_right_runs;
}

static inline void ww_bootstrap(uint64_t key, int32_t n, int32_t *times) {
    uint64_t stream = ww_draw(key, WW_BOOTSTRAP);
    memset(times, 0, n * sizeof *times);
    for (int32_t i = 0; i < n; i++) times[ww_below(ww_draw(stream, i), n)]++;
}

static inline ww_node ww_root(const ww_task *task, uint64_t key, int32_t *rows, ww_run *runs,
                              int32_t *times) {
    int32_t n = task->n_rows, n_runs = 0;
    if (task->bootstrap) {
        ww_bootstrap(key, n, times);
        for (int32_t i = 0, at = 0; i < n; i++)
            while (times[i]--) rows[at++] = task->rows[i];
    } else {
        memcpy(rows, task->rows, n * sizeof *rows);
    }
    for (int32_t i = 0; i < n;) {
        ww_run run = {task->labels ? task->labels[rows[i]] : 0, 0, 0};
        for (; i < n && (!task->labels || task->labels[rows[i]] == run.label); i++)
            run.count++, run.weight += task->weights ? task->weights[rows[i]] : 1;
        runs[n_runs++] = run;
    }
    return (ww_node){key, rows, runs, n, n_runs, .weights = task->weights, .targets = task->targets,
                     .min_leaf = task->min_leaf > 1 ? task->min_leaf : 1};
}

/* Grows tree number `index` into the zeroed `tree`. Returns 0, or -1 if memory ran out. */
static inline int ww_grow(const ww_task *task, const ww_splitter *splitter, int64_t index,
                          ww_tree *tree) {
    int status = -1;
    unsigned small_nodes = 0;
    size_t n = (size_t)task->n_rows + 1;
    ww_buffer stack = {0}, *out = tree->arrays;
    /* Thirds: the tree's own order, and the two children's. A node's runs lie at its rows' offset. */
    int32_t *rows = malloc(3 * n * sizeof *rows);
    ww_run *runs = malloc(3 * n * sizeof *runs);
    uint8_t *left = malloc(n);
    void *extra = malloc(splitter->extra_bytes + 1), *workspace = splitter->open(splitter, task->n_rows);
    if (!rows || !runs || !left || !extra || !workspace) goto done;

    double small[WW_SMALL_COUNTS], clock = ww_now();
    for (int count = 0; count < WW_SMALL_COUNTS; count++) small[count] = ww_xlog2x(count);
    ww_node root = ww_root(task, ww_draw(task->seed, index), rows, runs, rows + n);
    ww_measure(&root, small);
    WW_PUSH(&stack, ww_node, root);

    while (stack.size) {
        ww_node node = *(ww_node *)(stack.data + (stack.size -= sizeof node));
        if (out[WW_LEVELS].size <= node.depth * sizeof(ww_level))
            WW_PUSH(out + WW_LEVELS, ww_level, (ww_level){0});
        ww_level *level = (ww_level *)out[WW_LEVELS].data + node.depth;
        level->nodes++, level->weight += node.weight, level->impurity += node.impurity;

        ww_node child[2] = {node, node};
        ww_test test = {.extra = extra};
        double gain = 0;
        int splits = node.depth < task->max_depth && node.n_rows / 2 >= node.min_leaf &&
                     (node.impurity > 0 || task->splits_pure);
        if (splits) {
            for (int side = 0; side < 2; side++)
                child[side].rows = rows + (side + 1) * n, child[side].runs = runs + (side + 1) * n;
            splits = splitter->split(splitter, workspace, &node, &test, left);
            if (splits) ww_deal(&node, left, child);
            splits = splits && child[0].n_rows >= node.min_leaf && child[1].n_rows >= node.min_leaf;
            if (splits) {
                ww_measure(child, small), ww_measure(child + 1, small);
                gain = node.impurity - child[0].impurity - child[1].impurity;
                if (gain <= 1e-11 * node.impurity) gain = 0; /* rounding, not information */
                splits = (gain > 0 || !splitter->needs_gain) && gain >= task->min_gain * node.weight;
            }
            if (node.n_rows > 64 || !node.depth || ++small_nodes % 16 == 0) { /* the clock is slow */
                double now = ww_now();
                level->seconds += now - clock, clock = now;
            }
        }
        WW_PUSH(out + WW_SPLITS, uint8_t, splits);
        if (splits) {
            level->gain += gain;
            WW_PUSH(out + WW_FEATURE, int32_t, test.feature);
            WW_PUSH(out + WW_THRESHOLD, double, test.threshold);
            WW_PUSH(out + WW_GAIN, double, gain);
            void *kept = ww_extend(out + WW_EXTRA, splitter->extra_bytes);
            if (!kept) goto done;
            memcpy(kept, extra, splitter->extra_bytes);
            for (int side = 1; side >= 0; side--) {
                size_t offset = node.rows - rows + side * child[0].n_rows;
                ww_node *next = child + side;
                next->rows = memcpy(rows + offset, next->rows, next->n_rows * sizeof *rows);
                next->runs = memcpy(runs + offset, next->runs, next->n_runs * sizeof *runs);
                next->key = ww_draw(node.key, WW_LEFT + side);
                next->depth++;
                WW_PUSH(&stack, ww_node, *next);
            }
            continue;
        }
        WW_PUSH(out + WW_LEAF_SIZE, int32_t, node.n_runs + !!node.targets);
        for (int32_t r = 0; r < node.n_runs; r++) {
            WW_PUSH(out + WW_KEY, int32_t, node.runs[r].label);
            WW_PUSH(out + WW_WEIGHT, double, node.runs[r].weight);
        }
        if (node.targets) {
            WW_PUSH(out + WW_KEY, int32_t, 1);
            WW_PUSH(out + WW_WEIGHT, double, node.mean * node.weight);
        }
    }
    status = 0;
done:
    if (workspace) splitter->close(workspace);
    free(rows), free(runs), free(left), free(extra), free(stack.data);
    return status;
}

#endif
