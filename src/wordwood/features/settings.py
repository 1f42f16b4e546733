"""The `features` section, whose keys and defaults depend on the encoding."""

from collections.abc import Mapping
from typing import Any

from wordwood.config import sections
from wordwood.errors import InputError

LOCAL = ("bovw", "vlad", "fisher")  # the encodings of SIFT descriptors
MAX_FEATURES = 1 << 22


def completed(given: Mapping[str, Any], encoding: str) -> dict[str, Any]:
    """The keys that apply to `encoding` ("vectors" for ready ones), given or by default."""
    return {
        key: given.get(key, schema.get("defaults", {}).get(encoding, schema["default"]))
        for key, schema in sections()["features"]["properties"].items()
        if encoding in schema.get("encodings", [encoding])
    } | {"encoding": encoding}


def point_length(settings: Mapping[str, Any]) -> int:
    """The values in a word of a SIFT encoding."""
    return (settings["pca"] or (400 if settings["colour"] else 128)) + 2 * settings["positions"]


def row_length(settings: Mapping[str, Any]) -> int:
    """The values in a row of a SIFT encoding, known before anything is learnt."""
    length = point_length(settings)
    per_word = {"bovw": 1, "vlad": length, "fisher": 2 * length}[settings["encoding"]]
    return sum(4**level for level in range(settings["pyramid"] + 1)) * settings["words"] * per_word


def check(settings: Mapping[str, Any]) -> None:
    """Refuse a point of the sweep whose keys do not go together."""
    if settings["encoding"] not in LOCAL:
        return
    if settings["sample"] < settings["words"]:
        raise InputError(
            f"features.sample ({settings['sample']}) is fewer descriptors than features.words "
            f"({settings['words']}); raise it to about 100 a word"
        )
    if settings["max_side"] <= 3 * settings["bin_size"]:
        raise InputError(
            f"features.max_side ({settings['max_side']}) leaves no room for a descriptor; raise it "
            f"above 3 × features.bin_size ({settings['bin_size']})"
        )
    if (length := row_length(settings)) > MAX_FEATURES:
        raise InputError(
            f"features: {settings['encoding']} would give {length:,} values an image, over the "
            f"limit of {MAX_FEATURES:,}; lower features.words, features.pyramid or features.pca"
        )
