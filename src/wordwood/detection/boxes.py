"""The table of true boxes: `image,x1,y1,x2,y2`, in pixels of the upright photo."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Sequence

from wordwood.datasets.names import canonical, some
from wordwood.datasets.tables import Table, key

EDGES = ("x1", "y1", "x2", "y2")
_EDGE_NAMES = (EDGES, ("xmin", "ymin", "xmax", "ymax"), ("left", "top", "right", "bottom"))
_IMAGE_NAMES = ("image", "filename", "file", "path")


def read_boxes(
    path: str, folder: str, names: Sequence[str], size_of: Callable[[int], tuple[int, int]]
) -> list[list[list[float]]]:
    """The boxes of each of the photos in `folder`. `size_of` gives one's width and height."""
    table = Table(path, _IMAGE_NAMES, "the columns image, x1, y1, x2 and y2")
    edge_names = next((n for n in _EDGE_NAMES if table.column(n[0]) is not None), EDGES)
    columns = table.columns(edge_names)
    rows = list(table.rows())
    photos = _spellings(path, folder, names)
    boxes: list[list[list[float]]] = [[] for _ in names]
    typed = table.texts(rows, table.column(*_IMAGE_NAMES) or 0)
    for (line, cells), name in zip(rows, typed, strict=True):
        plain = os.path.normpath(name.replace("\\", "/"))
        matches = photos.get(canonical(plain)) or photos.get(f"~{key(plain)}", set())
        if len(matches) != 1:
            cause = f"could be {some([names[n] for n in sorted(matches)])}" if matches else "is not"
            raise table.fault(line, f"{name} {cause} in {folder}; give its path from that folder")
        (photo,), texts = matches, [cells[column].strip() for column in columns]
        if not any(texts):
            continue  # a photo that is listed as having no object
        try:
            box = _box(texts, size_of(photo))
        except ValueError as fault:
            raise table.fault(line, f"the box {' '.join(texts)} of {name} {fault}") from None
        if box not in boxes[photo]:
            boxes[photo].append(box)
    return [sorted(own) for own in boxes]


def _spellings(path: str, folder: str, names: Sequence[str]) -> dict[str, set[int]]:
    """The photos that each way of naming one may mean. `~` marks the loose ways."""
    photos = defaultdict(set)
    for number, name in enumerate(names):
        photos[canonical(name)].add(number)
        whole = os.path.join(folder, name)
        from_table = os.path.relpath(whole, os.path.dirname(path) or ".")
        others = (os.path.abspath(whole), os.path.normpath(whole), from_table)
        for loose in (name, os.path.basename(name), os.path.splitext(name)[0], *others):
            photos[f"~{key(loose)}"].add(number)
    return photos


def _box(texts: list[str], size: tuple[int, int]) -> list[float]:
    try:
        x1, y1, x2, y2 = box = [_number(text) for text in texts]
    except ValueError:
        raise ValueError("is not four plain numbers; write them like 1250 or 12.5") from None
    if x2 <= x1 or y2 <= y1:
        raise ValueError("is empty; give the top left and bottom right corners, not a size")
    if min(x2 - x1, y2 - y1) <= 1:
        raise ValueError("is at most a pixel across; give pixels, not fractions of the photo")
    if not (0 <= x1 + x2 <= 2 * size[0] and 0 <= y1 + y2 <= 2 * size[1]) or (
        x2 - x1 > 2 * size[0] or y2 - y1 > 2 * size[1]
    ):
        raise ValueError(
            f"lies mostly outside its {size[0]} × {size[1]} pixels; measure it on the upright "
            "photo at this size"
        )
    return box


def _number(text: str) -> float:
    """A decimal comma is read as one, unless it could be a thousands separator."""
    whole, comma, fraction = text.partition(",")
    number = float(f"{whole}.{fraction}" if comma and len(fraction) != 3 else text)
    if not math.isfinite(number):
        raise ValueError(text)
    return number
