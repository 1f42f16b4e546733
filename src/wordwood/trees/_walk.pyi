import numpy as np

from wordwood.trees.source import Source

class Paths:
    def __init__(
        self,
        splits: np.ndarray,
        feature: np.ndarray,
        threshold: np.ndarray,
        roots: np.ndarray,
        depth: int,
        shortened: bool,
    ) -> None: ...
    def route(self, source: Source, begin: int, end: int, simd: int) -> np.ndarray | None: ...

def shares(
    starts: np.ndarray, key: np.ndarray, weight: np.ndarray, n_outputs: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...

class Table:
    def __init__(
        self, starts: np.ndarray, keys: np.ndarray, values: np.ndarray, n_outputs: int
    ) -> None: ...
    def add(self, leaves: np.ndarray, scores: np.ndarray, simd: int) -> None: ...
    def top_classes(self, leaves: np.ndarray, best: np.ndarray, simd: int) -> None: ...
