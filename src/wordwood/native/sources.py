"""The sources of a compiled kernel. setup.py runs this file too, so it imports no wordwood."""

import hashlib
import re
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
_INCLUDE = re.compile(r'^\s*(?:#\s*include|cdef extern from|include)\s+"([^"]+)"', re.MULTILINE)
_CIMPORT = re.compile(r"^from wordwood\.([\w.]+) cimport", re.MULTILINE)


def kernel_sources(pyx: Path) -> list[Path]:
    """`pyx` and all that it includes. Includes are written relative to the package."""
    found: set[Path] = set()
    pending = [pyx.resolve(), pyx.resolve().with_suffix(".pxd")]
    while pending:
        path = pending.pop()
        if path not in found and path.is_file():
            found.add(path)
            text = path.read_text(encoding="utf-8")
            pending += [PACKAGE / name for name in _INCLUDE.findall(text)]
            pending += [PACKAGE / f"{m.replace('.', '/')}.pxd" for m in _CIMPORT.findall(text)]
    return sorted(found)


def kernel_digest(pyx: Path) -> str:
    return hashlib.sha256(b"".join(path.read_bytes() for path in kernel_sources(pyx))).hexdigest()
