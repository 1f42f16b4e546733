"""The dataset keys that work on the names of files: a glob, and regular expressions."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase

from wordwood.datasets.names import canonical, some
from wordwood.errors import InputError


def chosen(names: Sequence[str], globs: Sequence[str]) -> list[bool]:
    """Whether each name, or its end from some folder on, matches a glob in any letter case."""
    plain = [canonical(glob).casefold().replace("\\", "/").removeprefix("./") for glob in globs]
    forms = [f"*/{form}" for glob in plain for form in {glob, glob.replace("**/", "")}]
    paths = ("/" + canonical(name).casefold().replace("\\", "/") for name in names)
    found = [not forms or any(fnmatchcase(path, form) for form in forms) for path in paths]
    if not any(found):
        raise InputError(
            f"`files` ({', '.join(globs)}) matches none of the images, such as {some(names, 3)}"
        )
    return found


def captured(names: Sequence[str], key: str, pattern: str) -> list[str]:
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
    found = [" ".join(filter(None, m.groups() or [m[0]])) if m else "" for m in matches]
    if not any(found):
        raise InputError(f"`{key}` ({pattern}) matches none of the names, such as {some(names, 3)}")
    return found
