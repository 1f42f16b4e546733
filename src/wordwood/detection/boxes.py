"""Each photo's true boxes, x1, y1, x2, y2 in pixels of the upright photo, from a table or files."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath

from wordwood.datasets.labels import LABEL_COLUMNS, MORE_LABEL_COLUMNS
from wordwood.datasets.table_files import is_table
from wordwood.datasets.tables import TableFile, key, spellings
from wordwood.detection.annotations import read_annotations
from wordwood.errors import InputError
from wordwood.names import canonical, loosely, some

EDGES = ("x1", "y1", "x2", "y2")
_EDGE_NAMES = (
    EDGES,
    ("xmin", "ymin", "xmax", "ymax"),
    ("x_min", "y_min", "x_max", "y_max"),
    ("left", "top", "right", "bottom"),
)
_IMAGE_NAMES = spellings(
    "image", "file name", "file", "path", "image name", "image path", "image id"
)
Size = tuple[int, int]


@dataclass
class TrueBoxes:
    """Of the photos in a folder. Those with None are not known to show the object or lack it."""

    boxes: list[list[list[float]] | None]
    notes: list[str] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)  # by class, chosen or not

    def add(self, photo: int, box: list[float]) -> None:
        if (own := self.boxes[photo]) is not None and box not in own:
            own.append(box)
            own.sort()


def read_boxes(
    path: str, folder: str, names: Sequence[str], sizes: Sequence[Size], classes: Sequence[str] = ()
) -> TrueBoxes:
    """The boxes of these `classes`, or of all. `sizes` are the photos' widths and heights."""
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file or folder")
    read = _from_table if os.path.isfile(path) and is_table(path) else _from_annotations
    found = read(path, folder, names, sizes, set(map(loosely, classes)))
    listed = some([f"{name} ({count:,})" for name, count in found.counts.most_common()], 30)
    if unknown := [name for name in classes if loosely(name) not in map(loosely, found.counts)]:
        raise InputError(
            f"{path}: has no box of the class {some(unknown)}; it has {listed or 'no classes'}"
        )
    if not any(found.boxes):
        raise InputError(f"{path}: holds no box")
    if len(found.counts) > 1 and not classes:
        found.notes.append(f"All boxes of {path} count as one object: {listed}. `class` chooses.")
    return found


def _from_table(
    path: str, folder: str, names: Sequence[str], sizes: Sequence[Size], wanted: set[str]
) -> TrueBoxes:
    table = TableFile(path, _IMAGE_NAMES, "the columns image, x1, y1, x2 and y2")
    edge_names = next((n for n in _EDGE_NAMES if table.column(n[0]) is not None), EDGES)
    columns = table.columns(edge_names)
    rows, photos = list(table.rows()), _spellings(path, folder, names)
    found = TrueBoxes([[] for _ in names], [f"{note}." for note in table.notes])
    typed = table.texts(rows, table.column(*_IMAGE_NAMES) or 0)
    label = table.column(*LABEL_COLUMNS, *MORE_LABEL_COLUMNS)
    kinds = [""] * len(rows) if label is None else table.texts(rows, label, required=False)
    for (line, cells), name, kind in zip(rows, typed, kinds, strict=True):
        if len(matches := _matches(photos, name)) != 1:
            cause = f"could be {some([names[n] for n in sorted(matches)])}" if matches else "is not"
            raise table.fault(line, f"{name} {cause} in {folder}; give its path from that folder")
        (photo,), texts = matches, [cells[column].strip() for column in columns]
        if not any(texts):
            continue  # a photo that is listed as having no object
        found.counts.update([kind] * bool(kind))
        try:
            if not wanted or loosely(kind) in wanted:
                found.add(photo, _checked(_numbers(texts), sizes[photo]))
        except ValueError as fault:
            raise table.fault(line, f"the box {' '.join(texts)} of {name} {fault}") from None
    return found


def _from_annotations(
    path: str, folder: str, names: Sequence[str], sizes: Sequence[Size], wanted: set[str]
) -> TrueBoxes:
    """Published sets have a few empty boxes and missing photos, which are passed over."""
    annotations, complete = read_annotations(path)
    photos = _spellings(path, folder, names)
    found = TrueBoxes([[] if complete else None for _ in names])
    absent, specks, crowded = [], [], []
    for own in annotations:
        matches = next(filter(None, (_matches(photos, name) for name in own.names)), set())
        if len(matches) > 1:
            options = some([names[n] for n in sorted(matches)])
            raise InputError(f"{own.source}: could describe {options}; keep one")
        if not matches:
            absent.append(own.names[0])
            continue
        (photo,) = matches
        size, scale = sizes[photo], sizes[photo] * 2 if own.size == (1, 1) else (1,) * 4
        if own.size and own.size != (1, 1) and math.dist(own.size, size) > 2:
            raise InputError(
                f"{own.source}: was measured on {own.size[0]:g} × {own.size[1]:g} pixels, but "
                f"{names[photo]} is {size[0]} × {size[1]} upright; use the labelled photos"
            )
        found.boxes[photo] = found.boxes[photo] or []
        found.counts.update(kind for kind, _ in own.objects)
        crowded += [photo for kind in own.crowds if not wanted or loosely(kind) in wanted]
        for kind, edges in own.objects:
            box = [round(edge * factor, 2) for edge, factor in zip(edges, scale, strict=True)]
            if wanted and loosely(kind) not in wanted:
                continue
            if 0 <= min(box[2] - box[0], box[3] - box[1]) <= 1:
                specks.append(names[photo])
                continue
            try:
                found.add(photo, _checked(box, size))
            except ValueError as fault:
                raise InputError(f"{own.source}: the box {box} of {names[photo]} {fault}") from None
    if len(absent) == len(annotations):
        raise InputError(f"{path}: describes none of the photos in {folder}, but {some(absent, 3)}")
    for photo in crowded:
        found.boxes[photo] = None
    unknown = [name for name, boxes in zip(names, found.boxes, strict=True) if boxes is None]
    for what, which in (
        (f"Annotations without a photo in {folder}", absent),
        ("Photos without an annotation, or with a crowd", unknown),
        ("Boxes at most a pixel across", specks),
    ):
        found.notes += [f"{what}, not used: {len(which):,} ({some(which, 3)})."] * bool(which)
    return found


def _matches(photos: dict[str, set[int]], name: str) -> set[int]:
    plain = os.path.normpath(name.replace("\\", "/"))
    return photos.get(canonical(plain)) or photos.get(f"~{key(plain)}", set())


def _spellings(path: str, folder: str, names: Sequence[str]) -> dict[str, set[int]]:
    """The photos that each way of naming one may mean. `~` marks the loose ways."""
    photos = defaultdict(set)
    for number, name in enumerate(names):
        photos[canonical(name)].add(number)
        whole = os.path.join(folder, name)
        from_table = os.path.relpath(whole, os.path.dirname(path) or ".")
        others = (os.path.abspath(whole), os.path.normpath(whole), from_table)
        for loose in (
            name,
            os.path.basename(name),
            os.path.splitext(name)[0],
            PurePath(name).stem,
            *others,
        ):
            photos[f"~{key(loose)}"].add(number)
    return photos


def _numbers(texts: list[str]) -> list[float]:
    try:
        return [_number(text) for text in texts]
    except ValueError:
        raise ValueError("is not four plain numbers; write them like 1250 or 12.5") from None


def _checked(box: list[float], size: Size) -> list[float]:
    x1, y1, x2, y2 = box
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
