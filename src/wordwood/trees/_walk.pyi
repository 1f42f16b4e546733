import numpy as np

from wordwood.trees.source import Source

def link(splits: np.ndarray, feature: np.ndarray, threshold: np.ndarray) -> np.ndarray: ...
def route(
    source: Source, steps: np.ndarray, roots: np.ndarray, begin: int, end: int, threads: int
) -> np.ndarray: ...
def shares(
    starts: np.ndarray, key: np.ndarray, weight: np.ndarray, n_outputs: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]: ...
def add(
    starts: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    leaves: np.ndarray,
    scores: np.ndarray,
    threads: int,
    simd: int,
) -> None: ...
def top_classes(
    starts: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    leaves: np.ndarray,
    n_classes: int,
    threads: int,
    simd: int,
) -> np.ndarray: ...
