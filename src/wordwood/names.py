"""Comparing, ordering and quoting the names of files and classes, which stay as typed."""

import hashlib
import json
import re
import string
import unicodedata
from collections import Counter
from collections.abc import Sequence
from typing import Any

_DIGITS = re.compile(r"(\d+)")


def canonical(name: str) -> str:
    """One spelling for both Unicode forms of an accent."""
    return unicodedata.normalize("NFC", name)


def natural(name: str) -> tuple[list[str | int], str]:
    """A sort key that puts 2.jpg before 10.jpg, whatever the letter case."""
    parts = _DIGITS.split(canonical(name).casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def plain_number(name: str) -> str:
    """7 for 7.0, as programs and spreadsheets write either. Any other name stays as it is."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", name)


def loosely(name: str) -> str:
    """Without what typing slips change: letter case, width, spacing and a full stop."""
    return re.sub(r"[\s_]|\.0*$", "", plain_number(unicodedata.normalize("NFKC", name).casefold()))


def look_alikes(names: Sequence[str]) -> list[str]:
    plain = {name: loosely(name) for name in names}
    counts = Counter(plain.values())
    letters = string.ascii_letters  # a and A are rightly two classes
    return [n for n in names if counts[plain[n]] > 1 and not (len(n) == 1 and n in letters)]


def some(names: Sequence[str], limit: int = 5) -> str:
    """The first few names, for a message."""
    more = f" and {len(names) - limit:,} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + more


def slug(name: str) -> str:
    """A folder name that is safe in a shell, a wildcard and a URL, and distinct for each name."""
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    safe = re.sub(r"[^\w.-]+", "_", plain).strip("._-")[:60]
    return safe if safe and safe == name else f"{safe}_{short_hash(name)[:6]}"


def short_hash(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def file_name(name: str) -> str:
    """The name itself, if a file can have it."""
    fit = name.isprintable() and not re.search(r"^[.\s]|[/\\]", name) and len(name.encode()) < 200
    return name if fit else slug(name)
