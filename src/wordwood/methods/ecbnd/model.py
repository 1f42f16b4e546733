"""The fitted model of an ensemble of class-balanced nested dichotomies, in its two variants.

Single branch (SB) follows the decisions of each tree's SVMs to one class, which gets the tree's
vote. Full branch aggregation (FBA) gives each class the product of the probabilities along its
branch. Both average over the trees. nodes.py describes the shape of a tree.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from wordwood.methods.ecbnd import _single_branch
from wordwood.methods.ecbnd.nodes import tree_nodes
from wordwood.methods.ecbnd.platt import logistic
from wordwood.methods.svm.bank import SvmBank
from wordwood.methods.svm.binary_svms import BinarySvms
from wordwood.models.model import Model
from wordwood.store import State
from wordwood.threads import threaded_map

VARIANTS = ("sb", "fba")


@dataclass(frozen=True, eq=False)
class Dichotomies(Model):
    """An ensemble whose scores are shares of the votes (SB) or mean probabilities (FBA)."""

    type: ClassVar[str] = "ecbnd"
    variant: str
    orders: np.ndarray  # the class of each leaf, of shape (n_trees, n_classes)
    bank: SvmBank  # the n_classes − 1 SVMs of each tree, one tree after another
    sigmoids: np.ndarray  # each SVM's slope and offset, of shape (n_svms, 2)

    @property
    def n_features(self) -> int:
        return self.bank.n_features

    @property
    def n_outputs(self) -> int:
        return self.orders.shape[1]

    @property
    def n_trees(self) -> int:
        return len(self.orders)

    def scores(self, data: np.ndarray, threads: int = 1) -> np.ndarray:
        """Return an array of shape (n_rows, n_classes), each of whose rows sums to 1."""
        totals = np.zeros((len(data), self.n_outputs))
        for batch, inputs in self.bank.input_batches(data, threads):
            if self.variant == "fba":
                self._add_probabilities(inputs, totals[batch], threads)
            else:
                self._add_votes(inputs, totals[batch], threads)
        return totals / self.n_trees

    @cached_property
    def _svms_by_tree(self) -> list[BinarySvms]:
        n_nodes = self.n_outputs - 1
        firsts = range(0, len(self.bank.svms), n_nodes)
        return [self.bank.svms[first : first + n_nodes] for first in firsts]

    def _add_probabilities(self, inputs: np.ndarray, totals: np.ndarray, threads: int) -> None:
        """Add each tree's probability of each class to `totals`."""
        inputs = np.asfortranarray(inputs, float)  # or else each tree would make this copy
        sigmoids_by_tree = self.sigmoids.reshape(self.n_trees, -1, 2)
        trees = list(zip(self._svms_by_tree, sigmoids_by_tree, strict=True))
        by_tree = threaded_map(
            lambda tree: _leaf_probabilities(*tree, inputs), trees, threads, pending_per_thread=1
        )
        for order, probabilities in zip(self.orders, by_tree, strict=True):
            totals[:, order] += probabilities

    def _add_votes(self, inputs: np.ndarray, totals: np.ndarray, threads: int) -> None:
        """Add 1 to `totals` for the class that each tree leads to."""
        leaves = self._find_leaves(inputs, threads)
        classes = np.take_along_axis(self.orders, leaves.T, axis=1)
        np.add.at(totals, (np.arange(len(inputs)), classes), 1)

    def _find_leaves(self, inputs: np.ndarray, threads: int = 1) -> np.ndarray:
        """Return the position of the leaf that each row reaches, of shape (n_rows, n_trees)."""
        svms = self.bank.svms
        starts = np.concatenate([[0], np.cumsum(svms.weight_counts(), dtype=np.int64)])
        if svms.is_dense:
            columns = None
            weights = svms.weights.ravel()
        else:
            columns = svms.weights.indices.astype(np.int32, copy=False)
            weights = svms.weights.data
        leaves = np.empty((len(inputs), self.n_trees), np.int32)
        _single_branch.find_leaves(
            inputs, starts, columns, weights, svms.bias, leaves, self.n_outputs, threads
        )
        return leaves

    def operations(self, data: np.ndarray) -> float:
        """Return the mean number of χ² terms and multiply-adds for one of these rows."""
        node_costs = self.bank.svms.weight_counts().reshape(self.n_trees, -1)
        if self.variant == "fba":
            return float(self.bank.kernel_operations() + node_costs.sum())

        # SB evaluates only the SVMs on the way to the leaf that a row reaches.
        leaf_costs = np.zeros(self.orders.shape)
        for index, node in enumerate(tree_nodes(self.n_outputs)):
            leaf_costs[:, node.low : node.high] += node_costs[:, index, None]
        batches = self.bank.input_batches(data)
        leaves = np.vstack([self._find_leaves(inputs) for _, inputs in batches])
        total_cost = np.take_along_axis(leaf_costs, leaves.T, axis=1).sum()
        return self.bank.kernel_operations() + float(total_cost) / len(data)

    def state(self) -> State:
        return vars(self) | {"bank": self.bank.state()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Restore a stored model, and raise ValueError if it is inconsistent."""
        orders = state["orders"].astype(np.int32)
        bank = SvmBank.from_state(state["bank"])
        sigmoids = state["sigmoids"]
        n_trees, n_classes = orders.shape
        n_svms = n_trees * (n_classes - 1)
        are_permutations = (np.sort(orders) == np.arange(n_classes)).all()
        if (
            state["variant"] not in VARIANTS
            or not are_permutations
            or n_svms == 0
            or len(bank.svms) != n_svms
            or sigmoids.shape != (n_svms, 2)
            or not np.isfinite(sigmoids).all()
        ):
            raise ValueError("the dichotomies and their SVMs disagree")
        return cls(state["variant"], orders, bank, sigmoids)


def _leaf_probabilities(svms: BinarySvms, sigmoids: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """Return the probability of each leaf of one tree, of shape (n_rows, n_classes)."""
    n_classes = len(svms) + 1
    slopes, offsets = sigmoids.T
    first_half_probability = logistic((svms.decision_function(inputs) * slopes + offsets).T)

    # The probability of reaching a node is kept at the node's first leaf. Each node shares it out
    # between its two halves, so that in the end each leaf holds its own.
    reach = np.ones((n_classes, len(inputs)))
    for index, (low, middle, _) in enumerate(tree_nodes(n_classes)):
        reach[middle] = reach[low] * (1 - first_half_probability[index])
        reach[low] *= first_half_probability[index]
    return reach.T
