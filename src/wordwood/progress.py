"""Progress of long loops, on the terminal even when a job's output goes to its log."""

import sys
from collections.abc import Iterable
from typing import TextIO, TypeVar

from tqdm import tqdm

T = TypeVar("T")

terminal: TextIO | None = None


def track(items: Iterable[T], what: str, total: int | None = None) -> Iterable[T]:
    """Yield `items`, with a progress bar once the loop has taken a few seconds."""
    stream = terminal or sys.stderr
    interval = 0.5 if stream.isatty() else 15
    return tqdm(items, what, total, file=stream, delay=3, mininterval=interval, leave=False)
