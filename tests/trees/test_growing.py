"""Growing, cutting, storing and walking trees, against the NumPy twin and scikit-learn."""

from dataclasses import replace
from itertools import combinations_with_replacement, product

import numpy as np
import pytest
from trees import twin

from wordwood.methods.forest.model import Forest
from wordwood.native.simd import available
from wordwood.trees import columns, levels
from wordwood.trees._splitters import ExhaustiveSplitter
from wordwood.trees.blocks import Blocks, write_block
from wordwood.trees.growing import TreeTask, grow, random_splitter
from wordwood.trees.source import Source
from wordwood.trees.trees import Trees


def word_counts(seed, n=300, width=70, n_classes=6):
    """Make byte features and classes of very unequal sizes. Every seventh feature is constant."""
    rng = np.random.default_rng(seed)
    y = np.minimum(rng.geometric(2 / n_classes, n) - 1, n_classes - 1)  # long runs and single rows
    X = rng.poisson(rng.gamma(1, 3, (n_classes, width))[y] + 4).astype(np.uint8)
    X[:, 1::7] = 3
    return X, y


def forest(X, y, w=None, features=35, thresholds=15, numbers=range(3), fully=False, **options):
    """Grow trees with random tests from the seed 7, and return them with their record."""
    task = TreeTask.of(y, w)
    splitter = random_splitter(Source.matrix(X), task, features, thresholds, fully)
    return grow(splitter, task, 7, numbers, **options)


def assert_same(trees, expected):
    for name, array in trees.compact().state().items():
        np.testing.assert_array_equal(array, getattr(expected.compact(), name), name)


@pytest.mark.parametrize(
    ("n", "width", "n_classes", "features", "thresholds", "depth", "fully"),
    [
        (150, 70, 12, 35, 15, 4, False),
        (900, 1100, 3, 9, 4, 4, False),  # runs over 255 rows; rows over 1,024 bytes
        (60, 90, 30, 80, 2, 9, False),  # several batches of features
        (200, 5, 4, 3, 40, 5, False),  # several vectors of thresholds
        (700, 200, 5, 70, 1, 4, False),
        (2500, 8, 1500, 5, 3, 3, False),  # hundreds of runs of one, two and three rows
        (200, 30, 8, 5, 1, 99, True),
    ],
)
def test_byte_trees_match_numpy(simd, n, width, n_classes, features, thresholds, depth, fully):
    X, y = word_counts(n, n, width, n_classes)
    tree, _ = forest(X, y, None, features, thresholds, range(2, 3), fully, depth=depth)
    twin.check_tree(
        tree, X, y, np.ones(n), twin.draw(7, 2), features, thresholds, depth, fully=fully
    )


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize(("thresholds", "fully"), [(1, True), (18, False)])
def test_real_weighted_trees_match_numpy(simd, numeric, thresholds, fully):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(80, 6))
    w = rng.uniform(0.1, 2, 80)
    y = X[:, 0] + rng.normal(size=80) if numeric else rng.integers(4, size=80)
    tree, _ = forest(X, y, w, 3, thresholds, range(1), fully, depth=5)
    twin.check_tree(tree, X, y, w, twin.draw(7, 0), 3, thresholds, 5, fully=fully)


def test_min_gain_is_in_bits_a_sample():
    X, y = word_counts(1)
    tree, _ = forest(X, y, None, 6, 4, range(1), min_gain=0.25)
    assert 1 < len(tree.splits) < len(forest(X, y, None, 6, 4, range(1))[0].splits)
    twin.check_tree(tree, X, y, np.ones(len(y)), twin.draw(7, 0), 6, 4, 99, 0.25)


def test_a_test_without_gain_makes_a_leaf_unless_trees_grow_fully():
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]], np.uint8)
    y = np.array([0, 1, 1, 0])
    assert forest(X, y, numbers=range(1))[0].splits.tolist() == [0]
    assert forest(X, y, None, 2, 1, range(1), True)[0].splits.tolist() == [1, 1, 0, 0, 1, 0, 0]


@pytest.mark.parametrize("seed", range(12))
def test_paths_and_threads_grow_the_same_trees(seed, monkeypatch):
    rng = np.random.default_rng(seed)
    X, y = word_counts(seed, rng.integers(2, 3000), rng.integers(2, 1500), rng.integers(2, 200))
    options = (None, rng.integers(1, 100), rng.choice([1, 2, 15, 16, 17]), range(2), seed % 2 == 0)
    expected, _ = forest(X, y, *options, threads=2)
    for path in available():
        monkeypatch.setenv("WORDWOOD_SIMD", path)
        assert_same(forest(X, y, *options)[0], expected)


@pytest.mark.parametrize(("features", "thresholds"), [(35, 15), (3, 2), (70, 1)])
@pytest.mark.parametrize("repeated", [False, True])
def test_the_column_copy_changes_no_tree(simd, monkeypatch, features, thresholds, repeated):
    X, y = word_counts(0, 9001, 531, 40)
    weights = np.arange(len(y)) % 3 if repeated else None
    options = weights, features, thresholds, range(2), thresholds == 1
    assert columns.is_worthwhile(Source.matrix(X))
    found, _ = forest(X, y, *options, depth=6, bootstrap=repeated)
    monkeypatch.setattr(columns, "is_worthwhile", lambda source: False)
    assert_same(found, forest(X, y, *options, depth=6, bootstrap=repeated)[0])


def test_large_nodes_read_the_column_copy(simd):
    X, y = word_counts(0, 5000, 512)
    task = TreeTask.of(y)
    # No feature varies in a blank copy, so a root that reads the copy stays a leaf.
    blank = np.zeros((512, columns.length(5000)), np.uint8)
    splitter = random_splitter(Source.matrix(X), task, 35, 15, by_column=blank)
    assert grow(splitter, task, 7, range(1))[0].splits.tolist() == [0]


@pytest.mark.parametrize(("n", "width"), [(1, 16), (4100, 531), (200, 9001)])
def test_columns_are_the_transposed_rows(n, width):
    rng = np.random.default_rng(n)
    X = rng.integers(256, size=(n, width), dtype=np.uint8)
    order = rng.permutation(n).astype("i4")
    np.testing.assert_array_equal(columns.transposed(Source.matrix(X), order, 2)[:, :n], X[order].T)
    for places, slab in columns.in_slabs(Source.matrix(X), order, 1):
        np.testing.assert_array_equal(slab, X[order[places]].T)
    assert places.stop == n


@pytest.mark.parametrize("bits", range(4, 17))
def test_no_test_on_eight_rows_beats_the_most_even_split_of_whole_classes(bits):
    """A small node may therefore stop at the first such split, at any fixed-point precision."""
    xlog2x = [int(k * np.log2(max(k, 1)) * 2**bits + 0.5) for k in range(9)]

    def split_entropy(n_rows, n_left):
        return xlog2x[n_rows] - xlog2x[n_left] - xlog2x[n_rows - n_left]

    def gain(class_sizes, sent_left):
        within_classes = sum(map(split_entropy, class_sizes, sent_left))
        return split_entropy(sum(class_sizes), sum(sent_left)) - within_classes

    for n_classes in range(1, 9):
        for class_sizes in combinations_with_replacement(range(1, 9), n_classes):
            n_rows = sum(class_sizes)
            if n_rows > 8:
                continue
            whole_class_tests = product(*[(0, size) for size in class_sizes])
            left_sizes = [sum(sent_left) for sent_left in whole_class_tests]
            most_even = max(size for size in left_sizes if 2 * size <= n_rows)
            all_tests = product(*[range(size + 1) for size in class_sizes])
            best_gain = max(gain(class_sizes, sent_left) for sent_left in all_tests)
            assert best_gain == split_entropy(n_rows, most_even), class_sizes


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("bootstrap", [False, True])
def test_a_forest_is_a_prefix_and_a_cut_of_a_larger_one(numeric, bootstrap):
    X, y = word_counts(2)
    if numeric:
        y = y.astype(float)
    large, record = forest(X, y, numbers=range(6), depth=12, bootstrap=bootstrap)
    for depth in (1, 3, 6):
        small, small_record = forest(X, y, numbers=range(2, 4), depth=depth, bootstrap=bootstrap)
        cut = large.between(2, 4).cut(depth)
        np.testing.assert_allclose(cut.weight, small.weight, atol=1e-9)
        assert_same(replace(cut, weight=small.weight), small)
        np.testing.assert_array_equal(cut.gain, small.gain)
        cut_totals = levels.totals([record[2:4]], depth)
        small_totals = levels.totals([small_record], depth)
        np.testing.assert_array_equal(cut_totals[:, :4], small_totals[:, :4])  # but for the times


def test_a_cut_sums_the_leaves_of_thousands_of_classes():
    rng = np.random.default_rng(0)
    y = rng.permutation(10_000) % 9000
    trees, _ = forest(rng.normal(size=(len(y), 3)), y, None, 3, 1, range(1), True)
    root = trees.cut(0)
    np.testing.assert_array_equal(root.key, np.arange(9000))
    np.testing.assert_array_equal(root.weight, np.bincount(y))


def test_bootstrap_draws_about_two_thirds_of_the_rows():
    X = np.random.default_rng(0).normal(size=(1000, 3))
    trees, _ = forest(X, np.arange(1000), None, 3, 1, range(1), True, bootstrap=True)
    assert trees.weight.sum() == 1000
    assert 600 < len(trees.key) < 665


def test_scores_are_the_mean_of_the_leaves_class_shares(simd):
    X, y = word_counts(3, n_classes=20)
    trees, _ = forest(X, y, depth=5)
    rows = word_counts(4, n=37)[0]
    singles = [trees.between(number, number + 1) for number in range(3)]
    expected = []
    for row in rows:
        expected.append(np.mean([twin.predict(tree, row, 20) for tree in singles], axis=0))
    for dtype in (np.uint8, np.float32, np.float64):
        scores = Forest([trees], 70, 20).scores(rows.astype(dtype), threads=2)
        np.testing.assert_allclose(scores, expected, atol=1e-12)
    np.testing.assert_array_equal(Forest(singles, 70, 20).scores(rows), scores)
    assert_same(Trees.join(singles), trees)


@pytest.mark.parametrize(("n_classes", "depth"), [(3, 2), (60, 2), (60, 6), (300, 30)])
def test_top_classes_are_the_argmax_of_the_scores(n_classes, depth):
    X, y = word_counts(5, 600, n_classes=n_classes)
    model = Forest([forest(X[:300], y[:300], numbers=range(6), depth=depth)[0]], 70, n_classes)
    np.testing.assert_array_equal(model.top_classes(X, 2), model.scores(X).argmax(axis=1))


def test_blocks_that_stream_score_like_blocks_in_memory(tmp_path):
    X, y = word_counts(6)
    paths = [tmp_path / "0.h5", tmp_path / "1.h5"]
    for first, path in zip((0, 4), paths, strict=True):
        write_block(path, *forest(X, y, numbers=range(first, first + 4)))
    streamed = Forest(Blocks(paths, 6, 3, 70, 6), 70, 6)
    held = Forest([forest(X, y, numbers=range(6), depth=3)[0]], 70, 6)
    np.testing.assert_array_equal(streamed.scores(X), held.scores(X))
    assert streamed.operations(X) == pytest.approx(held.operations(X), rel=0.1)
    with pytest.raises(ValueError, match="1 trees are missing"):
        list(Blocks(paths, 9, 3, 70, 6))


def test_windows_read_in_place_grow_the_trees_of_extracted_windows(simd):
    rng = np.random.default_rng(0)
    canvas = rng.integers(256, size=(40, 90, 3), dtype=np.uint8)
    top = rng.integers(36, size=200)
    left = rng.integers(86, size=200)
    y = rng.integers(4, size=200)
    top[0], left[0] = 35, 85
    extracted = np.array(
        [canvas[a : a + 5, b : b + 5].ravel() for a, b in zip(top, left, strict=True)]
    )
    task = TreeTask.of(y)
    splitter = random_splitter(Source.windows(canvas, top, left, 5), task, 9, 1, True)
    assert_same(
        grow(splitter, task, 7, range(3))[0], forest(extracted, y, None, 9, 1, fully=True)[0]
    )


def test_levels_that_only_other_trees_of_a_block_reach_are_left_out():
    trees, record = forest(*word_counts(0), numbers=range(8))
    for tree in range(8):
        found = levels.diagnostics(levels.totals([record[tree : tree + 1]], 50))
        assert len(found["gain"]) == trees.between(tree, tree + 1).depths.max() + 1


def test_level_diagnostics_of_a_tree_worked_out_by_hand():
    # The root, with an entropy of 1.5 bits, separates four rows of class 0 from two each of classes
    # 1 and 2. Its right child, with 1 bit, separates those.
    X = np.array([[0, 0], [0, 0], [0, 1], [0, 1], [1, 0], [1, 0], [1, 1], [1, 1]], np.uint8)
    _, record = forest(X, np.array([0, 0, 0, 0, 1, 1, 2, 2]))
    found = levels.diagnostics(levels.totals([record], None))
    np.testing.assert_allclose(found["entropy"], [1.5, 0.5, 0])
    np.testing.assert_allclose(found["gain"], [1, 0.5, 0])
    np.testing.assert_allclose(found["missing_nodes"], [0, 0, 0.5])
    np.testing.assert_allclose(found["samples_reaching"], [1, 1, 0.5])


@pytest.mark.parametrize("criterion", ["gini", "entropy", "squared_error"])
def test_the_exhaustive_splitter_finds_scikit_learns_tree(criterion):
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    X, y = word_counts(5, width=12)
    w = np.random.default_rng(0).uniform(0.5, 2, len(y))
    y = y + w if criterion == "squared_error" else y
    peer = DecisionTreeRegressor if criterion == "squared_error" else DecisionTreeClassifier
    theirs = peer(criterion=criterion, max_depth=2).fit(X, y, w).tree_
    splitter = ExhaustiveSplitter(X.T.copy(), 6, criterion == "gini", 1)
    ours, _ = grow(splitter, TreeTask.of(y, w), 0, range(1), 2)
    np.testing.assert_array_equal(ours.feature, theirs.feature[theirs.feature >= 0])
    for feature, cut, threshold in zip(
        ours.feature, ours.threshold, theirs.threshold[theirs.feature >= 0], strict=True
    ):
        assert abs(cut - threshold) <= 1, feature


@pytest.mark.parametrize("seed", range(60))
def test_damaged_arrays_are_refused_or_harmless(seed):
    rng = np.random.default_rng(seed)
    X, y = word_counts(0, n=60)
    state = {
        name: array.copy() for name, array in forest(X, y, depth=3)[0].compact().state().items()
    }
    name = rng.choice(["splits", "feature", "threshold", "leaf_size", "key", "weight"])
    if seed % 2:
        state[name] = state[name][:-1]
        with pytest.raises(ValueError):
            Trees.from_state(state, 70, 6)
        return
    state[name][rng.integers(len(state[name]))] = rng.choice([0, 1, 200])
    try:
        trees = Trees.from_state(state, 70, 6)
    except ValueError:
        return
    np.testing.assert_allclose(Forest([trees], 70, 6).scores(X).sum(axis=1), 1)
