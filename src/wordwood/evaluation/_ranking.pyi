import numpy as np

def rank_rows(
    scores: np.ndarray, targets: np.ndarray, rank: np.ndarray, top: np.ndarray
) -> None: ...
