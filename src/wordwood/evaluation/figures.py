"""Curves, tables and pictures that a stage or a model's `trace` hands to the results browser."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wordwood.store import Format, State, StrPath

FIGURES = Format("figures")


@dataclass(frozen=True)
class Line:
    label: str
    x: ArrayLike
    y: ArrayLike

    def state(self) -> State:
        return {"label": self.label, "x": np.asarray(self.x, float), "y": np.asarray(self.y, float)}


@dataclass(frozen=True)
class Curves:
    x_label: str
    y_label: str
    lines: Sequence[Line]
    x_log: bool = False
    y_log: bool = False

    def state(self) -> State:
        return vars(self) | {"lines": [line.state() for line in self.lines]}


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]  # of text, numbers and None

    def state(self) -> State:
        rows = json.dumps([list(row) for row in self.rows], default=np.generic.item)
        return {"header": list(self.header), "rows": rows}


@dataclass(frozen=True)
class Picture:
    caption: str
    jpeg: bytes | np.ndarray  # an encoded file

    def state(self) -> State:
        return {"caption": self.caption, "jpeg": np.frombuffer(bytes(self.jpeg), np.uint8)}


@dataclass(frozen=True)
class Section:
    title: str
    text: str = ""
    curves: Curves | None = None
    table: Table | None = None
    pictures: Sequence[Picture] = ()

    def state(self) -> State:
        state: State = {"title": self.title, "text": self.text}
        if self.curves:
            state["curves"] = self.curves.state()
        if self.table:
            state["table"] = self.table.state()
        if self.pictures:
            state["pictures"] = [picture.state() for picture in self.pictures]
        return state


@dataclass(frozen=True)
class Figures:
    """One page of the browser. A model's `trace` may return its `state()`."""

    title: str
    text: str
    sections: Sequence[Section]

    def state(self) -> State:
        return vars(self) | {"sections": [section.state() for section in self.sections]}

    def save(self, path: StrPath) -> None:
        FIGURES.write(path, self.state())
