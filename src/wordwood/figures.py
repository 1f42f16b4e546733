"""Describes charts, tables and pictures as plain data.

A stage can store them in a file, and the results browser builds its pages out of them.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from wordwood.files import StrPath
from wordwood.store import Format, State

FIGURES = Format("figures", 2)


@dataclass
class Axis:
    """One axis of a chart."""

    label: str
    column: str = ""  # the summary column whose unit the values have, or the name of a unit
    log: bool = False
    categories: Sequence[str] = ()  # names that stand at the positions 0, 1, …


@dataclass
class Series:
    """One line, or one set of points, in a chart."""

    label: str
    x: Any  # a sequence or an array of numbers
    y: Any
    sd: Sequence[float | None] = ()  # each point's standard deviation, drawn as an error bar
    joined: bool = True  # whether a line joins the points
    links: Sequence[tuple[str, str]] = ()  # each point's link target and description
    apart: int = 0  # how many of the last points are not joined to the line
    method: str = ""  # the method whose colour and marker the series gets
    model: str = ""  # the path of the one model that all the points are of, which they lead to
    low: Sequence[float | None] = ()  # each point's 95% interval, drawn in place of its deviation
    high: Sequence[float | None] = ()
    notes: Sequence[str] = ()  # the text beside each point, which may be empty


@dataclass
class Chart:
    """Some series on a pair of axes."""

    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    caption: str = ""


@dataclass
class Table:
    """A table. Its rows hold text, numbers and None or, on a page, the `Field`s that show them."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    csv_rows: Sequence[dict[str, Any]] = ()  # the download, if that holds more than is shown
    filters: Sequence[str] = ()  # the columns that get a menu of their values
    folded: bool = False  # whether it is hidden until its title is clicked
    units: Sequence[str] = ()  # of each column's plain numbers, named as in `Axis.column`


@dataclass
class Pictures:
    """A row of pictures. Each is the bytes of a JPEG or, on a page, its path, with a caption."""

    pictures: Sequence[tuple[Any, str]]
    large: bool = False
    samples: Sequence[str] = ()  # the name of the sample that each one shows, if they show samples


@dataclass
class Section:
    """A heading, a paragraph, and the blocks below them.

    A section that is to be stored can have one `Chart`, one `Table` and one `Pictures` at most.
    """

    title: str
    text: str = ""
    blocks: Sequence[Any] = ()
    href: str = ""  # where the heading links to


@dataclass
class Figures:
    """One page of the browser. A model's `trace` may return its `state()`.

    Only the data are stored. Titles of blocks, links and the like are added when it is shown.
    """

    title: str
    text: str
    sections: Sequence[Section]

    def state(self) -> State:
        sections = [_section_state(section) for section in self.sections]
        return {"title": self.title, "text": self.text, "sections": sections}

    def save(self, path: StrPath) -> None:
        FIGURES.write(path, self.state())

    @classmethod
    def from_state(cls, state: State) -> Self:
        sections = [_restore_section(section) for section in state["sections"]]
        return cls(state["title"], state["text"], sections)


def _section_state(section: Section) -> State:
    state: State = {"title": section.title, "text": section.text}
    for block in section.blocks:
        if isinstance(block, Table):
            state["table"] = _table_state(block)
        elif isinstance(block, Pictures):
            state["pictures"] = _pictures_state(block)
        else:
            state["curves"] = _chart_state(block)
    return state


def _table_state(table: Table) -> State:
    # The rows mix text and numbers, which JSON can hold and an HDF5 dataset cannot.
    rows = json.dumps([list(row) for row in table.rows], default=np.generic.item)
    return {"header": list(table.header), "rows": rows, "units": list(table.units)}


def _pictures_state(block: Pictures) -> list[State]:
    names = block.samples or [""] * len(block.pictures)
    return [
        {"caption": caption, "jpeg": np.frombuffer(bytes(jpeg), np.uint8), "sample": name}
        for (jpeg, caption), name in zip(block.pictures, names, strict=True)
    ]


def _chart_state(chart: Chart) -> State:
    lines = [
        {
            "label": series.label,
            "x": np.asarray(series.x, float),
            "y": np.asarray(series.y, float),
            "method": series.method,
            "model": series.model,
        }
        for series in chart.series
    ]
    return {
        "x_label": chart.x.label,
        "y_label": chart.y.label,
        "x_unit": chart.x.column,
        "y_unit": chart.y.column,
        "x_log": chart.x.log,
        "y_log": chart.y.log,
        "lines": lines,
    }


def _restore_section(state: State) -> Section:
    """Rebuild a section, with its chart first, then its table, and then its pictures."""
    blocks: list[Chart | Table | Pictures] = []
    if state.get("curves"):
        blocks.append(_restore_chart(state["curves"]))
    if state.get("table"):
        table = state["table"]
        rows = json.loads(table["rows"])
        blocks.append(Table("The numbers", table["header"], rows, units=table.get("units", ())))
    if state.get("pictures"):
        pairs = [(picture["jpeg"].tobytes(), picture["caption"]) for picture in state["pictures"]]
        names = [picture.get("sample", "") for picture in state["pictures"]]
        blocks.append(Pictures(pairs, samples=names if any(names) else ()))
    return Section(state["title"], state.get("text", ""), blocks)


def _restore_chart(state: State) -> Chart:
    """Rebuild a chart, without any points that are not finite. Its title is its y label."""
    x_axis = Axis(state["x_label"], state.get("x_unit", ""), log=bool(state.get("x_log")))
    y_axis = Axis(state["y_label"], state.get("y_unit", ""), log=bool(state.get("y_log")))
    series = []
    for line in state["lines"]:
        points = np.array([line["x"], line["y"]], float)
        is_finite = np.isfinite(points).all(axis=0)
        x, y = points[:, is_finite].tolist()
        method = line.get("method", "")
        series.append(Series(line["label"], x, y, method=method, model=line.get("model", "")))
    return Chart(y_axis.label, x_axis, y_axis, series)
