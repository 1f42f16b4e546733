import numpy as np

def descend(
    rows: np.ndarray,
    squares: np.ndarray,
    rates: np.ndarray,
    signs: np.ndarray,
    weights: np.ndarray,
    threads: int,
    simd: int,
) -> None: ...
def follow(
    inputs: np.ndarray,
    starts: np.ndarray,
    columns: np.ndarray | None,
    weights: np.ndarray,
    bias: np.ndarray,
    places: np.ndarray,
    n_classes: int,
    threads: int,
) -> None: ...
