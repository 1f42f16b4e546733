"""`wordwood explain`: heat maps of the parts of each image that a model's answer rests on."""

import argparse
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wordwood.errors import InputError

HELP = "draw a heat map of the parts of each image that a model's answer rests on"
ENDING = ".explained.jpg"  # With this ending, no photo is ever written over.


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="the file of any model that classifies images")
    add("paths", nargs="+", metavar="PATH", help="images, or folders of images")
    add(
        "-o",
        "--output",
        type=Path,
        default="explanations",
        help="the folder to write the heat maps to (default: %(default)s)",
    )
    add("--threads", type=int, default=-1, help="the number of threads (default: all cores)")


def run(args: argparse.Namespace) -> int:
    """Write each image's drawing, print a row for it, and then name the unreadable images."""
    from wordwood.datasets.cropping import point_in_whole
    from wordwood.datasets.decoding import UnreadableImage, read_pixels
    from wordwood.datasets.images import jpeg
    from wordwood.files import atomic
    from wordwood.machine import thread_count
    from wordwood.models.occlusion import explain
    from wordwood.models.reviewing_predictor import ReviewingPredictor
    from wordwood.models.unlabelled import image_paths
    from wordwood.progress import track
    from wordwood.spreadsheet import write_rows

    predictor = ReviewingPredictor.checked(args.model)
    if not predictor.takes_images:
        raise InputError(f"{args.model}: learnt from vectors, so it has no pictures to explain")
    paths = [path for path in image_paths(args.paths) if not path.endswith(ENDING)]
    faults = []
    stem_counts = Counter[str]()

    def rows() -> Iterator[list[Any]]:
        for path in track(paths, "explaining"):
            try:
                image = read_pixels(path, predictor.colour, predictor.max_side, predictor.reading)
            except UnreadableImage as fault:
                faults.append(fault)
                continue
            explanation = explain(predictor, image, thread_count(args.threads))
            target = args.output / _drawing_name(path, stem_counts)
            with atomic(target) as partial:
                partial.write_bytes(jpeg(explanation.drawing()))
            peak = point_in_whole(predictor.reading.crop, *explanation.peak)
            yield [path, predictor.classes[explanation.answer], str(target), *peak]

    write_rows(sys.stdout, ["image", "label", "explanation", "x", "y"], rows())
    for fault in faults:
        print(f"wordwood: {fault}", file=sys.stderr)
    return 1 if faults else 0


def _drawing_name(path: str, stem_counts: Counter[str]) -> str:
    """Name a drawing after its image, and number it if an earlier image had that name too."""
    stem = Path(path).stem
    key = stem.casefold()  # Some file systems ignore case.
    stem_counts[key] += 1
    if stem_counts[key] > 1:
        return f"{stem}~{stem_counts[key]}{ENDING}"
    return f"{stem}{ENDING}"
