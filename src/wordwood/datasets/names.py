"""Comparing, ordering and quoting the names of files and classes, which stay as typed."""

import re
import unicodedata
from collections.abc import Sequence

_DIGITS = re.compile(r"(\d+)")


def canonical(name: str) -> str:
    """One spelling for both Unicode forms of an accent."""
    return unicodedata.normalize("NFC", name)


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts 2.jpg before 10.jpg, whatever the letter case."""
    parts = _DIGITS.split(canonical(name).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def some(names: Sequence[str], limit: int = 5) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more
