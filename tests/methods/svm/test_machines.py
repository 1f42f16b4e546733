import platform
from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import chi2_kernel
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from wordwood.errors import InputError
from wordwood.methods.ecbnd.model import Dichotomies
from wordwood.methods.ecbnd.train import platt, train_tree
from wordwood.methods.svm import train as one_vs_rest
from wordwood.methods.svm.chunks import ChunkSolver
from wordwood.methods.svm.exact import KernelSolver
from wordwood.methods.svm.kernels import training_kernel
from wordwood.methods.svm.machines import Bank, Machines
from wordwood.methods.svm.model import OneVsRest

DIGITS, LABELS = load_digits(return_X_y=True)
X, Y, TEST, TRUTH = DIGITS[:600].astype(np.float32), LABELS[:600], DIGITS[1000:], LABELS[1000:]
ROWS, FOLDS = np.arange(600), list(StratifiedKFold(3).split(X, Y))


def exact(kernel):
    gram, width = training_kernel(X, kernel)
    return KernelSolver(gram, Y, np.ones(600)), width


def chunked(threads=1):
    return ChunkSolver(X, "none", Y, np.ones(600), 0, threads)


def test_one_vs_rest_is_scikit_learns():
    solver, width = exact("chi2")
    model = OneVsRest(Bank(one_vs_rest.train(solver, 10, 10, ROWS), X, width))
    peer = OneVsRestClassifier(SVC(C=10, kernel="precomputed")).fit(
        chi2_kernel(X, gamma=1 / width), Y
    )
    expected = peer.decision_function(chi2_kernel(TEST, X, gamma=1 / width))
    np.testing.assert_allclose(
        OneVsRest.from_state(model.state()).scores(TEST), expected, atol=5e-3
    )


@pytest.mark.parametrize("kernel", ["chi2", "linear"])
@pytest.mark.parametrize("c", [0.01, 10, 1000])  # all alphas at their bounds, up to much shrinking
def test_a_machine_is_libsvms(kernel, c, simd):
    gram, weights = training_kernel(X, kernel)[0], 1 + Y / 7
    signs = np.array([[1, -1, -1, 1, 0, 1, -1, 0, 1, -1]], np.int8)
    found = KernelSolver(gram, Y, weights).solve(signs, c, ROWS[3:])
    own = ROWS[3:][signs[0, Y[3:]] != 0]
    peer = SVC(C=c, kernel="precomputed").fit(gram[own][:, own], signs[0, Y[own]], weights[own])
    expected = gram[:, own[peer.support_]] @ peer.dual_coef_[0] + peer.intercept_
    np.testing.assert_allclose(found.decide(gram)[:, 0], expected, atol=0.02)
    if platform.machine() == "x86_64":  # elsewhere, libsvm's products and sums may be fused
        assert found.weights.indices.tolist() == own[peer.support_].tolist()
        assert found.weights.data.tolist() == peer.dual_coef_[0].astype(np.float32).tolist()
        assert found.bias == peer.intercept_


def test_a_kernel_that_overflowed_is_refused():
    solver = KernelSolver(np.full((2, 2), np.nan, np.float32), np.arange(2), np.ones(2))
    with pytest.raises(InputError, match="too large"):
        one_vs_rest.train(solver, 2, 10, np.arange(2))


def test_the_thesis_protocol_draws_as_many_negatives_as_positives():
    solver, _ = exact("chi2")
    first, again, other = (
        one_vs_rest.train(solver, 10, 1e-3, ROWS, draw).weights for draw in (1, 1, 2)
    )
    # With so small a C, every row that a machine saw is a support vector.
    np.testing.assert_array_equal((first < 0).sum(axis=1), np.bincount(Y))
    np.testing.assert_array_equal((first > 0).sum(axis=1), np.bincount(Y))
    assert not (first != again).nnz and (first != other).nnz


@pytest.mark.parametrize("draw", [None, 3])
def test_chunks_come_near_the_exact_linear_solution(draw):
    solver, width = exact("linear")
    theirs = one_vs_rest.train(solver, 10, 10, ROWS, draw).decide(TEST @ X.T / width)
    ours = one_vs_rest.train(chunked(), 10, 10, ROWS, draw).decide(TEST)
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.97
    assert (ours.argmax(axis=1) == TRUTH).mean() > (theirs.argmax(axis=1) == TRUTH).mean() - 0.015


def test_chunks_give_the_same_bits_on_any_threads_and_path(simd, monkeypatch):
    found = one_vs_rest.train(chunked(2), 10, 10, ROWS).weights
    monkeypatch.setenv("WORDWOOD_SIMD", "portable")
    np.testing.assert_array_equal(found, one_vs_rest.train(chunked(), 10, 10, ROWS).weights)


def test_cross_validation_picks_the_c_that_scikit_learn_does():
    from sklearn.metrics import balanced_accuracy_score
    from sklearn.model_selection import cross_val_predict

    solver, _ = exact("linear")
    peers = (OneVsRestClassifier(SVC(C=c, kernel="precomputed")) for c in one_vs_rest.C_GRID)
    scores = [
        balanced_accuracy_score(Y, cross_val_predict(p, solver.gram, Y, cv=FOLDS)) for p in peers
    ]
    assert one_vs_rest.choose_c(solver, 10, FOLDS) == one_vs_rest.C_GRID[np.argmax(scores)]


def test_platts_sigmoid_is_a_logistic_regression():
    rng = np.random.default_rng(0)
    decisions = rng.normal(size=4000)
    positive = rng.random(4000) < 1 / (1 + np.exp(-3 * decisions - 1))
    peer = LogisticRegression(C=1e6).fit(decisions[:, None], positive)
    np.testing.assert_allclose(
        platt(decisions, positive), [peer.coef_[0, 0], peer.intercept_[0]], atol=0.03
    )
    assert platt(np.empty(0), np.empty(0, bool)).tolist() == [2, 0]


@pytest.mark.parametrize("kernel", ["chi2", "linear"])
def test_sb_and_fba_match_a_recursive_version(kernel):
    solver, width = exact(kernel) if kernel == "chi2" else (chunked(), 1)
    orders, machines, sigmoids = zip(
        *(train_tree(solver, 10, 10, FOLDS, 0, t) for t in range(5)), strict=True
    )
    bank = Bank(Machines.join(machines), X if kernel == "chi2" else None, width)
    fba = Dichotomies("fba", np.array(orders), bank, np.vstack(sigmoids))
    decisions = bank.machines.decide(next(bank.inputs(TEST))[1])
    votes, chances, numbers = np.zeros((len(TEST), 10)), np.zeros((len(TEST), 10)), iter(range(45))

    def visit(classes, reached, chance):
        if len(classes) == 1:
            votes[:, classes[0]] += reached / 5
            chances[:, classes[0]] += chance / 5
            return
        m, half = next(numbers), len(classes) // 2
        first = 1 / (1 + np.exp(-fba.sigmoids[m, 0] * decisions[:, m] - fba.sigmoids[m, 1]))
        visit(classes[:half], reached & (decisions[:, m] > 0), chance * first)
        visit(classes[half:], reached & (decisions[:, m] <= 0), chance * (1 - first))

    for order in orders:
        visit(order, np.ones(len(TEST), bool), 1.0)
    sb = Dichotomies.from_state(replace(fba, variant="sb").state())
    np.testing.assert_allclose(fba.scores(TEST), chances, atol=1e-9)
    np.testing.assert_allclose(sb.scores(TEST, threads=2), votes)
    assert (chances.argmax(axis=1) == TRUTH).mean() > 0.87
    assert sb.operations(TEST[:20]) < fba.operations(TEST[:20])


def test_a_support_vector_out_of_range_is_refused():
    solver, width = exact("chi2")
    state = Bank(one_vs_rest.train(solver, 10, 10, ROWS), X, width).state()
    state["machines"]["columns"][0] = 600
    with pytest.raises(ValueError):
        Bank.from_state(state)
