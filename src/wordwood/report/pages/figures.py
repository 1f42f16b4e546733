"""The sections of a figures file or of a model's trace (see `evaluation.figures`)."""

import hashlib
import io
import json

import numpy as np
from PIL import Image

from wordwood.report.blocks import Axis, Chart, Pictures, Section, Series, Table, field_of
from wordwood.report.site import Site
from wordwood.store import State

_SMALL = 300  # pixels: wider pictures get more room


def sections(site: Site, folder: str, figures: State) -> list[Section]:
    """Neighbouring sections that hold only curves share a row of the page."""
    found: list[Section] = []
    for section in figures["sections"]:
        title, text = section["title"], section.get("text", "")
        blocks: list = []
        if section.get("curves"):
            blocks.append(_chart(section["curves"]))
        if table := section.get("table"):
            rows = [[field_of(value) for value in row] for row in json.loads(table["rows"])]
            blocks.append(Table("The numbers", table["header"], rows))
        if pictures := section.get("pictures"):
            width = Image.open(io.BytesIO(pictures[0]["jpeg"])).width
            blocks.append(Pictures([_picture(site, folder, p) for p in pictures], width > _SMALL))
        if [type(block) for block in blocks] != [Chart]:
            found.append(Section(title, text, blocks))
            continue
        blocks[0].title, blocks[0].caption = title, text
        if not found or found[-1].title:
            found.append(Section(""))
        found[-1].blocks = [*found[-1].blocks, *blocks]
    return found


def _chart(curves: State) -> Chart:
    x, y = (Axis(curves[f"{a}_label"], log=bool(curves.get(f"{a}_log"))) for a in "xy")
    series = []
    for line in curves["lines"]:
        points = np.array([line["x"], line["y"]], float)
        across, up = points[:, np.isfinite(points).all(axis=0)].tolist()
        series.append(Series(line["label"], across, up))
    return Chart(y.label, x, y, series)


def _picture(site: Site, folder: str, picture: State) -> tuple[str, str]:
    jpeg = picture["jpeg"].tobytes()
    path = f"{folder}/picture-{hashlib.sha256(jpeg).hexdigest()[:12]}.jpg"
    site.write(path, jpeg)
    return path, picture["caption"]
