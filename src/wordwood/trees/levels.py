"""A forest's diagnostics by level, from the record kept while its trees grew.

The record is trees × levels × (nodes, weight, weight × impurity, weight × gain, seconds).
"""

from collections.abc import Sequence

import numpy as np

from wordwood.store import State


def totals(records: Sequence[np.ndarray], depth: int | None) -> np.ndarray:
    """levels × 5, summed over all trees, as if they had been grown to `depth` only."""
    length = max(record.shape[1] for record in records)
    total = np.zeros((length if depth is None else min(length, depth + 1), 5))
    for record in records:
        part = record.sum(axis=0)[: len(total)]
        total[: len(part)] += part
    if depth is not None:
        total[depth:, 3:] = 0
    return total[total[:, 0] > 0]  # other trees of a block may be deeper than these


def seconds(total: np.ndarray) -> float:
    return float(total[:, 4].sum())


def diagnostics(total: np.ndarray) -> State:
    """E(F, l), G(F, l), NNP and NSP of the thesis, as docs/methods/forest.md defines them."""
    nodes, weight, impurity, gain, _ = total.T
    return {
        "entropy": impurity / weight,
        "gain": gain / weight,
        "missing_nodes": 1 - nodes / nodes[0] * 0.5 ** np.arange(len(total)),
        "samples_reaching": weight / weight[0],
    }
