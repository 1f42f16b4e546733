"""Which pictures a detector is validated on."""

import numpy as np

from wordwood.errors import InputError
from wordwood.seeds import derive

HELD_SHARE = 1 / 6


def hold_out(digests: np.ndarray, fewest: int, what: str, seed: int) -> np.ndarray:
    """True for the pictures to validate on. Those with equal digests stay together."""
    distinct = np.unique(digests)
    if len(distinct) < fewest:
        raise InputError(
            f"{what}: training and validation need at least {fewest} different pictures, "
            f"and there are {len(distinct)}"
        )
    order = np.argsort([derive(seed, "held", digest) for digest in distinct.tolist()])
    return np.isin(digests, distinct[order[: max(1, round(HELD_SHARE * len(distinct)))]])
