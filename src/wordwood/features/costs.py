"""Nominal seconds to encode an ordinary photo, by which selection tells the cheaper candidate.

A measured time would make the choice differ from run to run. These follow one AVX-512 core.
"""

from collections.abc import Mapping
from typing import Any

from wordwood.features.settings import point_length

DECODING = 4e-4


def of_words(settings: Mapping[str, Any]) -> float:
    patches = 1.2 * (settings["max_side"] / settings["step"]) ** 2
    describing = (3 if settings["colour"] else 1) * (1.6e-7 if settings["pca"] else 1e-7)
    product = 5e-11 if settings["encoding"] == "fisher" else 2.5e-12
    return DECODING + patches * (describing + product * settings["words"] * point_length(settings))


def of_network(graph_bytes: int, shape: tuple[int, int], precision: str) -> float:
    """As for a transformer, which uses each weight once for each patch."""
    byte_seconds = 2.2e-14 if precision == "int8" else 1.5e-14
    return DECODING + byte_seconds * graph_bytes * shape[0] * shape[1]
