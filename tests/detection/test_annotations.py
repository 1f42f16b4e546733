"""The same boxes, from every kind of file."""

import json
from pathlib import Path

import openpyxl
import pytest

from wordwood import InputError
from wordwood.detection.boxes import read_boxes

NAMES, SIZES = ["a.jpg", "é/b.png", "c.jpg"], [(200, 100), (80, 160), (50, 50)]
OBJECTS = [[("dent", 10, 20, 60, 80), ("Rust", 100, 0, 200, 50)], [("dent", 8, 16, 40, 96)], []]
ROWS = [["filename", "class", "xmin", "ymin", "xmax", "ymax"]]
ROWS += [[name, *found] for name, own in zip(NAMES, OBJECTS, strict=True) for found in own]
EACH = list(zip(NAMES, SIZES, OBJECTS, strict=True))


def voc():
    Path("voc").mkdir()
    for name, (width, height), objects in EACH:
        boxes = "".join(
            f"<object><name>{kind}</name><bndbox><xmin>{x1}</xmin><ymin>{y1}</ymin>"
            f"<xmax>{x2}.0</xmax><ymax>{y2}</ymax></bndbox><part><name>x</name></part></object>"
            for kind, x1, y1, x2, y2 in objects
        )
        size = f"<size><width>{width}</width><height>{height}</height></size>"
        text = f"<annotation><filename>c.jpg</filename>{size}{boxes}</annotation>"
        Path("voc", Path(name).stem + ".xml").write_text(text)
    return "voc"


def coco(**more):
    images = [
        {"id": n + 7, "file_name": name, "width": w, "height": h}
        for n, (name, (w, h), _) in enumerate(EACH)
    ]
    boxes = [
        {"image_id": n + 7, "category_id": int(kind == "Rust"), "bbox": [x1, y1, x2 - x1, y2 - y1]}
        for n, own in enumerate(OBJECTS)
        for kind, x1, y1, x2, y2 in own
    ]
    boxes[-1] |= more
    kinds = [{"id": 0, "name": "dent"}, {"id": 1, "name": "Rust"}]
    Path("c.json").write_text(
        json.dumps({"images": images, "annotations": boxes, "categories": kinds})
    )
    return "c.json"


def yolo(outlines=False):
    Path("set/labels").mkdir(parents=True)
    Path("set/data.yaml").write_text("names: {0: dent, 1: Rust}")
    for name, (w, h), objects in EACH[:2]:
        lines = []
        for kind, x1, y1, x2, y2 in objects:
            box = [(x1 + x2) / 2 / w, (y1 + y2) / 2 / h, (x2 - x1) / w, (y2 - y1) / h]
            box = [x1 / w, y1 / h, x2 / w, y1 / h, x2 / w, y2 / h] if outlines else box
            lines.append(" ".join([str(int(kind == "Rust")), *(f"{value:.6f}" for value in box)]))
        Path("set/labels", Path(name).stem + ".txt").write_text("\n".join(lines))
    return "set/labels"


def text(encoding):
    Path("t.csv").write_bytes("\r\n".join(";".join(map(str, row)) for row in ROWS).encode(encoding))
    return "t.csv"


def workbook():
    book = openpyxl.Workbook()
    for row in ROWS:
        book.active.append(row)
    book.save("t.xlsx")
    return "t.xlsx"


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    "write",
    [voc, coco, yolo, lambda: yolo(True), workbook, lambda: text("cp1252"), lambda: text("utf-16")],
)
def test_every_format_gives_the_same_boxes_and_a_choice_of_class(write):
    path = write()
    found = read_boxes(path, "photos", NAMES, SIZES)
    assert found.boxes == [[list(box) for _, *box in own] for own in OBJECTS]
    assert "dent (2), Rust (1)" in str(found.notes)
    assert read_boxes(path, "photos", NAMES, SIZES, ["rust"]).boxes == [[[100, 0, 200, 50]], [], []]
    with pytest.raises(InputError, match=r"no box of the class hole; it has dent \(2\), Rust"):
        read_boxes(path, "photos", NAMES, SIZES, ["hole"])


def test_a_photo_that_is_not_fully_described_is_not_taken_to_be_empty():
    found = read_boxes(coco(iscrowd=1), "photos", [*NAMES[:2], "new.jpg"], SIZES)
    assert found.boxes[1:] == [None, None] and "c.jpg" in str(found.notes)


def test_faults_name_their_file():
    with pytest.raises(InputError, match=r"a.xml: was measured on 200 × 100"):
        read_boxes(voc(), "photos", NAMES, [(100, 200), *SIZES[1:]])
    Path("voc/b.xml").write_text("<annotation><object>")
    with pytest.raises(InputError, match=r"b.xml: damaged, or not a Pascal VOC"):
        read_boxes("voc", "photos", NAMES, SIZES)
    Path(yolo(), "a.txt").write_text("0 35 50 50 60")
    with pytest.raises(InputError, match=r"a.txt: .*four shares"):
        read_boxes("set/labels", "photos", NAMES, SIZES)
    with pytest.raises(InputError, match=r"c.json: .*'images' is missing"):
        Path("c.json").write_text("{}")
        read_boxes("c.json", "photos", NAMES, SIZES)
