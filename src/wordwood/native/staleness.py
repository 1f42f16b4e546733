"""Makes sure that the code which runs is the code that a result is named after."""

import hashlib
from collections.abc import Mapping
from functools import cache
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from wordwood.errors import InputError
from wordwood.native.sources import PACKAGE, kernel_digest


def source_digest(path: Path) -> str:
    """Of a module's source. A kernel that was compiled from other sources is refused."""
    if path.suffix != ".pyx":
        return hashlib.sha256(path.read_bytes()).hexdigest()[:12]
    digest, built = kernel_digest(path), path.with_name(path.stem + EXTENSION_SUFFIXES[0])
    if not built.exists() or digest.encode() not in built.read_bytes():
        raise InputError(f"{path} or its headers changed since it was compiled; run `make build`")
    return digest[:12]


def check_unchanged(code: Mapping[str, str]) -> None:
    for name, digest in code.items():
        if _loaded_digest(name) != digest:
            raise InputError(f"{name} changed after this job was planned; start the run again")


@cache
def _loaded_digest(name: str) -> str:
    return source_digest(PACKAGE / name)
