import numpy as np

from wordwood.detection.cascade import Cascade

def scan(
    simd: int,
    threads: int,
    cascade: Cascade,
    image: np.ndarray,
    share: int,
    salt: int,
    alive: np.ndarray,
    hits: np.ndarray,
) -> int: ...
