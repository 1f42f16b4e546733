"""The dataset keys that work on the names of files: a glob, and regular expressions."""

import re
from collections import Counter
from collections.abc import Sequence
from pathlib import PurePosixPath

from wordwood.errors import InputError
from wordwood.names import canonical, some

_DEEPEST = 12  # folders that `**` stands for
_PROPOSALS = (
    r"^(.+?)[ ._-]*\(?\d+\)?\.\w+$",  # all before the last number: cat.12.jpg, obj7__35.png
    r"^(\D+?)[ ._(-]*\d",  # all before the first
    r"^([^ ._-]+)[ ._-]",  # the first word
    r"[ ._-]([^\d ._-]+)\.\w+$",  # the last word
)
# What cameras and scanners call their files says nothing of a class, and nor does a date.
_NO_CLASS = re.compile(
    r"(?i)_?(img|image|dsc[fn]?|pxl|pict?|photo|screen ?shot|whatsapp|scan|frame|gopr|dji|mvimg"
    r"|copy|train|test|val)(?![a-z]).*|.*(\d{6}|\d{4}.\d\d.\d\d).*"
)


def chosen(names: Sequence[str], globs: Sequence[str]) -> list[bool]:
    """Whether each name, or its end from some folder on, matches a glob in any letter case."""
    if not globs:
        return [True] * len(names)
    forms = {
        _plain(glob).replace("**/", "*/" * depth).replace("**", "*/" * depth + "*")
        for glob in globs
        for depth in range(_DEEPEST)
    }
    found = [any(map(PurePosixPath(_plain(name)).match, filter(None, forms))) for name in names]
    if not any(found):
        raise InputError(
            f"`files` ({', '.join(globs)}) matches none of the images, such as {some(names, 3)}"
        )
    return found


def _plain(path: str) -> str:
    return canonical(path).casefold().replace("\\", "/").removeprefix("./")


def captured(names: Sequence[str], key: str, pattern: str) -> list[str]:
    """`captures`, of which there must be some."""
    if not any(found := captures(names, key, pattern)):
        raise InputError(f"`{key}` ({pattern}) matches none of the names, such as {some(names, 3)}")
    return found


def captures(names: Sequence[str], key: str, pattern: str) -> list[str]:
    """What the brackets of `pattern` find in each name, or else all that it matches; "" if nothing.

    A pattern sees the file's own name, and its folders too if it has a slash.
    """
    try:
        expression = re.compile(canonical(pattern))
    except re.error as fault:
        raise InputError(f"`{key}` is not a regular expression ({fault})") from None
    paths = (canonical(name).replace("\\", "/") for name in names)
    whole = "/" in pattern.replace("[^/]", "")
    matches = (expression.search(path if whole else path.rpartition("/")[2]) for path in paths)
    return [" ".join(filter(None, m.groups() or [m[0]])) if m else "" for m in matches]


def proposed_pattern(names: Sequence[str]) -> str | None:
    """A `label_pattern` that sorts nearly all these names into classes of several each."""
    for pattern in _PROPOSALS:
        sizes = Counter(captures(names, "label_pattern", pattern))
        del sizes[""]
        shared = sum(size for size in sizes.values() if size > 1)
        if (
            2 <= len(sizes) <= len(names) / 3
            and shared >= 0.9 * len(names)
            and not any(map(_NO_CLASS.fullmatch, sizes))
        ):
            return pattern
    return None
