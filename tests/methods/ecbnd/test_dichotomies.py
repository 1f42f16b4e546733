"""Nested dichotomies against a recursive version, and Platt scaling against scikit-learn."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold

from wordwood.methods.ecbnd.model import Dichotomies
from wordwood.methods.ecbnd.platt import fit_sigmoid
from wordwood.methods.ecbnd.train import train_tree
from wordwood.methods.svm.bank import SvmBank
from wordwood.methods.svm.binary_svms import BinarySvms
from wordwood.methods.svm.exact import ExactSolver
from wordwood.methods.svm.kernels import training_kernel
from wordwood.methods.svm.sgd import SgdSolver

DIGITS, LABELS = load_digits(return_X_y=True)
X, Y = DIGITS[:600].astype(np.float32), LABELS[:600]
TEST, TRUTH = DIGITS[1000:], LABELS[1000:]
N_CLASSES = 10
N_TREES = 5


def test_platts_sigmoid_is_a_logistic_regression():
    rng = np.random.default_rng(0)
    decisions = rng.normal(size=4000)
    is_positive = rng.random(4000) < 1 / (1 + np.exp(-3 * decisions - 1))
    peer = LogisticRegression(C=1e6).fit(decisions[:, None], is_positive)
    expected = [peer.coef_[0, 0], peer.intercept_[0]]
    np.testing.assert_allclose(fit_sigmoid(decisions, is_positive), expected, atol=0.03)
    assert fit_sigmoid(np.empty(0), np.empty(0, bool)).tolist() == [2, 0]


def train_fba(kernel):
    """Train χ² SVMs exactly, or linear ones by SGD, which covers both forms of their weights."""
    if kernel == "chi2":
        gram, width = training_kernel(X, kernel)
        solver = ExactSolver(gram, Y, np.ones(len(Y)))
    else:
        solver = SgdSolver(X, "none", Y, np.ones(len(Y)), seed=0)
    folds = list(StratifiedKFold(3).split(X, Y))
    trees = [train_tree(solver, N_CLASSES, 10, folds, 0, number) for number in range(N_TREES)]
    svms = BinarySvms.join([tree.svms for tree in trees])
    bank = SvmBank(svms, X, width) if kernel == "chi2" else SvmBank(svms)
    orders = np.array([tree.order for tree in trees])
    return Dichotomies("fba", orders, bank, np.vstack([tree.sigmoids for tree in trees]))


def recursive_scores(model, rows):
    """Return the scores of SB and of FBA, straight from their definitions."""
    _, inputs = next(model.bank.input_batches(rows))
    decisions = model.bank.svms.decision_function(inputs)
    votes = np.zeros((len(rows), N_CLASSES))
    probabilities = np.zeros((len(rows), N_CLASSES))
    svm_numbers = iter(range(N_TREES * (N_CLASSES - 1)))

    def visit(classes, is_reached, probability):
        if len(classes) == 1:
            votes[:, classes[0]] += is_reached / N_TREES
            probabilities[:, classes[0]] += probability / N_TREES
            return
        svm = next(svm_numbers)
        slope, offset = model.sigmoids[svm]
        first_half = 1 / (1 + np.exp(-slope * decisions[:, svm] - offset))
        goes_first = decisions[:, svm] > 0
        middle = len(classes) // 2
        visit(classes[:middle], is_reached & goes_first, probability * first_half)
        visit(classes[middle:], is_reached & ~goes_first, probability * (1 - first_half))

    for order in model.orders:
        visit(order, np.ones(len(rows), bool), 1.0)
    return votes, probabilities


@pytest.mark.parametrize("kernel", ["chi2", "linear"])
def test_sb_and_fba_match_a_recursive_version(kernel):
    fba = train_fba(kernel)
    sb = Dichotomies.from_state(replace(fba, variant="sb").state())
    votes, probabilities = recursive_scores(fba, TEST)
    np.testing.assert_allclose(fba.scores(TEST), probabilities, atol=1e-9)
    np.testing.assert_array_equal(fba.scores(TEST, threads=2), fba.scores(TEST))
    np.testing.assert_allclose(sb.scores(TEST, threads=2), votes)
    assert (probabilities.argmax(axis=1) == TRUTH).mean() > 0.87
    assert sb.operations(TEST[:20]) < fba.operations(TEST[:20])
