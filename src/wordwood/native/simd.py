"""Which instruction set the kernels use."""

import os
from functools import cache

from wordwood.errors import InputError
from wordwood.native._cpu import asked, supports

PATHS = ("portable", "neon", "avx2", "avx512")  # in the order of simd.h


def available() -> list[str]:
    """The paths that this CPU runs, slowest first."""
    return [name for code, name in enumerate(PATHS) if supports(code)]


def chosen() -> int:
    """The `simd` argument of a kernel: the fastest path, unless WORDWOOD_SIMD names another."""
    return _code(asked())


@cache
def _code(text: bytes) -> int:
    name, paths = os.fsdecode(text).lower() or "auto", available()
    if name != "auto" and name not in paths:
        raise InputError(f"simd: this CPU cannot run {name!r}; use auto, {', '.join(paths)}")
    return PATHS.index(paths[-1] if name == "auto" else name)
