import numpy as np

from wordwood.trees._grow import Splitter
from wordwood.trees.columns import Columns
from wordwood.trees.source import Source

def transpose(source: Source, rows: np.ndarray, out: np.ndarray, begin: int, end: int) -> None: ...

class RandomSplitter(Splitter):
    def __init__(
        self,
        source: Source,
        columns: Columns | None,
        n_features: int,
        n_thresholds: int,
        fully: bool,
        n_counted: int,
        simd: int,
    ) -> None: ...

class ExhaustiveSplitter(Splitter):
    def __init__(self, columns: np.ndarray, n_classes: int, gini: bool, among: int) -> None: ...
