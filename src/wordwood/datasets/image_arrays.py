"""Images that users give as arrays."""

import numpy as np
from numpy.typing import ArrayLike

from wordwood.errors import InputError


def checked_image(image: ArrayLike, name: str) -> np.ndarray:
    array = np.ascontiguousarray(image)
    if (
        array.dtype != np.uint8
        or array.ndim < 2
        or array.shape[2:] not in ((), (3,))
        or not array.size
    ):
        raise InputError(
            f"{name} is {array.dtype} of shape {array.shape}; give uint8 arrays (0 to 255) that "
            "are H × W or H × W × 3, as `wordwood.read_image` returns"
        )
    return array
