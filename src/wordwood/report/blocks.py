"""What pages are made of. Each block has a macro of its name in templates/blocks.html.

Every `href` and `src` is relative to reports/.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from wordwood.evaluation.summary import Record
from wordwood.report.wording import written


@dataclass
class Field:
    """One cell of a table. `value` is what it sorts by and what its CSV holds."""

    text: str
    value: Any = None
    href: str = ""
    bar: float | None = None  # from 0 to 1
    badge: str = ""

    @property
    def numeric(self) -> bool:
        return isinstance(self.value, int | float) and not isinstance(self.value, bool)


def field_of(value: Any, column: str = "", href: str = "", bar: bool = False) -> Field:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return Field("–")
    return Field(written(column, value), value, href, value if bar else None)


@dataclass
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Field]]
    records: Sequence[Record] = ()  # the CSV, where it holds more than is shown
    filters: Sequence[str] = ()  # columns that get a menu of their values
    folded: bool = False

    @property
    def numeric(self) -> list[bool]:
        return [any(row[i].numeric for row in self.rows) for i in range(len(self.header))]


@dataclass
class Axis:
    label: str
    column: str = ""  # gives the unit
    log: bool = False
    categories: Sequence[str] = ()  # at 0, 1, …


@dataclass
class Series:
    label: str
    x: Sequence[float]
    y: Sequence[float]
    sd: Sequence[float] = ()
    joined: bool = True
    links: Sequence[tuple[str, str]] = ()  # each point's (href, description)
    apart: int = 0  # how many of the last points the line leaves out


@dataclass
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    caption: str = ""


@dataclass
class HeatMap:
    title: str
    row_label: str
    column_label: str
    rows: Sequence[str]
    columns: Sequence[str]
    unit: str  # the column whose unit the shades have
    shades: dict[tuple[int, int], float]
    values: dict[tuple[int, int], float]  # what its CSV holds
    fields: dict[tuple[int, int], Field]  # empty where it is too large to be a table
    drawn: bool = True  # whether it is also a figure

    @cached_property
    def _ends(self) -> tuple[float, float]:
        return 0 if self.unit == "share" else min(self.shades.values()), max(self.shades.values())

    def depth(self, row: int, column: int) -> float:
        """How dark a cell is, from 0 to 1."""
        low, high = self._ends
        return round((self.shades[row, column] - low) / ((high - low) or 1), 2)


@dataclass
class Card:
    label: str
    value: str
    notes: Sequence[str] = ()
    href: str = ""
    meter: tuple[float, float] | None = None  # a share, and its chance level
    links: Sequence[tuple[str, str]] = ()


@dataclass
class Cards:
    cards: Sequence[Card]


@dataclass
class Facts:
    title: str
    facts: dict[str, Any]


@dataclass
class Links:
    links: Sequence[tuple[str, str]]  # (href, text)


@dataclass
class Listing:
    title: str
    text: str


@dataclass
class Pictures:
    pictures: Sequence[tuple[str, str]]  # (src, caption)
    large: bool = False


@dataclass
class Word:
    number: int
    note: str
    sheet: str  # a picture that holds the patches of several words
    row: int
    commonest: str
    href: str


@dataclass
class Words:
    words: Sequence[Word]
    rows: int  # of each sheet


@dataclass
class Section:
    title: str
    text: str = ""
    blocks: Sequence[Any] = ()
    href: str = ""


@dataclass
class Page:
    path: str
    title: str
    lead: str = ""
    crumbs: Sequence[tuple[str, str]] = ()  # (href, text) of the pages above
    tabs: Sequence[tuple[str, str]] = ()
    sections: Sequence[Section] = ()
    template: str = "page.html"
    context: dict[str, Any] = field(default_factory=dict)
