"""One-vs-rest SVMs. A class's score is its machine's decision value."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from wordwood.methods.svm.machines import Bank
from wordwood.store import State


@dataclass(frozen=True)
class OneVsRest:
    type: ClassVar[str] = "svm"
    bank: Bank

    @property
    def n_features(self) -> int:
        return self.bank.n_features

    @property
    def n_outputs(self) -> int:
        return len(self.bank.machines)

    def scores(self, data: np.ndarray, threads: int = 1) -> np.ndarray:
        scores = np.empty((len(data), self.n_outputs))
        for rows, inputs in self.bank.inputs(data, threads):
            scores[rows] = self.bank.machines.decide(inputs)
        return scores

    def operations(self, data: np.ndarray) -> float:
        return float(self.bank.kernel_operations() + self.bank.machines.sizes().sum())

    def state(self) -> State:
        return self.bank.state()

    @classmethod
    def from_state(cls, state: State) -> Self:
        return cls(Bank.from_state(state))
