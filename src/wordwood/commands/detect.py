"""`wordwood detect`: boxes around the objects in photos."""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wordwood.errors import InputError

HELP = "find objects in photos with a trained detector, and print their boxes as CSV"
MAX_DRAWN_SIDE = 4096


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a detector, or an OpenCV Haar cascade (.xml)")
    add("paths", type=Path, nargs="+", metavar="PATH", help="photos, or folders of them")
    add("--draw", type=Path, metavar="FOLDER", help="save each photo there, with its boxes")
    add("--scale-factor", type=float, help="the step between scales (default: the model's)")
    add("--min-size", type=float, metavar="PIXELS", help="least width (default: the window's)")
    add("--max-size", type=float, metavar="PIXELS", help="greatest width")
    add("--min-score", type=float, default=0, help="leave out boxes that score less")
    add("--threads", type=int, default=-1, help="default: all cores")


def run(args: argparse.Namespace) -> int:
    from wordwood.datasets.decoding import UnreadableImage, read_pixels
    from wordwood.datasets.folders import find_images
    from wordwood.detection.boxes import EDGES
    from wordwood.detection.detector import Detector
    from wordwood.spreadsheet import write_rows

    detector, photos = Detector.load(args.model), list(dict.fromkeys(find_images(args.paths)))
    drawings = _drawings(photos, args.draw) if args.draw else {}
    unreadable = []

    def rows() -> Iterator[list[str]]:
        for photo in photos:
            try:
                image = read_pixels(photo, False, None, detector.reading)
            except UnreadableImage as fault:
                print(f"wordwood: {fault}", file=sys.stderr)
                unreadable.append(photo)
                continue
            boxes = detector.detect(
                image,
                args.scale_factor,
                min_size=args.min_size,
                max_size=args.max_size,
                min_score=args.min_score,
                n_jobs=args.threads,
            )
            if drawings:
                _draw(photo, boxes, drawings[photo])
            for *edges, score in boxes:
                yield [str(photo), *(f"{edge:.0f}" for edge in edges), f"{score:.3f}"]

    write_rows(sys.stdout, ["image", *EDGES, "score"], rows())
    return 1 if unreadable else 0


def _drawings(photos: list[Path], folder: Path) -> dict[Path, Path]:
    """Where each photo is drawn. Subfolders are kept, and no drawing takes a photo's place."""
    places = [Path(os.path.abspath(photo)) for photo in photos]
    top = os.path.commonpath([place.parent for place in places])
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--draw: {folder} is a file; give a folder")
    drawings = [folder / f"{place.relative_to(top)}.boxes.jpg" for place in places]
    return dict(zip(photos, drawings, strict=True))


def _draw(photo: Path, boxes: Any, target: Path) -> None:
    from PIL import Image

    from wordwood.datasets.decoding import read_image
    from wordwood.detection.drawing import HIT, draw_boxes
    from wordwood.store import atomic

    marks = [(box, f"{box[4]:.0f}", HIT) for box in boxes[::-1]]
    with atomic(target) as partial:
        drawn = draw_boxes(read_image(photo, colour=True), marks, MAX_DRAWN_SIDE)
        Image.fromarray(drawn).save(partial, "JPEG", quality=90)
