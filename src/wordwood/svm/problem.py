"""A features file as something to train SVMs on, and their way back to features."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from wordwood.datasets.splits import inner_folds
from wordwood.datasets.weights import row_weights
from wordwood.encoding.matrix import FEATURES, Matrix
from wordwood.errors import InputError
from wordwood.store import mapped
from wordwood.svm.chunks import ChunkSolver
from wordwood.svm.kernels import KERNEL
from wordwood.svm.machines import Bank, Machines
from wordwood.svm.one_vs_rest import Folds
from wordwood.svm.solver import Solver


@dataclass(frozen=True)
class Problem:
    matrix: Matrix
    kernel_file: Path | None  # None trains linear machines in chunks

    def solver(self, class_weight: str, seed: int, threads: int) -> Solver:
        samples = self.matrix.samples
        weights = row_weights(samples, class_weight)
        if self.kernel_file is None:
            with FEATURES.open(self.matrix.path) as file:
                raw = mapped(file["X"])
            return ChunkSolver(raw, self.matrix.norm, samples.targets, weights, seed, threads)
        from wordwood.svm.exact import KernelSolver  # here, as scikit-learn takes long to import

        with KERNEL.open(self.kernel_file) as file:
            return KernelSolver(file["gram"].astype(float)[()], samples.targets, weights, threads)

    def folds(self, seed: int) -> Folds:
        """Three, or where there are so many rows that training is in chunks, the first of them."""
        try:
            folds = inner_folds(self.matrix.samples, 3, seed)
        except InputError:  # one sample a class: C and the sigmoids stay at their defaults
            return []
        return folds if self.kernel_file else folds[:1]

    def kernel_seconds(self) -> float:
        if self.kernel_file is None:
            return 0
        with KERNEL.open(self.kernel_file) as file:
            return float(file.attrs["seconds"])

    def bank(self, machines: Machines) -> Bank:
        """A solver's machines with just their support vectors or, if linear, as hyperplanes."""
        if self.kernel_file is None:
            return Bank(machines)
        with KERNEL.open(self.kernel_file) as file:
            kernel, width = file.attrs["kernel"], float(file.attrs["width"])
        used = np.unique(machines.weights.indices)
        alphas, support = machines.weights[:, used], self.matrix.read(used).astype(np.float32)
        if kernel == "chi2":
            return Bank(replace(machines, weights=alphas), support, width)
        planes = alphas.toarray().astype(float) @ support / width
        return Bank(replace(machines, weights=planes.astype(np.float32)))
