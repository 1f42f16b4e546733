"""The forest in plain NumPy and Python: the specification of the C tree core."""

import numpy as np

MASK = 2**64 - 1


def draw(key, index):
    z = (key + (index + 1) * 0x9E3779B97F4A7C15) & MASK
    z = ((z ^ z >> 30) * 0xBF58476D1CE4E5B9) & MASK
    z = ((z ^ z >> 27) * 0x94D049BB133111EB) & MASK
    return z ^ z >> 31


def fraction(key, candidate):
    z = (key + candidate) * 0x9E3779B1 % 2**32
    z = (z ^ z >> 16) * 0x85EBCA6B % 2**32
    z = (z ^ z >> 13) * 0xC2B2AE35 % 2**32
    return (z >> 16 | 1) / 65536


def impurity(y, w):
    """Weight × entropy in bits, or the weighted sum of squared deviations."""
    if y.dtype.kind == "f":
        return (w * (y - np.average(y, weights=w)) ** 2).sum()
    totals = np.bincount(y, w)
    totals = totals[totals > 0]
    return -(totals * np.log2(totals / totals.sum())).sum()


def candidates(X, key, n_features, n_thresholds, fully):
    order, stream, cut_key = list(range(X.shape[1])), draw(key, 3), draw(key, 4) % 2**32
    for at in range(len(order)):
        other = at + ((draw(stream, at) >> 32) * (len(order) - at) >> 32)
        order[at], order[other] = order[other], order[at]
        low, high = float(X[:, order[at]].min()), float(X[:, order[at]].max())
        for t in range(n_thresholds * (low < high)):
            share = fraction(cut_key, at * n_thresholds + t)
            yield order[at], low * (1 - share) + high * share
        n_features -= low < high or not fully
        if not n_features:
            return


def check_tree(tree, X, y, w, key, n_features, n_thresholds, depth, min_gain=0, fully=False):
    """Asserts that each split is a best one of its node's candidates, and each leaf is right.

    It follows the tree's own choice among tests that are equal to within rounding.
    """
    splits, sizes = iter(tree.splits), iter(zip(tree.starts[:-1], tree.starts[1:], strict=True))
    tests = iter(zip(tree.feature.tolist(), tree.threshold.tolist(), strict=True))

    def visit(X, y, w, key, level):
        gains = {}
        if level < depth and len(set(y)) > 1:
            for feature, threshold in candidates(X, key, n_features, n_thresholds, fully):
                left = X[:, feature] <= threshold
                after = impurity(y[left], w[left]) + impurity(y[~left], w[~left])
                gains[feature, threshold] = impurity(y, w) - after
        best = max(gains.values(), default=-1)
        should_split = bool(gains) and (fully or best > max(1e-9, min_gain * w.sum()))
        assert next(splits) == should_split
        if should_split:
            feature, threshold = next(tests)
            assert gains[feature, threshold] > best - 1e-3
            left = X[:, feature] <= threshold
            for side, rows in ((1, left), (2, ~left)):
                visit(X[rows], y[rows], w[rows], draw(key, side), level + 1)
            return
        entries = slice(*next(sizes))
        expected = np.array([w.sum(), w @ y]) if y.dtype.kind == "f" else np.bincount(y, w)
        found = np.bincount(tree.key[entries], tree.weight[entries])
        np.testing.assert_allclose(found, expected, atol=1e-9)

    visit(X, y, w, key, 0)
    assert next(splits, None) is None


def predict(tree, row, n_classes):
    """One tree's class shares for one row, by recursion over the depth-first arrays."""

    def skip(node):
        return skip(skip(node + 1)) if tree.splits[node] else node + 1

    node = 0
    while tree.splits[node]:
        test = int(tree.splits[:node].sum())
        node = node + 1 if row[tree.feature[test]] <= tree.threshold[test] else skip(node + 1)
    leaf = node - int(tree.splits[:node].sum())
    entries = slice(tree.starts[leaf], tree.starts[leaf + 1])
    counts = np.bincount(tree.key[entries], tree.weight[entries], n_classes)
    return counts / counts.sum()
