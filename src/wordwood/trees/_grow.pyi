import numpy as np

class Splitter: ...

def grow(
    splitter: Splitter,
    rows: np.ndarray,
    labels: np.ndarray | None,
    targets: np.ndarray | None,
    weights: np.ndarray | None,
    seed: int,
    first: int,
    count: int,
    max_depth: int,
    min_gain: float,
    bootstrap: bool,
    splits_pure: bool,
    min_leaf: int,
    threads: int,
) -> tuple[dict[str, np.ndarray], list[np.ndarray]]: ...
def times_drawn(seed: int, tree: int, n_rows: int) -> np.ndarray: ...
