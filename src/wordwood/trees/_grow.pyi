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
    threads: int,
) -> tuple[dict[str, np.ndarray], list[np.ndarray]]: ...
