"""The rules of a vote: which members vote, and with what weight."""

import numpy as np

from wordwood.datasets.weights import row_weights
from wordwood.methods.selective.train import select_members

# A member's weight grows this little with its validation accuracy, so the better side wins a tie.
_TIE_BREAK = 1e-3


def weigh(
    rule: str, votes: np.ndarray, labels: np.ndarray, by_class: np.ndarray | None
) -> np.ndarray:
    """Each member's weight, or 0, from its ballots on validation rows: members × rows × classes."""
    counts, n_classes = row_weights(labels, by_class), votes.shape[2]
    accuracy = (votes[:, np.arange(len(labels)), labels] @ counts + 1) / (counts.sum() + 2)
    if rule == "weighted":  # the log-odds are the best weights for independent voters
        return np.maximum(np.log(accuracy / (1 - accuracy) * (n_classes - 1)), _TIE_BREAK)
    weights = 1 + _TIE_BREAK * accuracy
    if rule == "selective":
        chosen = select_members(votes * weights[:, None, None].astype(np.float32), labels, by_class)
        weights *= np.isin(np.arange(len(weights)), chosen)
    return weights
