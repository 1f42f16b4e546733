"""Work that is no job's result, such as surveys and pages, kept until what it rests on changes."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from wordwood.errors import InputError
from wordwood.store import Format, State

CACHE = Format("cache")


def remembered(
    path: Path | None,
    rests_on: Any,
    make: Callable[[], State],
    usable: Callable[[State], bool] = bool,
) -> State:
    """What `make` gives. The file at `path` holds it for the last value of `rests_on` alone."""
    if path is None:
        return make()
    key = hashlib.sha256(ascii(rests_on).encode()).hexdigest()
    with suppress(InputError):  # absent or damaged: make it again
        if (old := CACHE.read(path)).get("key") == key and usable(old["found"]):
            return old["found"]
    path.unlink(missing_ok=True)
    found = make()
    CACHE.write(path, {"key": key, "found": found})
    return found
