"""Progress of long loops, on the terminal even when a job's output goes to its log."""

import sys
import time
from collections.abc import Iterable, Iterator, Sized
from typing import TextIO, TypeVar

T = TypeVar("T")
_QUIET_SECONDS = 3

terminal: TextIO | None = None


def track(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, with a progress bar once the loop has taken a few seconds."""
    remaining, due = iter(items), time.monotonic() + _QUIET_SECONDS
    total = len(items) if isinstance(items, Sized) else total
    for done, item in enumerate(remaining, 1):
        yield item
        if time.monotonic() > due and done != total:
            from tqdm import tqdm  # here, as it would be a fifth of a short job's time

            stream = terminal or sys.stderr
            live = stream.isatty()
            interval = 0.5 if live else 15
            yield from tqdm(
                remaining, what, total, not live, stream, initial=done, mininterval=interval
            )
