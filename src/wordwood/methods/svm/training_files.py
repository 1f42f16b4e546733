"""Connects the files of a job to a solver. The SVM's and ECBND's stages share this."""

from dataclasses import dataclass

from wordwood.datasets.weights import class_weights, row_weights
from wordwood.errors import InputError
from wordwood.features.matrix import FeatureMatrix
from wordwood.files import StrPath
from wordwood.methods.svm.bank import SvmBank
from wordwood.methods.svm.binary_svms import BinarySvms
from wordwood.methods.svm.exact import ExactSolver
from wordwood.methods.svm.kernels import KERNEL
from wordwood.methods.svm.sgd import SgdSolver
from wordwood.methods.svm.solver import Solver
from wordwood.methods.tuning import Folds, tuning_folds
from wordwood.store import memory_map


@dataclass(frozen=True)
class TrainingFiles:
    """The features of the training samples, and the file of their kernel matrix.

    Without a kernel matrix, the SVMs are linear and are trained by stochastic gradient descent.
    """

    features: FeatureMatrix
    kernel_file: StrPath | None

    def solver(self, class_weight: str, seed: int, threads: int) -> Solver:
        """Return the solver that suits these files."""
        samples = self.features.samples
        weight_by_class = class_weights(samples.targets, len(samples.classes), class_weight)
        weights = row_weights(samples.targets, weight_by_class)
        if self.kernel_file is None:
            raw_rows = self.features.mapped()
            return SgdSolver(raw_rows, self.features.norm, samples.targets, weights, seed, threads)
        with KERNEL.open(self.kernel_file) as file:
            return ExactSolver(memory_map(file["gram"]), samples.targets, weights, threads)

    def folds(self, seed: int) -> Folds:
        """Return the folds on which C is chosen and ECBND's sigmoids are fitted."""
        folds = self.all_folds(seed)
        if self.kernel_file is None:
            return folds[:1]  # With too many rows for a kernel matrix, one fold is enough.
        return folds

    def all_folds(self, seed: int) -> Folds:
        """Return the folds of a cross-validation that keeps each group whole."""
        try:
            return tuning_folds(self.features.samples, seed)
        except InputError:
            # No class has a sample to spare, so whatever the folds would set keeps its default.
            return []

    def kernel_seconds(self) -> float:
        """Return the CPU time that computing the kernel matrix took."""
        if self.kernel_file is None:
            return 0
        with KERNEL.open(self.kernel_file) as file:
            return float(file.attrs["seconds"])

    def make_bank(self, svms: BinarySvms) -> SvmBank:
        """Give SVMs that `solver` trained all that they need to score new rows."""
        if self.kernel_file is None:
            return SvmBank(svms)
        with KERNEL.open(self.kernel_file) as file:
            kernel = file.attrs["kernel"]
            width = float(file.attrs["width"])
        return SvmBank.from_dual(svms, self.features.read, kernel, width)
