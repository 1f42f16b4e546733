"""Charts, tables and pictures: what stages store for the browser, and what its pages show."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from wordwood.store import Format, State, StrPath

FIGURES = Format("figures")


@dataclass
class Axis:
    label: str
    column: str = ""  # gives the unit
    log: bool = False
    categories: Sequence[str] = ()  # at 0, 1, …


@dataclass
class Series:
    label: str
    x: Any  # numbers
    y: Any
    sd: Sequence[float] = ()
    joined: bool = True
    links: Sequence[tuple[str, str]] = ()  # each point's (href, description)
    apart: int = 0  # how many of the last points the line leaves out
    method: str = ""  # whose colour and marker it has


@dataclass
class Chart:
    title: str
    x: Axis
    y: Axis
    series: Sequence[Series]
    caption: str = ""


@dataclass
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]  # text, numbers and None; on a page, the Fields that show them
    csv_rows: Sequence[dict[str, Any]] = ()  # where the CSV holds more than is shown
    filters: Sequence[str] = ()  # columns that get a menu of their values
    folded: bool = False


@dataclass
class Pictures:
    pictures: Sequence[tuple[Any, str]]  # (a JPEG's bytes, or on a page its path; a caption)
    large: bool = False


@dataclass
class Section:
    title: str
    text: str = ""
    blocks: Sequence[Any] = ()  # a stored one has at most a Chart, a Table and Pictures
    href: str = ""


@dataclass
class Figures:
    """One page of the browser. A model's `trace` may return its `state()`."""

    title: str
    text: str
    sections: Sequence[Section]

    def state(self) -> State:
        sections = [
            {"title": own.title, "text": own.text} | dict(map(_stored, own.blocks))
            for own in self.sections
        ]
        return vars(self) | {"sections": sections}

    def save(self, path: StrPath) -> None:
        FIGURES.write(path, self.state())

    @classmethod
    def from_state(cls, state: State) -> Self:
        sections = [Section(s["title"], s.get("text", ""), _blocks(s)) for s in state["sections"]]
        return cls(state["title"], state["text"], sections)


def _stored(block: Chart | Table | Pictures) -> tuple[str, Any]:
    if isinstance(block, Table):
        rows = json.dumps([list(row) for row in block.rows], default=np.generic.item)
        return "table", {"header": list(block.header), "rows": rows}
    if isinstance(block, Pictures):
        pairs = ((np.frombuffer(bytes(jpeg), np.uint8), text) for jpeg, text in block.pictures)
        return "pictures", [{"caption": caption, "jpeg": jpeg} for jpeg, caption in pairs]
    lines = [
        {"label": line.label, "x": np.asarray(line.x, float), "y": np.asarray(line.y, float)}
        | {"method": line.method}
        for line in block.series
    ]
    labels = {"x_label": block.x.label, "y_label": block.y.label}
    return "curves", labels | {"x_log": block.x.log, "y_log": block.y.log, "lines": lines}


def _blocks(section: State) -> list[Any]:
    blocks: list[Any] = []
    if curves := section.get("curves"):
        x, y = (Axis(curves[f"{a}_label"], log=bool(curves.get(f"{a}_log"))) for a in "xy")
        series = []
        for line in curves["lines"]:
            points = np.array([line["x"], line["y"]], float)
            xs, ys = points[:, np.isfinite(points).all(axis=0)].tolist()
            series.append(Series(line["label"], xs, ys, method=line.get("method", "")))
        blocks.append(Chart(y.label, x, y, series))
    if table := section.get("table"):
        blocks.append(Table("The numbers", table["header"], json.loads(table["rows"])))
    if pictures := section.get("pictures"):
        blocks.append(Pictures([(own["jpeg"].tobytes(), own["caption"]) for own in pictures]))
    return blocks
