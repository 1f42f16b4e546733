import numpy as np

def resample(
    simd: int, threads: int, image: np.ndarray, size: tuple[int, int], border: tuple[int, int]
) -> np.ndarray: ...
