import numpy as np

from wordwood.trees._grow import Splitter
from wordwood.trees.source import Source

class RandomSplitter(Splitter):
    def __init__(
        self,
        source: Source,
        n_features: int,
        n_thresholds: int,
        fully: bool,
        n_counted: int,
        simd: int,
    ) -> None: ...

class ExhaustiveSplitter(Splitter):
    def __init__(self, columns: np.ndarray, n_classes: int, gini: bool, among: int) -> None: ...
