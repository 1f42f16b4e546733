"""CSV output that a spreadsheet shows and never runs."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

import numpy as np

from wordwood.store import atomic

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def as_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value


def write_rows(stream: TextIO, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(as_text, header))
    writer.writerows(map(as_text, row) for row in rows)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    with _opened(path) as stream:
        write_rows(stream, header, rows)


def fields(texts: Iterable[str]) -> np.ndarray:
    """Each as it stands in a row, for text that many rows or files repeat."""
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator="\r\n")
    writer.writerows([as_text(text)] for text in texts)
    return np.array([line[:-2] for line in lines], object)


def write_columns(path: Path, columns: Mapping[str, np.ndarray]) -> None:
    """Of numbers and of `fields`."""
    rows = zip(*(map(str, column.tolist()) for column in columns.values()), strict=True)
    with _opened(path) as stream:
        write_rows(stream, list(columns), [])
        stream.write("\n".join([*map(",".join, rows), ""]))


@contextmanager
def _opened(path: Path) -> Iterator[TextIO]:
    with (
        atomic(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream
