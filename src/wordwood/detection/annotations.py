"""True boxes as labelling tools write them: Pascal VOC, COCO and YOLO."""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import yaml

from wordwood.datasets.folders import contents
from wordwood.datasets.table_files import Sheet
from wordwood.errors import InputError

_NAME_FILES = ("classes.txt", "obj.names", "classes.names", "labels.txt", "_darknet.labels")


@dataclass
class Annotation:
    """What a file says of one photo."""

    source: str
    names: list[str]  # ways to name the photo, the most trusted first
    size: tuple[float, float] | None = None  # that it was measured at; (1, 1) for shares of it
    objects: list[tuple[str, list[float]]] = field(default_factory=list)  # class, x1 y1 x2 y2
    crowds: list[str] = field(default_factory=list)  # classes with objects that have no box each


def read_annotations(path: str) -> tuple[list[Annotation], bool]:
    """Those of a file or folder, and whether a photo that they leave out has no object."""
    files = (
        [Path(path, name) for name in contents(path).others]
        if os.path.isdir(path)
        else [Path(path)]
    )
    voc, coco, yolo = (
        [f for f in files if f.suffix.lower() == end] for end in (".xml", ".json", ".txt")
    )
    top = Path(path) if os.path.isdir(path) else Path(path).parent
    if voc:
        return [_read(_voc, file, top) for file in voc], False
    yolo = [
        f for f in yolo if f.name not in _NAME_FILES and not f.name.lower().startswith("readme")
    ]
    if yolo:
        classes = _yolo_classes(top)
        return [_read(lambda file, own: _yolo(file, own, classes), f, top) for f in yolo], True
    if len(coco) != 1:
        raise InputError(
            f"{path}: holds {len(coco)} COCO files and no VOC or YOLO files; name a table, "
            "a COCO .json, or a folder of .xml or .txt files"
        )
    with _faults(coco[0], "COCO"):
        return _coco(coco[0]), False


def _read(parse: Callable[[Path, Annotation], None], file: Path, top: Path) -> Annotation:
    annotation = Annotation(str(file), [str(file.relative_to(top).with_suffix("")), file.stem])
    with _faults(file, "Pascal VOC" if parse is _voc else "YOLO"):
        parse(file, annotation)
    return annotation


def _voc(file: Path, annotation: Annotation) -> None:
    root = ElementTree.parse(file).getroot()
    if root.tag != "annotation":
        raise ValueError(f"it holds <{root.tag}>")
    annotation.names.append(root.findtext("filename", "").strip())  # stale once files are renamed
    width, height = (float(root.findtext(f"size/{side}") or 0) for side in ("width", "height"))
    annotation.size = (width, height) if width and height else None
    for found in root.iterfind("object"):
        edges = (found.findtext(f"bndbox/{edge}", "") for edge in ("xmin", "ymin", "xmax", "ymax"))
        annotation.objects.append((found.findtext("name", "").strip(), list(map(float, edges))))


def _yolo(file: Path, annotation: Annotation, classes: dict[int, str]) -> None:
    annotation.size = 1, 1
    for line in filter(str.strip, Sheet(str(file)).lines()):
        number, *values = map(float, line.split())
        if len(values) < 4 or not all(-0.5 <= value <= 1.5 for value in values):
            raise ValueError(f"`{line.strip()[:60]}` is not a class and four shares of the photo")
        if len(values) < 6:  # a fifth is a confidence
            x, y, width, height = values[:4]
            box = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
        else:  # an outline
            box = [end(values[axis::2]) for end in (min, max) for axis in (0, 1)]
        annotation.objects.append((classes.get(int(number), str(int(number))), box))


def _yolo_classes(folder: Path) -> dict[int, str]:
    """Names for the class numbers, from a list or a data.yaml in the folder or just above it."""
    for home in (folder, *folder.absolute().parents[:2]):
        for path in (home / name for name in (*_NAME_FILES, "data.yaml", "dataset.yaml")):
            if path.is_file():
                with _faults(path, "YOLO"):
                    lines = list(Sheet(str(path)).lines())
                    names = [line.strip() for line in lines if line.strip()]
                    if path.suffix == ".yaml":
                        names = yaml.safe_load("".join(lines))["names"]
                    pairs = names.items() if isinstance(names, dict) else enumerate(names)
                    return {int(number): str(name) for number, name in pairs}
    return {}


def _coco(file: Path) -> list[Annotation]:
    given = json.loads(file.read_bytes())
    classes = {kind["id"]: str(kind["name"]) for kind in given.get("categories", [])}
    photos = {}
    for image in given["images"]:
        size = (image["width"], image["height"]) if image.get("width") else None
        name = image["file_name"].replace("\\", "/")
        photos[image["id"]] = Annotation(str(file), [name, os.path.basename(name)], size)
    for found in given["annotations"]:
        photo, kind = photos[found["image_id"]], found.get("category_id", "")
        x, y, width, height = map(float, found["bbox"])
        if found.get("iscrowd"):
            photo.crowds.append(classes.get(kind, str(kind)))
        else:
            photo.objects.append((classes.get(kind, str(kind)), [x, y, x + width, y + height]))
    return list(photos.values())


@contextmanager
def _faults(file: Path, kind: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        OSError,
        SyntaxError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        yaml.YAMLError,
    ) as fault:
        cause = f"{fault} is missing" if isinstance(fault, KeyError) else fault
        raise InputError(f"{file}: damaged, or not a {kind} file ({cause})") from None
