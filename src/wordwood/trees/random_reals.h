/* Random tests in double precision: for real values, categories, weights and numeric targets.
 * It draws the same candidates as random_bytes.h. Included once for each instruction set; each
 * lane sums in row order, so vectorising changes no bit. */

/* Sets gains[t] to weight × gain of `values[i] <= cuts[t]`. `moments` are weight × deviation. */
WW_TARGET WW_INLINE void WW_PATH(ww_score_reals)(const ww_node *node, const double *values,
                                                 const double *weights, const double *moments,
                                                 const double *cuts, double *restrict gains,
                                                 const int lanes) {
    double sent[WW_LANES] = {0}, sum[WW_LANES] = {0};
#define EACH _Pragma("GCC unroll 1") for (int t = 0; t < lanes; t++)
    if (node->targets) {
        for (int32_t i = 0; i < node->n_rows; i++) EACH {
            double goes = values[i] <= cuts[t];
            sent[t] += goes * weights[i], sum[t] += goes * moments[i];
        }
        EACH {
            double product = sent[t] * (node->weight - sent[t]);
            gains[t] = product > 0 ? sum[t] * sum[t] * node->weight / product : 0;
        }
        return;
    }
    for (int32_t r = 0, i = 0; r < node->n_runs; r++) {
        double run[WW_LANES] = {0}, weight = node->runs[r].weight;
        for (int32_t end = i + node->runs[r].count; i < end; i++)
            EACH run[t] += (double)(values[i] <= cuts[t]) * weights[i];
        EACH sent[t] += run[t];
        if (node->runs[r].count == 1) continue;
        double whole = ww_xlog2x(weight);
        EACH sum[t] += whole - ww_xlog2x(run[t]) - ww_xlog2x(weight - run[t]);
    }
    double whole = ww_xlog2x(node->weight);
    EACH gains[t] = whole - ww_xlog2x(sent[t]) - ww_xlog2x(node->weight - sent[t]) - sum[t];
#undef EACH
}

WW_TARGET static int WW_PATH(ww_split_reals)(const ww_splitter *base, void *workspace,
                                             const ww_node *node, ww_test *test, uint8_t *left) {
    const ww_random_splitter *self = (const ww_random_splitter *)base;
    const ww_source *source = &self->source;
    ww_random_workspace *work = workspace;
    const int32_t n = node->n_rows, n_thresholds = self->n_thresholds;
    double *values = work->values, *weights = values + n, *moments = weights + n;
    const uint64_t feature_key = ww_draw(node->key, WW_FEATURES);
    const uint32_t cut_key = ww_draw(node->key, WW_THRESHOLDS);
    for (int32_t i = 0; i < n; i++) {
        weights[i] = node->weights ? node->weights[node->rows[i]] : 1;
        moments[i] = node->targets ? weights[i] * (node->targets[node->rows[i]] - node->mean) : 0;
    }

    int found = 0;
    double best = 0, tie = 1e-10 * node->impurity; /* so that rounding never picks the winner */
    for (int32_t wanted = self->n_features; wanted > 0 && work->urn.drawn < work->urn.size;) {
        uint32_t candidate = (uint32_t)work->urn.drawn * n_thresholds;
        int32_t feature = ww_urn_draw(&work->urn, feature_key), place = ww_place(source, feature);
        double low = __builtin_inf(), high = -low;
        for (int32_t i = 0; i < n; i++) {
            double value = ww_value(source->data, source->item_bytes, ww_start(source, node->rows[i]) + place);
            values[i] = value, low = value < low ? value : low, high = value > high ? value : high;
        }
        wanted -= low < high || !self->skip_constant;
        if (!(low < high)) continue;

        double subset = -1, cuts[WW_LANES], gains[WW_LANES];
        if (source->categorical && source->categorical[feature]) {
            /* Draw subsets until one divides the rows; each does with a chance of at least ½. */
            uint64_t stream = ww_draw(cut_key, candidate);
            for (int32_t attempt = 0, inside = 0; inside == 0 || inside == n; attempt++) {
                if (attempt == 64) goto next_feature;
                subset = ww_draw(stream, attempt) >> 40, inside = 0;
                for (int32_t i = 0; i < n; i++) inside += ww_in_subset(subset, values[i]);
            }
            for (int32_t i = 0; i < n; i++) values[i] = !ww_in_subset(subset, values[i]);
            low = 0, high = 1;
        }
        int winner = 0;
        double cut = 0;
        for (int32_t done = 0; done < n_thresholds; done += WW_LANES) {
            if (n_thresholds == 1) {
                cuts[0] = ww_threshold(cut_key, candidate, low, high);
                WW_PATH(ww_score_reals)(node, values, weights, moments, cuts, gains, 1);
            } else {
                for (int t = 0; t < WW_LANES; t++) cuts[t] = ww_threshold(cut_key, candidate + done + t, low, high);
                WW_PATH(ww_score_reals)(node, values, weights, moments, cuts, gains, WW_LANES);
            }
            for (int t = 0; t < WW_LANES && done + t < n_thresholds; t++)
                if (!found || gains[t] > best + tie) best = gains[t], cut = cuts[t], found = winner = 1;
        }
        if (winner) {
            test->feature = feature, test->threshold = subset < 0 ? cut : subset;
            for (int32_t i = 0; i < n; i++) left[i] = values[i] <= cut;
        }
    next_feature:;
    }
    ww_urn_refill(&work->urn);
    return found;
}
