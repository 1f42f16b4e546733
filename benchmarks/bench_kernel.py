"""The χ² kernel between two halves of the real histograms, so that symmetry saves neither side."""

from collections.abc import Iterator

import numpy as np
from sklearn.metrics.pairwise import chi2_kernel

from benchmarks import real
from benchmarks.harness import Result, timed, timed_on_avx2
from wordwood.methods.svm.kernels import chi2_distances, rbf


def measure() -> Iterator[Result]:
    rows, _, train = real.histograms()
    x, y = rows[~train], rows[train]

    def work() -> np.ndarray:
        return rbf(chi2_distances(x, y), 10)

    ours, found = timed(work)
    theirs, expected = timed(lambda: chi2_kernel(x, y, gamma=0.1), 1)
    quality = f"differ by at most {abs(found - expected).max():.0e}"
    task = "χ² kernel, 1,530 × 1,530 real histograms"
    yield Result(task, "scikit-learn", ours, theirs, "s", 10, quality, timed_on_avx2(work))
