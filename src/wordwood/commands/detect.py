"""The `wordwood detect` command, which prints a box for each object that it finds in photos."""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from wordwood.errors import InputError

if TYPE_CHECKING:
    import numpy as np

HELP = "find objects in photos with a trained detector, and print their boxes as CSV"
MAX_DRAWN_SIDE = 4096


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="a detector, or an OpenCV Haar cascade (.xml)")
    add("paths", type=Path, nargs="+", metavar="PATH", help="photos, or folders of them")
    add("--draw", type=Path, metavar="FOLDER", help="save each photo there, with its boxes")
    add("--scale-factor", type=float, help="the step between scales (default: the model's)")
    add(
        "--min-size",
        type=float,
        metavar="PIXELS",
        help="the width of the smallest object to find (default: that of the detector's window)",
    )
    add("--max-size", type=float, metavar="PIXELS", help="the width of the largest object to find")
    add("--min-score", type=float, default=0, help="leave out boxes that score less than this")
    add("--threads", type=int, default=-1, help="how many threads to use (default: all cores)")


def run(args: argparse.Namespace) -> int:
    """Print the boxes, and return the exit status: 1 if a photo could not be read, or else 0."""
    from wordwood.datasets.decoding import UnreadableImage, read_pixels
    from wordwood.datasets.folders import find_images
    from wordwood.detection.detector import Detector
    from wordwood.detection.merging import EDGES
    from wordwood.spreadsheet import write_rows

    detector = Detector.load(args.model)
    photos = list(dict.fromkeys(find_images(args.paths)))
    drawing_paths = _drawing_paths(photos, args.draw) if args.draw else {}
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
            if drawing_paths:
                _save_drawing(photo, boxes, drawing_paths[photo])
            for *edges, score in boxes:
                edge_texts = [f"{edge:.0f}" for edge in edges]
                yield [str(photo), *edge_texts, f"{score:.3f}"]

    write_rows(sys.stdout, ["image", *EDGES, "score"], rows())
    return 1 if unreadable else 0


def _drawing_paths(photos: list[Path], folder: Path) -> dict[Path, Path]:
    """Return where in `folder` to save each photo's drawing.

    The photos' subfolders are kept. An added ending ensures that no drawing overwrites its photo.
    """
    if folder.exists() and not folder.is_dir():
        raise InputError(f"--draw: {folder} is a file; give a folder")
    absolute_paths = [Path(os.path.abspath(photo)) for photo in photos]
    common_folder = os.path.commonpath([path.parent for path in absolute_paths])
    drawings = [folder / f"{path.relative_to(common_folder)}.boxes.jpg" for path in absolute_paths]
    return dict(zip(photos, drawings, strict=True))


def _save_drawing(photo: Path, boxes: "np.ndarray", target: Path) -> None:
    """Save a colour copy of the photo with its boxes, the best of which is drawn on top."""
    from PIL import Image

    from wordwood.datasets.decoding import read_image
    from wordwood.detection.drawing import HIT, Mark, draw_boxes
    from wordwood.files import atomic

    marks = [Mark(box, f"{box[4]:.0f}", HIT) for box in boxes[::-1]]
    drawing = draw_boxes(read_image(photo, colour=True), marks, MAX_DRAWN_SIDE)
    with atomic(target) as partial:
        Image.fromarray(drawing).save(partial, "JPEG", quality=90)
