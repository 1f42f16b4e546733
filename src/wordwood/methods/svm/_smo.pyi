import numpy as np

def solve(
    gram: np.ndarray, diagonal: np.ndarray, rows: np.ndarray, costs: np.ndarray, simd: int
) -> tuple[np.ndarray, float]: ...
