import numpy as np

def sift(
    image: np.ndarray,
    step: int,
    bin_size: int,
    window: np.ndarray,
    min_mass: float,
    root: bool,
    descriptors: np.ndarray,
    places: np.ndarray,
    simd: int,
) -> int: ...
