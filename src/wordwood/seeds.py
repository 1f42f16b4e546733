"""Randomness that comes from identity, so that no draw depends on cores or job order."""

import hashlib

import numpy as np


def derive(*identity: int | str) -> int:
    """A 63-bit seed for an identity such as (seed, "sample", image name)."""
    text = "\0".join(map(str, identity)).encode(errors="surrogateescape")
    return int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), "little") >> 1


def generator(*identity: int | str) -> np.random.Generator:
    return np.random.default_rng(derive(*identity))
