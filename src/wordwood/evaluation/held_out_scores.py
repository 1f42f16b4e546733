"""The file in which a method stores exact held-out scores, beside its model."""

import numpy as np

from wordwood.files import StrPath
from wordwood.store import Format

HELD_OUT_SCORES = Format("held-out scores")
HELD_OUT_FILE = "held_out.h5"


def write_held_out_scores(path: StrPath, scores: np.ndarray) -> None:
    """Write a matrix with a row for each training sample, in their order."""
    HELD_OUT_SCORES.write(path, {"scores": scores})
