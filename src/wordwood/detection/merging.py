"""From the many windows that hit an object to one scored box."""

import numpy as np

from wordwood.detection._overlaps import find_owners

SAME_OBJECT = 0.4  # intersection over union
PART_OF = 0.3  # intersection over the smaller box


def merge(boxes: np.ndarray, margins: np.ndarray) -> np.ndarray:
    """n × (x1, y1, x2, y2, score), best first.

    Hits gather around the strongest. A group's box is their weighted mean and its score their
    total weight, so both the number of hits and their margins count. A box that covers
    much of a better one, or lies partly within it, is dropped.
    """
    order = np.argsort(-margins, kind="stable")
    boxes, weights = boxes[order], 1 + margins[order].astype(np.float64)
    _, group = np.unique(find_owners(boxes, SAME_OBJECT, False), return_inverse=True)
    scores = np.bincount(group, weights)
    means = [np.bincount(group, weights * edge) / scores for edge in boxes.T]
    merged = np.column_stack([*means, scores])
    merged = merged[np.argsort(-merged[:, 4], kind="stable")]
    owners = find_owners(np.ascontiguousarray(merged[:, :4]), PART_OF, True)
    return merged[owners == np.arange(len(merged))]
