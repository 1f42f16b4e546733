"""Discrete AdaBoost, with SAMME for more than two classes, and boosting by three classifiers."""

import math

import numpy as np

from wordwood.methods.adaboost.model import Boosted
from wordwood.methods.adaboost.weak import WeakLearner
from wordwood.seeds import generator
from wordwood.trees.trees import Trees

_LEAST_ERROR = 1e-10  # stands in for 0, whose α is infinite


def adaboost(
    rows: np.ndarray,
    labels: np.ndarray,
    n_classes: int,
    rounds: int,
    depth: int | None = 1,
    weights: np.ndarray | None = None,
    seed: int = 0,
    threads: int = 1,
) -> tuple[Boosted, np.ndarray, str]:
    """The ensemble, each member's weighted error ε, and why boosting stopped.

    α = ½ ln((1 − ε) / ε) + ½ ln(classes − 1), and rows that a member gets wrong gain e^(2α).
    """
    learner = WeakLearner(rows, labels, depth, seed, threads)
    weights = np.ones(len(rows)) if weights is None else weights.astype(float)
    trees: list[Trees] = []
    errors, alphas, reason = [], [], "all rounds were run"
    for number in range(rounds):
        weights /= weights.sum()
        tree, answers = learner.fit(weights, number)
        wrong = answers != labels
        error = float(weights[wrong].sum())
        useless = error > 0 and error >= 1 - 1 / n_classes - 1e-12
        if useless:
            reason = "a member was no better than chance"
            if trees:
                break
        odds = (1 - error) / max(error, _LEAST_ERROR) * max(1, n_classes - 1)
        trees.append(tree)
        errors.append(error)
        alphas.append(1.0 if useless else math.log(odds) / 2)  # a model needs one member
        if error == 0:
            reason = "a member made no error"
        if useless or error == 0:
            break
        np.multiply(weights, odds, out=weights, where=wrong)
        np.maximum(weights, 1e-100, out=weights)  # a row is never forgotten for good
    model = Boosted(learner.finished(trees), np.array(alphas), rows.shape[1], n_classes)
    return model, np.array(errors), reason


def three_classifiers(
    rows: np.ndarray,
    labels: np.ndarray,
    n_classes: int,
    depth: int | None,
    seed: int,
    weights: np.ndarray | float = 1.0,
) -> Boosted:
    """Schapire's boosting: where the first two members disagree, the third decides.

    The first learns from a random third of the rows. The second learns from others, of which the
    first gets half right and half wrong. The third learns from those left on which the two differ.
    A member with no rows to learn from is a copy of the first.
    """
    learner = WeakLearner(rows, labels, depth, seed)
    order = generator(seed, "three classifiers").permutation(len(rows))
    first_rows, rest = np.split(order, [math.ceil(len(rows) / 3)])

    def fit(chosen: np.ndarray) -> tuple[Trees, np.ndarray]:
        counts = np.bincount(chosen if len(chosen) else first_rows, minlength=len(rows))
        return learner.fit(counts * weights, 0)

    first, first_says = fit(first_rows)
    right = first_says[rest] == labels[rest]
    half = min(right.sum(), (~right).sum(), len(rest) // 4)
    second_rows = np.concatenate([rest[right][:half], rest[~right][:half]])
    second, second_says = fit(second_rows)
    rest = np.setdiff1d(rest, second_rows)
    third, _ = fit(rest[first_says[rest] != second_says[rest]])
    # These weights let two that agree outvote the third, and the third outvote either alone.
    return Boosted(
        learner.finished([first, second, third]), np.array([1, 1, 1.5]), rows.shape[1], n_classes
    )
