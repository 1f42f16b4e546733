"""The sections of a figures file or of a model's trace."""

import hashlib
import io

from PIL import Image

from wordwood.figures import Chart, Figures, Pictures, Section, Table
from wordwood.report.elements import field_of
from wordwood.report.site import Site

_SMALL = 300  # pixels: wider pictures get more room


def sections(site: Site, folder: str, figures: Figures) -> list[Section]:
    """Neighbouring sections that hold only a chart share a row of the page."""
    found: list[Section] = []
    for section in figures.sections:
        for block in section.blocks:
            if isinstance(block, Table):
                block.rows = [[field_of(value) for value in row] for row in block.rows]
            elif isinstance(block, Pictures):
                block.large = Image.open(io.BytesIO(block.pictures[0][0])).width > _SMALL
                block.pictures = [
                    (_saved(site, folder, jpeg), text) for jpeg, text in block.pictures
                ]
        if [type(block) for block in section.blocks] != [Chart]:
            found.append(section)
            continue
        section.blocks[0].title, section.blocks[0].caption = section.title, section.text
        if not found or found[-1].title:
            found.append(Section(""))
        found[-1].blocks = [*found[-1].blocks, *section.blocks]
    return found


def _saved(site: Site, folder: str, jpeg: bytes) -> str:
    site.write(path := f"{folder}/picture-{hashlib.sha256(jpeg).hexdigest()[:12]}.jpg", jpeg)
    return path
