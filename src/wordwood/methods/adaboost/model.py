"""A weighted vote of trees. A class's score is its share of the members' weights α."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from wordwood.figures import Axis, Chart, Figures, Section, Series
from wordwood.methods.forest.model import Forest
from wordwood.store import State
from wordwood.trees.trees import Trees
from wordwood.trees.walking import Walker

_MARGINS = np.linspace(-1, 1, 101)
_CURVE_SAMPLES = 20_000


@dataclass(eq=False)
class Boosted:
    type: ClassVar[str] = "adaboost"
    trees: Trees  # each leaf holds one class
    alphas: np.ndarray
    n_features: int
    n_outputs: int
    training: State = field(default_factory=dict)  # `curves` on the training rows, if recorded

    @cached_property
    def _forest(self) -> Forest:
        return Forest([self.trees], self.n_features, self.n_outputs)

    @cached_property
    def _walker(self) -> Walker:
        return Walker(self.trees, self.n_outputs, self.alphas)

    def __getstate__(self) -> State:
        return {key: value for key, value in vars(self).items() if key != "_walker"}

    def scores(self, data: np.ndarray, threads: int = 1) -> np.ndarray:
        scores = np.zeros((len(data), self.n_outputs))
        self._walker.add_rows(self._forest.source(data), scores, threads)
        return np.divide(scores, self.alphas.sum(), out=scores)

    def staged(self, data: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """After each round: that member's answers, and the votes so far (one array, updated)."""
        answers = self.trees.key[self._walker.leaves(self._forest.source(data))]
        votes, rows = np.zeros((len(data), self.n_outputs)), np.arange(len(data))
        for says, alpha in zip(answers.T, self.alphas, strict=True):
            votes[rows, says] += alpha
            yield says, votes

    def curves(self, data: np.ndarray, labels: np.ndarray) -> State:
        """Error and exponential loss by round, and the margins' distribution at three rounds.

        A margin is the true class's share of the vote less the best other class's. The loss is
        SAMME's, which for two classes is the mean of exp(−y·H(x)).
        """
        step = -(-len(data) // _CURVE_SAMPLES)
        data, labels = data[::step], labels[::step]
        rows, n_rounds, k = np.arange(len(data)), len(self.alphas), self.n_outputs
        rounds = np.unique(np.geomspace(1, n_rounds, 200).round().astype(int))
        shown = sorted({*rounds[[len(rounds) // 10, len(rounds) // 2]].tolist(), n_rounds})
        exponent, errors, losses, margins = np.zeros(len(data)), [], [], []
        for number, (says, votes) in enumerate(self.staged(data), 1):
            exponent += 2 * self.alphas[number - 1] * ((says != labels) - (k - 1) / k)
            if number not in rounds:
                continue
            others = votes.copy()
            others[rows, labels] = -1
            margin = (votes[rows, labels] - others.max(axis=1)) / self.alphas[:number].sum()
            errors.append(np.mean(votes.argmax(axis=1) != labels))
            losses.append(np.exp(exponent.clip(-600, 600)).mean())
            if number in shown:
                margins.append(np.searchsorted(np.sort(margin), _MARGINS + 1e-9) / len(data))
        found = {
            "rounds": rounds,
            "error": errors,
            "loss": losses,
            "margin_rounds": shown,
            "margins": margins,
        }
        return {key: np.array(values) for key, values in found.items()}

    def trace(self, data: np.ndarray, targets: np.ndarray) -> State | None:
        if not self.training:
            return None
        sides = {"training": self.training, "test": self.curves(data, targets)}
        error, loss = (
            [Series(side, found["rounds"], found[key]) for side, found in sides.items()]
            for key in ("error", "loss")
        )
        margins = zip(self.training["margin_rounds"], self.training["margins"], strict=True)
        lines = [Series(f"round {number}", _MARGINS, shares) for number, shares in margins]
        spread = Chart("", Axis("Margin"), Axis("Share of samples at or below it"), lines)
        text = "A margin is the true class's share of the vote less the best other class's."
        sections = [
            Section("Error by round", "", [Chart("", Axis("Round"), Axis("Error"), error)]),
            Section(
                "Exponential loss by round",
                "",
                [Chart("", Axis("Round"), Axis("Loss", log=True), loss)],
            ),
            Section("Training margins", text, [spread]),
        ]
        return Figures("Boosting", "", sections).state()

    def operations(self, data: np.ndarray) -> float:
        return self._forest.operations(data)

    def state(self) -> State:
        sizes = {"n_features": self.n_features, "n_classes": self.n_outputs}
        return sizes | {
            "trees": self.trees.compact().state(),
            "alphas": self.alphas,
            "training": self.training,
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        n_features, n_classes, alphas = (
            int(state["n_features"]),
            int(state["n_classes"]),
            state["alphas"],
        )
        trees = Trees.from_state(state["trees"], n_features, n_classes)
        if n_features < 1 or alphas.shape != (len(trees),) or trees.leaf_size.max() > 1:
            raise ValueError("the members and their weights disagree")
        if not (np.isfinite(alphas).all() and alphas.min() > 0):
            raise ValueError("a member's weight is not a positive number")
        return cls(trees, alphas, n_features, n_classes, state["training"])
