"""Choosing a fusion's members and their weights, from held-out scores."""

from collections.abc import Callable, Mapping

import numpy as np


def centred(scores: np.ndarray) -> np.ndarray:
    return scores - scores.mean(axis=1, keepdims=True)


def fuse(
    held_out: Mapping[int, np.ndarray], most: int, merit: Callable[[np.ndarray], float]
) -> tuple[dict[int, float], np.ndarray]:
    """(each member's weight, their summed scores), of two or more of these models, best first.

    A weight gives a model's scores a deviation of 1. The first is joined by the one that adds most,
    and others follow for as long as they add anything.
    """
    weights = {key: 1 / (float(centred(own).std()) or 1) for key, own in held_out.items()}
    scaled = {key: weights[key] * centred(own) for key, own in held_out.items()}
    members = [next(iter(scaled))]
    total = scaled.pop(members[0])
    while scaled and len(members) < most:
        merits = {key: merit(total + own) for key, own in scaled.items()}
        best = max(merits, key=merits.__getitem__)
        if members[1:] and merits[best] <= merit(total):
            break
        members.append(best)
        total = total + scaled.pop(best)
    return {key: weights[key] for key in members}, total
