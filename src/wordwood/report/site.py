"""Writes one folder of the browser. What is there already stays, and what is not used goes."""

import hashlib
import io
import json
import re
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import repeat
from pathlib import Path, PurePosixPath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from wordwood.cache import remembered
from wordwood.evaluation.summary import keys_of
from wordwood.figures import Chart, Table
from wordwood.report.elements import HeatMap, Page
from wordwood.report.wording import printable
from wordwood.spreadsheet import write_rows
from wordwood.store import State, atomic

RECEIPT = "made.h5"  # written last: it vouches for the rest of its folder


@cache
def _templates() -> Environment:
    return Environment(
        loader=PackageLoader("wordwood.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


class Site:
    def __init__(self, reports: Path, folder: str, code: str) -> None:
        """`folder`, like every path here, is relative to `reports`. `code` names this version."""
        self.reports, self.folder, self.code = reports, folder, code
        self.used: set[Path] = set()

    def name(self, *identity: Any) -> str:
        """A hash of all that a file is made from."""
        return hashlib.sha256(ascii((self.code, identity)).encode()).hexdigest()[:12]

    def has(self, path: str) -> bool:
        """Whether a file named by its content is there already. Either way it will be kept."""
        self.used.add(self.reports / path)
        return (self.reports / path).exists()

    def write(self, path: str, content: str | bytes) -> None:
        data = content.encode("utf-8", "backslashreplace") if isinstance(content, str) else content
        if not self.has(path) or (self.reports / path).read_bytes() != data:
            with atomic(self.reports / path) as partial:
                partial.write_bytes(data)

    def script(self, path: str, name: str, value: Any) -> None:
        """Data as a script, since a page opened from a file may not fetch."""
        text = json.dumps(value, separators=(",", ":"), allow_nan=False)
        self.write(path, f"window.{name} = {text};\n")

    def kept(self, folder: str, rests_on: Any, write: Callable[[], Any]) -> Any:
        """Have `write` fill a folder, unless it is whole and up to date. Gives its JSON value."""
        home = self.reports / folder

        def make() -> State:
            note, prefix = write(), f"{home}/"
            files = [
                path.removeprefix(prefix) for path in map(str, self.used) if path.startswith(prefix)
            ]
            return {"note": json.dumps(note), "files": [RECEIPT, *files]}

        def whole(found: State) -> bool:
            return all((home / name).exists() for name in found["files"])

        found = remembered(home / RECEIPT, (self.code, rests_on), make, whole)
        self.used.update(home / name for name in found["files"])
        return json.loads(found["note"])

    def tidy(self) -> None:
        """Delete what this build did not use."""
        wanted = self.used | {
            folder for path in {p.parent for p in self.used} for folder in (path, *path.parents)
        }
        pending = [self.reports / self.folder]
        while pending:
            for path in pending.pop().iterdir():
                if path not in wanted:
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
                elif path not in self.used:
                    pending.append(path)

    def page(self, page: Page, files: str | None = None) -> None:
        """Write a page. Its tables and figures go beside it, or to the folder `files`."""
        place = PurePosixPath(page.path)
        exports = _Exports(self, files or str(place.parent), place.stem)
        html = _templates().get_template(page.template)
        root, beside = "../" * (len(place.parts) - 1), f"{place.parent}/"

        def url(path: str) -> str:
            return path.removeprefix(beside) if path.startswith(beside) else root + path

        helpers = {"root": root, "url": url, "export": exports}
        self.write(page.path, html.render(page=page, **helpers, **page.context))


class _Exports:
    """Makes the files of a page's blocks as its template comes to them."""

    def __init__(self, site: Site, folder: str, stem: str) -> None:
        self.site, self.folder, self.stem = site, folder, stem
        self.taken: list[str] = []

    @staticmethod
    def numeric_columns(table: Table) -> list[bool]:
        return [any(row[i].numeric for row in table.rows) for i in range(len(table.header))]

    def table(self, table: Table) -> str:
        if not table.csv_rows:
            rows = ([field.value for field in row] for row in table.rows)
            return self._csv(table.title, table.header, rows)
        header = keys_of(table.csv_rows)
        return self._csv(table.title, header, ([r.get(k) for k in header] for r in table.csv_rows))

    def chart(self, chart: Chart) -> dict[str, Any]:
        rows = [
            [line.label, chart.x.categories[int(x)] if chart.x.categories else x, y, sd]
            for line in chart.series
            for x, y, sd in zip(line.x, line.y, line.sd or repeat(None), strict=False)
        ]
        # Where its points lead is no part of a figure.
        bare = [replace(line, links=[("", "")] * len(line.links)) for line in chart.series]
        stem = self._figure(chart.title, replace(chart, series=bare))
        if not all([self.site.has(f"{stem}.svg"), self.site.has(f"{stem}.json")]):
            from wordwood.report.plots import draw_chart  # matplotlib is slow to import

            with atomic(self.site.reports / f"{stem}.svg") as partial:
                self.site.write(f"{stem}.json", json.dumps(draw_chart(chart, partial)))
        places = json.loads((self.site.reports / f"{stem}.json").read_text())
        points = [
            (*link, *place)
            for line, found in zip(chart.series, places, strict=True)
            for link, place in zip(line.links, found, strict=True)
            if 0 <= place[0] <= 1 and 0 <= place[1] <= 1
        ]
        table = self._csv(chart.title, ["line", chart.x.label, chart.y.label, "sd"], rows)
        return {"svg": f"{stem}.svg", "csv": table, "points": points}

    def heat_map(self, heat: HeatMap) -> dict[str, Any]:
        header = [heat.row_label, heat.column_label]
        rows = ([heat.rows[i], heat.columns[j], value] for (i, j), value in heat.values.items())
        files = {"csv": self._csv(heat.title, [*header, "value"], rows), "svg": ""}
        if heat.drawn:
            files["svg"] = self._figure(heat.title, replace(heat, fields={}, values={})) + ".svg"
            if not self.site.has(files["svg"]):
                from wordwood.report.plots import draw_heat_map

                with atomic(self.site.reports / files["svg"]) as partial:
                    draw_heat_map(heat, partial)
        return files

    def _figure(self, title: str, block: Any) -> str:
        return f"{self.folder}/{_file_name(title)}-{self.site.name(block)}"

    def _csv(self, title: str, header: Sequence[str], rows: Iterable[Iterable[Any]]) -> str:
        name = _file_name(title)
        self.taken.append(name)
        number = f"-{self.taken.count(name)}" if self.taken.count(name) > 1 else ""
        path = f"{self.folder}/{self.stem}.{name}{number}.csv"
        stream = io.StringIO()
        write_rows(stream, header, rows)
        self.site.write(path, stream.getvalue())
        return path


def _file_name(title: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", printable(title).lower())[:50].strip("-") or "untitled"
