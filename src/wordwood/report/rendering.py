"""Writes a page, and the files of its tables and figures."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import repeat
from pathlib import PurePosixPath
from types import SimpleNamespace
from typing import Any, NamedTuple, cast

from jinja2 import Environment, PackageLoader, StrictUndefined

from wordwood.evaluation.summary import keys_of
from wordwood.figures import Chart, Section, Table
from wordwood.report.elements import HeatMap, Page
from wordwood.report.site import Site
from wordwood.report.wording import printable, written
from wordwood.spreadsheet import write_rows
from wordwood.store import atomic


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("wordwood.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(site: Site, page: Page, files: str | None = None) -> None:
    """Its tables and figures go beside it, or to the folder `files`."""
    place = PurePosixPath(page.path)
    exports = _Exports(site, files or str(place.parent), place)
    root, beside = "../" * (len(place.parts) - 1), f"{place.parent}/"

    def url(path: str) -> str:
        return path.removeprefix(beside) if path.startswith(beside) else root + path

    helpers = {"root": root, "url": url, "export": exports}
    html = _templates().get_template(page.template).render(page=page, **helpers, **page.context)
    site.script(exports.script, "DOWNLOADS", exports.contents)
    site.write(page.path, html)


class Download(NamedTuple):
    path: str
    name: str  # to save it under, which no file of another page has


class _Exports:
    """Makes the files of a page's blocks as its template comes to them.

    A page that was opened from a file may not read another, so `script` holds them all again.
    """

    def __init__(self, site: Site, folder: str, page: PurePosixPath) -> None:
        self.site, self.folder, self.stem = site, folder, page.stem
        self.script = f"{folder}/{page.stem}.downloads.js"
        # browser/studies/STUDY/datasets/DATASET/MODEL/PAGE.html
        named = (*page.parent.parts[2:3], *page.parent.parts[4:], page.stem)
        self.prefix = ".".join(part[-48:] for part in named if part != "index") or "results"
        self.contents: dict[str, list[str]] = {}  # by name; a CSV's row by row
        self.heading, self.taken = "", Counter[str]()

    def enter(self, section: Section) -> str:
        self.heading = section.title
        return ""

    @staticmethod
    def numeric_columns(table: Table) -> list[bool]:
        return [any(row[i].numeric for row in table.rows) for i in range(len(table.header))]

    def table(self, table: Table) -> Download:
        name = self._name(table.title)
        if not table.csv_rows:
            return self._csv(name, table.header, ([f.value for f in row] for row in table.rows))
        header = keys_of(table.csv_rows)
        return self._csv(name, header, ([row.get(k) for k in header] for row in table.csv_rows))

    def chart(self, chart: Chart) -> dict[str, Any]:
        name = self._name(chart.title)
        # Where its points lead is no part of a figure.
        bare = [replace(line, links=[("", "")] * len(line.links)) for line in chart.series]
        stem = f"{self.folder}/{name}-{self.site.name(replace(chart, series=bare))}"
        if not all([self.site.has(f"{stem}.svg"), self.site.has(f"{stem}.json")]):
            from wordwood.report.plots import draw_chart  # matplotlib is slow to import

            with atomic(self.site.reports / f"{stem}.svg") as partial:
                self.site.write(f"{stem}.json", json.dumps(draw_chart(chart, partial)))
        places = json.loads((self.site.reports / f"{stem}.json").read_text())
        points = [
            (href, f"{text}: {written(chart.y.column, y)}", *place)
            for line, found in zip(chart.series, places, strict=True)
            for (href, text), y, place in zip(line.links, line.y, found, strict=False)
            if 0 <= place[0] <= 1 and 0 <= place[1] <= 1
        ]
        rows = [
            [line.label, chart.x.categories[int(x)] if chart.x.categories else x, y, sd, *link[1:]]
            for line in chart.series
            for x, y, sd, link in zip(
                line.x, line.y, line.sd or repeat(None), line.links or repeat(()), strict=False
            )
        ]
        header = ["line", chart.x.label or "place", chart.y.label, "sd"]
        header += ["model"] * any(line.links for line in chart.series)
        files = {"svg": self._svg(name, f"{stem}.svg"), "csv": self._csv(name, header, rows)}
        return files | {"points": points}

    def heat_map(self, heat: HeatMap) -> dict[str, Any]:
        name, header = self._name(heat.title), [heat.row_label, heat.column_label, "value"]
        rows = ([heat.rows[i], heat.columns[j], value] for (i, j), value in heat.values.items())
        files = {"csv": self._csv(name, header, rows), "svg": None}
        if heat.drawn:
            path = f"{self.folder}/{name}-{self.site.name(replace(heat, fields={}))}.svg"
            if not self.site.has(path):
                from wordwood.report.plots import draw_heat_map

                with atomic(self.site.reports / path) as partial:
                    draw_heat_map(heat, partial)
            files["svg"] = self._svg(name, path)
        return files

    def _name(self, title: str) -> str:
        """After its section and its own title."""
        texts = (printable(text).lower() for text in dict.fromkeys([self.heading, title]))
        parts = (re.sub(r"[^a-z0-9]+", "-", text)[:40].strip("-") for text in texts)
        self.taken[name := ".".join(filter(None, parts)) or "untitled"] += 1
        return f"{name}-{self.taken[name]}" if self.taken[name] > 1 else name

    def _svg(self, name: str, path: str) -> Download:
        text = (self.site.reports / path).read_text(encoding="utf-8")
        return self._offered(path, f"{name}.svg", [text])

    def _csv(self, name: str, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> Download:
        lines: list[str] = []
        write_rows(cast(Any, SimpleNamespace(write=lines.append)), header, rows)
        self.site.write(path := f"{self.folder}/{self.stem}.{name}.csv", "".join(lines))
        return self._offered(path, f"{name}.csv", lines)

    def _offered(self, path: str, name: str, parts: list[str]) -> Download:
        self.contents[saved := f"{self.prefix}.{name}"] = parts
        return Download(path, saved)
