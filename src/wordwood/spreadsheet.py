"""Writes CSV in which a spreadsheet takes no text for a formula."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TextIO

import numpy as np

from wordwood.files import atomic

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def as_text(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return "'" + value
    return value


def write_rows(stream: TextIO, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write the header to a stream, and then each row as soon as it comes."""
    writer = _writer(lambda line: stream.write(line + "\n"))
    writer.writerow(map(as_text, header))
    writer.writerows(map(as_text, row) for row in rows)


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    """Write a CSV file, which appears only once it is complete."""
    with _open_atomically(path) as stream:
        write_rows(stream, header, rows)


def csv_fields(texts: Iterable[str]) -> np.ndarray:
    """Escape and quote texts for `write_columns`, once each however many rows repeat them."""
    lines: list[str] = []
    _writer(lines.append).writerows([as_text(text)] for text in texts)
    return np.array(lines, object)


def write_columns(path: Path, columns: Mapping[str, np.ndarray]) -> None:
    """Write a CSV file from columns of numbers or of `csv_fields`, faster than row by row."""
    texts_by_column = [map(str, column.tolist()) for column in columns.values()]
    lines = [",".join(row) + "\n" for row in zip(*texts_by_column, strict=True)]
    with _open_atomically(path) as stream:
        write_rows(stream, list(columns), [])
        stream.write("".join(lines))


def _writer(take_line: Callable[[str], object]) -> Any:
    """Return a CSV writer that hands on each line without its ending.

    The csv module may quote only the line breaks that are in its own line ending. A bare carriage
    return would start a new row in a spreadsheet, and that row could start with a formula.
    """
    stream = SimpleNamespace(write=lambda line: take_line(line.removesuffix("\r\n")))
    return csv.writer(stream, lineterminator="\r\n")


@contextmanager
def _open_atomically(path: Path) -> Iterator[TextIO]:
    with (
        atomic(path) as partial,
        partial.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream
