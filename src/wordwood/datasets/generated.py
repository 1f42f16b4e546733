"""Problems that are defined by a formula, so that any number of samples can be drawn."""

import numpy as np


def friedman1(n: int, n_noise: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Friedman's first regression problem: five uniform attributes, and noise of variance 1."""
    x = rng.random((n, 5 + n_noise))
    y = (
        10 * np.sin(np.pi * x[:, 0] * x[:, 1])
        + 20 * (x[:, 2] - 0.5) ** 2
        + 10 * x[:, 3]
        + 5 * x[:, 4]
    )
    return x, y + rng.normal(size=n)


def waveform(n: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Breiman's Waveform: each of three classes is a noisy blend of two of three triangles."""
    triangles = np.maximum(0, 6 - abs(np.arange(1, 22) - np.array([[11], [15], [7]])))
    labels, blend = rng.integers(3, size=n), rng.random((n, 1))
    waves = blend * triangles[labels] + (1 - blend) * triangles[(labels + 1) % 3]
    return waves + rng.normal(size=waves.shape), labels
