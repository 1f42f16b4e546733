"""Trained binary SVMs, and what they are applied to."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from wordwood.errors import InputError
from wordwood.methods.svm.kernels import chi2_distances, rbf
from wordwood.store import State, narrowed

_VALUES_AT_ONCE = 1 << 22


def _sparse() -> Any:
    import scipy.sparse  # here, as it would be a sixth of the time for a first prediction

    return scipy.sparse


@dataclass(frozen=True, eq=False)
class Machines:
    """decision = weights · inputs + bias, where inputs are features or kernel values."""

    weights: Any  # machines × inputs, float32: an array for features, else a sparse CSR array
    bias: np.ndarray

    @property
    def dense(self) -> bool:
        return isinstance(self.weights, np.ndarray)

    @cached_property
    def _doubles(self) -> Any:
        return self.weights.astype(float)

    def __len__(self) -> int:
        return len(self.bias)

    def __getitem__(self, which: slice) -> "Machines":
        return Machines(self.weights[which], self.bias[which])

    def decide(self, inputs: np.ndarray) -> np.ndarray:
        """rows × machines. Doubles hide how BLAS's rounding varies with the number of rows."""
        return (self._doubles @ inputs.T.astype(float, copy=False)).T + self.bias

    def sizes(self) -> np.ndarray:
        """The multiply-adds that each machine takes."""
        return (
            np.full(len(self), self.weights.shape[1])
            if self.dense
            else np.diff(self.weights.indptr)
        )

    @classmethod
    def of_support(
        cls, arrays: tuple[np.ndarray, ...], n_inputs: int, bias: np.ndarray
    ) -> "Machines":
        """`arrays` are the weights, their columns, and where each machine's start."""
        return cls(_sparse().csr_array(arrays, shape=(len(bias), n_inputs)), bias)

    @classmethod
    def join(cls, parts: Sequence["Machines"]) -> "Machines":
        stack = np.vstack if parts[0].dense else _sparse().vstack
        return cls(stack([p.weights for p in parts]), np.concatenate([p.bias for p in parts]))

    def state(self) -> State:
        if self.dense:
            return {"weights": self.weights, "bias": self.bias}
        return {
            "weights": self.weights.data,
            "columns": narrowed(self.weights.indices),
            "starts": self.weights.indptr,
            "n_inputs": self.weights.shape[1],
            "bias": self.bias,
        }

    @classmethod
    def from_state(cls, state: State) -> "Machines":
        values, bias = state["weights"].astype(np.float32), state["bias"].astype(float)
        weights = values
        if "columns" in state:
            arrays = values, state["columns"].astype(np.int32), state["starts"].astype(np.int64)
            weights = cls.of_support(arrays, state["n_inputs"], bias).weights
            weights.check_format(full_check=True)
        if weights.ndim != 2 or bias.shape != weights.shape[:1]:
            raise ValueError("the SVMs' weights and biases disagree")
        if not (np.isfinite(values).all() and np.isfinite(bias).all()):
            raise ValueError("an SVM's weight is not a number")
        return cls(weights, bias)


@dataclass(frozen=True, eq=False)
class Bank:
    """Machines that take rows of features: directly, or by their χ² kernel with `support`."""

    machines: Machines
    support: np.ndarray | None = None
    width: float = 1.0

    @classmethod
    def of(
        cls, machines: Machines, read: Callable[..., np.ndarray], kernel: str, width: float
    ) -> "Bank":
        """Kernel machines with just their support vectors or, if linear, as hyperplanes."""
        used = np.unique(machines.weights.indices)
        alphas, support = machines.weights[:, used], read(used).astype(np.float32, copy=False)
        if kernel == "chi2":
            return cls(replace(machines, weights=alphas), support, width)
        weights, step = (
            alphas.toarray().astype(float),
            max(64, _VALUES_AT_ONCE // max(1, len(used))),
        )
        starts = range(0, support.shape[1], step)  # in doubles, all would take twice the room
        planes = [
            (weights @ support[:, at : at + step] / width).astype(np.float32) for at in starts
        ]
        return cls(replace(machines, weights=np.hstack(planes)))

    @property
    def n_features(self) -> int:
        return (self.machines.weights if self.support is None else self.support).shape[1]

    def inputs(self, rows: np.ndarray, threads: int = 1) -> Iterator[tuple[slice, np.ndarray]]:
        """What the machines are applied to, for a bounded number of rows at a time."""
        if rows.ndim != 2 or rows.shape[1] != self.n_features:
            raise InputError(
                f"the model takes rows of {self.n_features} features, not {rows.shape}"
            )
        step = max(256, _VALUES_AT_ONCE // self.machines.weights.shape[1])
        for start in range(0, len(rows), step):
            part = np.ascontiguousarray(rows[start : start + step], np.float32)
            if self.support is not None:
                part = rbf(chi2_distances(part, self.support, threads), self.width)
            yield slice(start, start + step), part

    def kernel_operations(self) -> int:
        return 0 if self.support is None else self.support.size

    def state(self) -> State:
        support = None if self.support is None else narrowed(self.support)
        return {"machines": self.machines.state(), "support": support, "width": self.width}

    @classmethod
    def from_state(cls, state: State) -> "Bank":
        machines, support = Machines.from_state(state["machines"]), state["support"]
        if machines.dense != (support is None) or not machines.weights.shape[1]:
            raise ValueError("the SVMs and their kernel disagree")
        if support is not None:
            support = support.astype(np.float32)
            if support.ndim != 2 or len(support) != machines.weights.shape[1]:
                raise ValueError("the SVMs and their support vectors disagree")
            if not (state["width"] > 0 and np.isfinite(support).all() and support.min() >= 0):
                raise ValueError("the χ² kernel's width or support vectors are not valid")
        return cls(machines, support, state["width"])
