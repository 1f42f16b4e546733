"""Rows of tables as spreadsheets save them."""

import csv
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing, suppress
from itertools import islice, pairwise

import numpy as np

from wordwood.datasets.table_files import Sheet, sheets
from wordwood.errors import InputError
from wordwood.names import canonical, some
from wordwood.spreadsheet import as_text

SEPARATORS = ",;\t|"
MAX_TITLE_LINES = 50
TRAIN_WORDS = ("train", "training")
TEST_WORDS = ("test", "testing")
VALIDATION_WORDS = ("val", "valid", "validation")
Row = tuple[int, list[str]]  # its line, from 1, and its cells


def key(name: str) -> str:
    """What column names are matched by."""
    return canonical(name).strip().casefold()


def spellings(*names: str) -> tuple[str, ...]:
    """Each name with its words joined in the usual ways."""
    return tuple(dict.fromkeys(n.replace(" ", joint) for n in names for joint in ("", *"_ -.")))


class TableFile:
    """A table whose header is the first row of several cells that has one of `names`."""

    def __init__(self, path: str, names: Collection[str], hint: str) -> None:
        self.path = path
        found = [(sheet, head) for sheet in sheets(path) if (head := _header(sheet, names))]
        if not found:
            raise InputError(f"{path}: found no header row with {hint}{_first_row(path)}")
        found = [pair for pair in found if sum(map(bool, pair[1][2])) > 1] or found
        if len(found) > 1:
            titles = some([str(sheet.name) for sheet, _ in found])
            raise InputError(f"{path}: the sheets {titles} could each be the table; keep just one")
        ((self._sheet, (self._header_line, self.separator, cells)),) = found
        self.notes = self._sheet.notes
        self.header = [_typed(cell) for cell in cells]
        self._keys = [key(name) for name in self.header]
        if twice := sorted({k for k in _repeated(self._keys) if k}):
            raise InputError(f"{path}: several columns are named {some(twice)}; rename them")

    def column(self, *names: str) -> int | None:
        """The first of these names that the table has."""
        return next((self._keys.index(key(n)) for n in names if key(n) in self._keys), None)

    def columns(self, names: Sequence[str]) -> list[int]:
        number = {name: index for index, name in enumerate(self._keys)}
        if missing := [name for name in names if key(name) not in number]:
            raise InputError(
                f"{self.path}: has no column {some(missing)}; it has {some(self.header, 20)}"
            )
        return [number[key(name)] for name in names]

    def rows(self) -> Iterator[Row]:
        """The rows below the header, each as wide as it. Empty rows are passed over."""
        width, count, line = len(self.header), 0, self._header_line
        first = next(index for index, name in enumerate(self.header) if name)
        with closing(self._sheet.lines()) as text:  # type: ignore[type-var]
            body = islice(text, self._header_line, None)
            reader = csv.reader(body, delimiter=self.separator, skipinitialspace=True, strict=True)
            try:
                for cells in reader:
                    start, line = line + 1, self._header_line + reader.line_num
                    if not any(map(str.strip, cells)):
                        continue
                    if any(map(str.strip, cells[width:])):
                        raise self.fault(
                            start,
                            f"has {len(cells)} cells but the header has {width}; put quotes "
                            f"around text that holds {self.separator!r}",
                        )
                    cells = cells[:width] + [""] * (width - len(cells))
                    # Tables that were joined end to end repeat their header.
                    if cells[first] != self.header[first] or list(map(key, cells)) != self._keys:
                        count += 1
                        yield start, cells
            except csv.Error as fault:
                raise self.fault(line + 1, f"{fault}; check its quotes") from None
        if not count:
            raise InputError(f"{self.path}: has a header but no rows")

    def texts(self, rows: Sequence[Row], column: int, required: bool = True) -> list[str]:
        values = [_typed(cells[column]) for _, cells in rows]
        if required and "" in values:
            line = rows[values.index("")][0]
            raise self.fault(line, f"`{self.header[column]}` is empty; fill it in or drop the row")
        return values

    def fault(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}")


def given_sides(words: Sequence[str], path: str, lines: Sequence[int] | None = None) -> np.ndarray:
    """0 for a training row, 1 for a test row, and -1 for validation rows beside test rows."""
    spelling = {word: key(word) for word in dict.fromkeys(words)}
    has_test = any(word in TEST_WORDS for word in spelling.values())
    side = dict.fromkeys(TRAIN_WORDS, 0) | dict.fromkeys(TEST_WORDS, 1)
    side |= dict.fromkeys(VALIDATION_WORDS, -1 if has_test else 1)
    for word in spelling:
        if spelling[word] not in side:
            index = words.index(word)
            place = f"line {lines[index]}" if lines else f"row {index + 1}"
            raise InputError(f"{path}, {place}: `split` is {word!r}; write train or test")
    return np.array([side[spelling[word]] for word in words], np.int8)


def _header(sheet: Sheet, names: Collection[str]) -> tuple[int, str, list[str]] | None:
    """(line, separator, cells)"""
    wanted, found = set(map(key, names)), []
    for number, line in enumerate(islice(sheet.lines(), MAX_TITLE_LINES), 1):
        for separator in SEPARATORS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
                if wanted & set(map(key, cells)):
                    found.append((-sum(map(bool, cells)), number, separator, cells))
        if found and min(found)[0] < -1:
            break
    return min(found)[1:] if found else None


def _first_row(path: str) -> str:
    rows = (
        line.strip() for sheet in sheets(path) for line in islice(sheet.lines(), MAX_TITLE_LINES)
    )
    first = next((row for row in rows if any(mark in row for mark in SEPARATORS)), None)
    return f" (it starts: {first[:200]})" if first else ""


def _typed(cell: str) -> str:
    """A cell's text, without the apostrophe that guards a would-be formula."""
    text = cell.strip()
    return text[1:] if text[:1] == "'" and as_text(text[1:]) == text else text


def _repeated(names: Sequence[str]) -> Iterator[str]:
    return (a for a, b in pairwise(sorted(names)) if a == b)
