import numpy as np
import pytest
from scipy import optimize, stats
from sklearn import metrics as peer

from wordwood.evaluation import ranking, scoring
from wordwood.evaluation.metrics import class_mean_interval, number_metrics, wilson


def problem(seed, n=400, classes=12, levels=None):
    rng = np.random.default_rng(seed)
    targets = rng.choice(classes, n, p=rng.dirichlet(np.full(classes, 5.0))).astype(np.int32)
    scores = rng.normal(size=(n, classes))
    scores[np.arange(n), targets] += 1.5
    return (np.round(scores * levels) if levels else scores).astype(np.float32), targets


def assess(scores, targets, folder, chunks=1, groups=None):
    groups = np.arange(len(targets)) if groups is None else groups
    parts = np.array_split(scores, chunks)
    return scoring.assess_classes(parts, targets, groups, scores.shape[1], folder)


@pytest.mark.parametrize("seed", range(3))
def test_metrics_equal_scikit_learn(seed, tmp_path):
    scores, targets = problem(seed)
    evaluation = assess(scores, targets, tmp_path)
    metrics, answers = evaluation["metrics"], scores.argmax(axis=1)
    for k in range(1, 6):
        assert metrics[f"top{k}"] == pytest.approx(peer.top_k_accuracy_score(targets, scores, k=k))
    balanced = peer.balanced_accuracy_score(targets, answers)
    assert metrics["balanced_accuracy"] == pytest.approx(balanced)
    matrix = np.zeros((12, 12), int)
    matrix[evaluation["confusion"]["true"], evaluation["confusion"]["predicted"]] = evaluation[
        "confusion"
    ]["count"]
    assert np.array_equal(matrix, peer.confusion_matrix(targets, answers))


@pytest.mark.parametrize("levels", [None, 2])
def test_average_precision_and_curves_equal_scikit_learn(levels, tmp_path):
    scores, targets = problem(4, levels=levels)
    evaluation = assess(scores, targets, tmp_path)
    scores = scores.astype(float)  # scikit-learn may sum in the scores' own type
    ap = peer.average_precision_score(np.eye(12)[targets], scores, average=None)
    assert evaluation["by_class"]["ap"] == pytest.approx(ap, rel=1e-5)
    assert evaluation["metrics"]["map"] == pytest.approx(ap.mean(), rel=1e-5)
    for index, curve in enumerate(evaluation["by_class"]["precision"]):
        precision, recall, _ = peer.precision_recall_curve(targets == index, scores[:, index])
        first = [precision[recall >= step / 100 - 1e-6][-1] for step in range(1, 101)]
        assert curve == pytest.approx(first, rel=1e-5)


@pytest.mark.parametrize("classes", [2, 7, 30])
def test_ties_go_to_the_first_class_whichever_is_true(classes, tmp_path):
    scores, targets = problem(5, classes=classes, levels=1)
    scores[scores < -1] = -np.inf
    evaluation = assess(scores, targets, tmp_path)
    order = np.argsort(-scores, kind="stable")
    assert np.array_equal(evaluation["by_sample"]["top_classes"], order[:, :10])
    assert np.array_equal(
        evaluation["by_sample"]["rank"], 1 + (order == targets[:, None]).argmax(1)
    )
    best = np.argsort(-scores.T, kind="stable")[:, :200]
    assert np.array_equal(evaluation["by_class"]["top_samples"], best)


def test_a_model_that_says_nothing_scores_chance(tmp_path):
    metrics = assess(np.zeros((60, 6), "f"), np.arange(60) % 6, tmp_path)["metrics"]
    assert (metrics["top5"], metrics["balanced_accuracy"]) == pytest.approx((5 / 6, 1 / 6))
    assert metrics["map"] == pytest.approx(metrics["map_chance"])


def test_absent_classes_stay_out_of_means(tmp_path):
    targets = np.array([0, 0, 0, 2])
    evaluation = assess(np.eye(4, dtype="f")[targets], targets, tmp_path)
    assert evaluation["metrics"]["map"] == evaluation["metrics"]["balanced_accuracy"] == 1
    assert np.isnan(evaluation["by_class"]["ap"]).tolist() == [False, True, False, True]
    assert evaluation["metrics"]["top1_chance"] == 0.75
    assert evaluation["metrics"]["balanced_accuracy_chance"] == 0.5


def test_streaming_changes_no_number(tmp_path, monkeypatch):
    scores, targets = problem(6, levels=3)
    whole = assess(scores, targets, tmp_path, chunks=2)
    monkeypatch.setattr(scoring, "MAX_STORED_SCORES", scores.size - 1)
    streamed = assess(scores, targets, tmp_path, chunks=7)
    assert np.array_equal(whole.pop("scores"), scores)
    np.testing.assert_equal(streamed, whole)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("right", [0, 7, 40])
def test_wilson_interval_equals_scipy(right):
    expected = stats.binomtest(right, 40).proportion_ci(method="wilson")
    assert wilson(right / 40, 40) == pytest.approx(tuple(expected))


@pytest.mark.parametrize("mistakes", [1, 2, 3])
def test_after_a_few_mistakes_the_upper_end_is_a_poisson_bound(mistakes):
    low, high = wilson(1 - mistakes / 100, 100)
    assert high == pytest.approx(1 - stats.gamma.ppf(0.05, mistakes) / 100, abs=1e-6)
    plain = stats.binomtest(100 - mistakes, 100).proportion_ci(method="wilson")
    assert low == pytest.approx(plain.low)


@pytest.mark.parametrize("n", [20, 30, 50, 100, 250])
def test_the_exact_coverage_of_a_share_is_over_92_percent(n):
    counts = np.arange(n + 1)
    low, high = np.transpose([wilson(count / n, n) for count in counts])
    truths = np.linspace(0.7, 0.99, 146)[:, None]
    covered = (low <= truths) & (truths <= high)
    assert (stats.binom.pmf(counts, n, truths) * covered).sum(axis=1).min() > 0.92


def test_a_small_class_widens_the_interval_to_the_score_tests():
    shares, counts = np.array([0.98, 0.8]), np.array([100, 10])
    effective = 4 / np.sum(1 / counts)
    low, _ = class_mean_interval(shares, counts, effective)
    assert low < wilson(shares.mean(), effective)[0] - 0.01

    def misfit(first):
        return -stats.binom.logpmf([98, 8], counts, [first, 2 * low - first]).sum()

    first = optimize.minimize_scalar(misfit, bounds=(0.9, 1), options={"xatol": 1e-9}).x
    likeliest = np.array([first, 2 * low - first])
    error = np.sqrt(np.sum(likeliest * (1 - likeliest) / counts)) / 2
    assert (shares.mean() - low) / error == pytest.approx(stats.norm.ppf(0.975), abs=1e-4)


def test_intervals_cover_the_true_scores(tmp_path):
    rng = np.random.default_rng(7)

    def metrics(times):
        targets = np.repeat(np.arange(4), np.array([15, 20, 40, 125]) * times)
        scores = rng.normal(size=(len(targets), 4)) + 1.5 * np.eye(4)[targets]
        return assess(scores, targets, tmp_path)["metrics"]

    truth, trials = metrics(500), [metrics(1) for _ in range(300)]
    for name in ("top1", "balanced_accuracy", "map"):
        covered = [trial[f"{name}_low"] <= truth[name] <= trial[f"{name}_high"] for trial in trials]
        assert np.mean(covered) >= 0.92, name


def test_numeric_targets_equal_scikit_learn():
    rng = np.random.default_rng(8)
    targets = rng.normal(size=200)
    predicted = targets + rng.normal(0, 0.5, 200)
    metrics = number_metrics(predicted, targets, np.arange(200))
    assert metrics["mse"] == pytest.approx(peer.mean_squared_error(targets, predicted))
    assert metrics["r2"] == pytest.approx(peer.r2_score(targets, predicted))
    assert metrics["mse_low"] < 0.25 < metrics["mse_high"] < metrics["mse_chance"]
    assert np.isnan(number_metrics(predicted, np.full(200, 0.1), np.arange(200))["r2"])


def test_without_groups_the_interval_is_wilsons(tmp_path):
    scores, targets = problem(9)
    metrics = assess(scores, targets, tmp_path)["metrics"]
    right = int(np.sum(scores.argmax(axis=1) == targets))
    expected = stats.binomtest(right, len(targets)).proportion_ci(method="wilson")
    assert (metrics["top1_low"], metrics["top1_high"]) == pytest.approx(tuple(expected))


def test_repeats_count_as_one(tmp_path):
    scores, targets = problem(10, n=30, classes=3)
    once = assess(scores, targets, tmp_path)["metrics"]
    again = np.arange(30).repeat(7)
    repeated = assess(scores[again], targets[again], tmp_path, groups=again)["metrics"]
    assert repeated == pytest.approx(once)


@pytest.mark.parametrize("spread", [0, 1, 3])
@pytest.mark.parametrize("skill", [0.5, 2.5])
@pytest.mark.parametrize("mixed", [False, True])
def test_intervals_cover_the_true_scores_with_eight_groups(spread, skill, mixed, tmp_path):
    """Each group is easy or hard as a whole. It has one class or, if `mixed`, both."""
    rng = np.random.default_rng(11)

    def metrics(count):
        groups = np.arange(count).repeat(rng.integers(5, 40, count))
        targets = (np.arange(len(groups)) if mixed else groups) % 2
        margin = skill + rng.normal(0, spread, count)[groups] + rng.normal(size=len(groups))
        scores = margin[:, None] * (2 * np.eye(2)[targets] - 1)
        return assess(scores, targets, tmp_path, groups=groups)["metrics"]

    truth, trials = metrics(20_000), [metrics(8) for _ in range(300)]
    for name in ("top1", "balanced_accuracy", "map"):
        covered = [trial[f"{name}_low"] <= truth[name] <= trial[f"{name}_high"] for trial in trials]
        assert np.mean(covered) >= 0.9, name


def test_many_groups_that_do_not_differ_are_not_counted_as_single_samples(tmp_path):
    scores, targets = problem(12, n=5000, classes=3)
    metrics = assess(scores, targets, tmp_path, groups=np.arange(5000) % 100)["metrics"]
    low, high = wilson(metrics["top1"], 100)
    assert metrics["top1_high"] - metrics["top1_low"] < (high - low) / 3


@pytest.mark.parametrize("spread", [0, 1, 3])
def test_the_interval_of_a_squared_error_covers_it_with_eight_groups(spread):
    rng, groups, covered = np.random.default_rng(13), np.arange(8).repeat(20), []
    for _ in range(500):
        errors = rng.normal(0, spread, 8)[groups] + rng.normal(size=160)
        metrics = number_metrics(errors + groups, groups.astype(float), groups)
        covered.append(metrics["mse_low"] <= spread**2 + 1 <= metrics["mse_high"])
    assert np.mean(covered) >= 0.9


def test_threads_change_no_ranking(tmp_path, monkeypatch):
    rng = np.random.default_rng(0)
    scores, targets = rng.random((700, 12)), np.arange(700) % 12
    alone = scoring.assess_classes([scores], targets, np.arange(700), 12, tmp_path)
    monkeypatch.setattr(ranking, "_SCORES_PER_TASK", 1000)
    monkeypatch.setattr(scoring, "MAX_STORED_SCORES", 1000)
    together = scoring.assess_classes([scores], targets, np.arange(700), 12, tmp_path, threads=3)
    for part in ("by_sample", "by_class"):
        np.testing.assert_equal(together[part], alone[part])
