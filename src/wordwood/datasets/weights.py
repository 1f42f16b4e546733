"""Weights that make up for imbalanced classes."""

import numpy as np

from wordwood.datasets.samples import Samples


def class_weights(samples: Samples, class_weight: str) -> np.ndarray | None:
    """With "balanced", a weight for each class that gives all the same total."""
    if class_weight != "balanced" or not samples.classes:
        return None
    counts = np.bincount(samples.targets, minlength=len(samples.classes))
    return len(samples) / (len(counts) * np.maximum(counts, 1))


def row_weights(samples: Samples, class_weight: str) -> np.ndarray:
    weights = class_weights(samples, class_weight)
    return np.ones(len(samples)) if weights is None else weights[samples.targets]
