"""Tables of attributes: one sample a row, with numeric and categorical columns."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np

from wordwood.datasets.tables import Row, TableFile
from wordwood.errors import InputError
from wordwood.names import canonical, plain_number

CHUNK_CELLS = 1 << 18
MAX_CATEGORIES = 10_000
_NUMERIC = re.compile(r"[\s(<>$€£+\-−.,]*\d")  # meant as a number, however it is written
_MARKED = re.compile(r"\s*[+-]?\d*[.,]\d+([eE][+-]?\d+)?\s*")
_THOUSANDS = re.compile(r"\s*[+-]?[1-9]\d{0,2}[.,]\d{3}\s*")
_WHOLE = re.compile(r"\s*(\d{1,30})([.,]0)?\s*")
_COUNTER = re.compile(
    r"(?i:(.*[\W_])?(id|uid|idx|index)|(row|line|sample|record|case|serial|obs|s)?[\W_]*"
    r"(id|no|nr|num|number)\.?|row|line|record|obs|#|unnamed: 0)|.*[a-z]I[dD]"
)
_SWAP_MARKS = str.maketrans(",.", ".,")


class Attributes:
    """Turns a table's rows into numbers. A category's number is its order of first appearance."""

    def __init__(self, table: TableFile, columns: list[int]) -> None:
        self.table, self.columns = table, columns
        self.categories: dict[int, dict[str, int]] = {}  # by position in `columns`
        self.settled = False  # if so, every new category gets the one number after the last
        rows, step = table.rows(), max(1, CHUNK_CELLS // len(table.header))
        batches = iter(lambda: list(islice(rows, step)), [])
        self.head = next(batches)
        self.batches = chain([self.head], batches)
        self.decimal = _decimal_mark(self.head, table.separator)

    @classmethod
    def inferred(
        cls,
        table: TableFile,
        columns: list[int],
        target: int,
        categorical: Sequence[int],
        numeric: Sequence[int],
    ) -> "Attributes":
        """Columns are categorical if they are named so, or if their first rows hold no number."""
        attributes = cls(table, columns)
        for position, column in enumerate(columns):
            cells = (row[column] for _, row in attributes.head)
            if column in categorical:
                attributes.categories[position] = {}
            elif column in numeric:
                continue
            elif _is_identifier(table.header[column], attributes.head, column, target):
                raise InputError(
                    f"{table.path}: `{table.header[column]}` numbers the rows, like an identifier, "
                    "and would give away labels that come in order; list it under `ignore`, or "
                    "under `numeric` to learn from it"
                )
            elif not any(map(_NUMERIC.match, cells)):
                attributes.categories[position] = {}
                distinct = len(set(table.texts(attributes.head, column)))
                if distinct > max(20, len(attributes.head) / 2):
                    raise InputError(
                        f"{table.path}: `{table.header[column]}` is text that seldom repeats, like "
                        "a name; list it under `ignore`, or under `categorical` to learn from it"
                    )
        return attributes

    @classmethod
    def like(cls, table: TableFile, layout: Mapping[str, Any]) -> "Attributes":
        """With the columns and categories of another table."""
        attributes = cls(table, table.columns(layout["columns"]))
        attributes.settled = True
        for position, names in zip(layout["categorical"], layout["categories"], strict=True):
            attributes.categories[position] = {
                canonical(str(n)): code for code, n in enumerate(names)
            }
        return attributes

    def layout(self) -> dict[str, Any]:
        return {
            "columns": [self.table.header[column] for column in self.columns],
            "categorical": list(self.categories),
            "categories": [list(codes) for codes in self.categories.values()],
        }

    def values(self, rows: list[Row]) -> np.ndarray:
        values = np.empty((len(rows), len(self.columns)))
        numeric = [p for p in range(len(self.columns)) if p not in self.categories]
        values[:, numeric] = self._numbers(rows, [self.columns[p] for p in numeric])
        for position, codes in self.categories.items():
            names = map(canonical, self.table.texts(rows, self.columns[position]))
            if self.settled:
                known = {plain_number(name): code for name, code in codes.items()} | codes
                found = [known.get(n, known.get(plain_number(n), len(codes))) for n in names]
            else:
                found = [codes.setdefault(name, len(codes)) for name in names]
            values[:, position] = found
            if len(codes) > MAX_CATEGORIES:
                raise InputError(
                    f"{self.table.path}: `{self.table.header[self.columns[position]]}` has over "
                    f"{MAX_CATEGORIES:,} categories; list it under `ignore`"
                )
        return values

    def _numbers(self, rows: list[Row], columns: list[int]) -> np.ndarray:
        cells = [row[column] for _, row in rows for column in columns]
        if self.decimal == ",":
            cells = [cell.translate(_SWAP_MARKS) for cell in cells]
        try:
            values = np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            values = np.array([_float_or_nan(cell) for cell in cells])
        if np.isfinite(values).all():
            return values.reshape(len(rows), len(columns))
        row, position = divmod(int(np.isfinite(values).argmin()), len(columns))
        line, cell = rows[row][0], rows[row][1][columns[position]].strip()
        name = self.table.header[columns[position]]
        if not cell:
            raise self.table.fault(line, f"`{name}` is empty or the row is short; fill it in")
        raise self.table.fault(
            line,
            f"`{name}` is {cell!r}, not a plain finite number with {self.decimal!r} as its decimal "
            "mark; correct it, or list the column under `categorical` or `ignore`",
        )


def table_chunks(path: str, layout: Mapping[str, Any]) -> Iterator[np.ndarray]:
    """The attributes that `layout` names, from any table that has them."""
    attributes = Attributes.like(table_like(path, layout), layout)
    return map(attributes.values, attributes.batches)


def table_like(path: str, layout: Mapping[str, Any]) -> TableFile:
    if "columns" not in layout:
        raise InputError(f"{path}: the training vectors were not a table, so this cannot be one")
    return TableFile(path, layout["columns"], f"the training column `{layout['columns'][0]}`")


def _is_identifier(name: str, rows: list[Row], column: int, target: int) -> bool:
    """Whole numbers that are named like one and seldom repeat, or that count labels in order."""
    named, labels = _COUNTER.fullmatch(name), {}
    for count, (_, cells) in enumerate(rows, 1):
        if not (whole := _WHOLE.fullmatch(cells[column])):
            return False
        labels[int(whole[1])] = cells[target].strip()
        if not named and len(labels) < count:
            return False
    if named:
        return len(labels) > max(2, len(rows) / 2)
    changes = sum(labels[a] != labels[b] for a, b in pairwise(sorted(labels)))
    by_chance = len(rows) - sum(size**2 for size in Counter(labels.values()).values()) / len(rows)
    return (
        len(rows) > 20 and max(labels) - min(labels) < 1.5 * len(rows) and changes <= by_chance / 2
    )


def _decimal_mark(rows: list[Row], separator: str) -> str:
    """If every mark might group thousands, the choice is the one that gets 1,234 refused.

    Semicolons come from countries that write that number 1.234, so there this is refused too.
    """
    marked = [cell for cell in {c for _, row in rows for c in row} if _MARKED.fullmatch(cell)]
    sure = [cell for cell in marked if not _THOUSANDS.fullmatch(cell)]
    if sure:
        return "," if all("," in cell for cell in sure) else "."
    return "," if separator == ";" and any("." in cell for cell in marked) else "."


def _float_or_nan(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return np.nan
