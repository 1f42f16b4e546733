"""Ensembles of class-balanced nested dichotomies.

SB (single branch) follows each tree's SVMs to one class, which gets a vote. FBA (full branch
aggregation) gives each class the product of the probabilities on its branch, averaged over trees.
"""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from wordwood.methods.ecbnd.train import halves
from wordwood.methods.svm import _machines
from wordwood.methods.svm.machines import Bank
from wordwood.store import State


@dataclass(frozen=True, eq=False)
class Dichotomies:
    type: ClassVar[str] = "ecbnd"
    variant: str  # "sb" or "fba"
    orders: np.ndarray  # trees × classes
    bank: Bank  # classes − 1 machines a tree
    sigmoids: np.ndarray  # machines × (slope, offset)

    @property
    def n_features(self) -> int:
        return self.bank.n_features

    @property
    def n_outputs(self) -> int:
        return self.orders.shape[1]

    def scores(self, data: np.ndarray, threads: int = 1) -> np.ndarray:
        scores = np.zeros((len(data), self.n_outputs))
        for rows, inputs in self.bank.inputs(data, threads):
            if self.variant == "fba":
                self._add_branches(inputs, scores[rows])
            else:
                winners = np.take_along_axis(self.orders, self._places(inputs, threads).T, axis=1)
                np.add.at(scores[rows], (np.arange(len(inputs)), winners), 1)
        return scores / len(self.orders)

    def _add_branches(self, inputs: np.ndarray, scores: np.ndarray) -> None:
        size = self.n_outputs - 1
        inputs = np.asfortranarray(inputs, float)  # once, for all the trees
        for tree, order in enumerate(self.orders):
            own = slice(tree * size, (tree + 1) * size)
            slope, offset = self.sigmoids[own].T
            first = 0.5 + 0.5 * np.tanh(
                (self.bank.machines[own].decide(inputs) * slope + offset).T / 2
            )
            chance = np.ones((self.n_outputs, len(inputs)))  # of each node, kept at its first place
            for machine, (low, middle, _) in enumerate(halves(0, self.n_outputs)):
                chance[middle] = chance[low] * (1 - first[machine])
                chance[low] *= first[machine]
            scores[:, order] += chance.T

    def _places(self, inputs: np.ndarray, threads: int) -> np.ndarray:
        machines = self.bank.machines
        starts = np.concatenate([[0], np.cumsum(machines.sizes(), dtype=np.int64)])
        columns = None if machines.dense else machines.weights.indices.astype(np.int32, copy=False)
        weights = machines.weights.ravel() if machines.dense else machines.weights.data
        places = np.empty((len(inputs), len(self.orders)), np.int32)
        _machines.follow(
            inputs, starts, columns, weights, machines.bias, places, self.n_outputs, threads
        )
        return places

    def operations(self, data: np.ndarray) -> float:
        sizes = self.bank.machines.sizes().reshape(len(self.orders), -1)
        if self.variant == "fba":
            return float(self.bank.kernel_operations() + sizes.sum())
        branch = np.zeros(self.orders.shape)
        for machine, (low, _, high) in enumerate(halves(0, self.n_outputs)):
            branch[:, low:high] += sizes[:, machine, None]
        places = np.vstack([self._places(inputs, 1) for _, inputs in self.bank.inputs(data)])
        taken = np.take_along_axis(branch, places.T, axis=1)
        return self.bank.kernel_operations() + float(taken.sum()) / len(data)

    def state(self) -> State:
        return vars(self) | {"bank": self.bank.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        orders, bank = state["orders"].astype(np.int32), Bank.from_state(state["bank"])
        n_trees, n_classes = orders.shape
        n_machines = n_trees * (n_classes - 1)
        if (
            state["variant"] not in ("sb", "fba")
            or not (np.sort(orders) == np.arange(n_classes)).all()
            or not 0 < len(bank.machines) == n_machines
            or state["sigmoids"].shape != (n_machines, 2)
            or not np.isfinite(state["sigmoids"]).all()
        ):
            raise ValueError("the dichotomies and their SVMs disagree")
        return cls(state["variant"], orders, bank, state["sigmoids"])
