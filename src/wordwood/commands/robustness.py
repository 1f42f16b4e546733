"""`wordwood robustness`: the robustness study, for one saved model."""

import argparse
import sys
from pathlib import Path

HELP = "print a model's error against rotation, scale and occlusion of labelled images, as CSV"
OPTIONS = {"rotation": "DEGREES", "scale": "FACTOR", "occlusion": "SHARE"}


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="from a summary's `model` column, or exported")
    add("folder", metavar="FOLDER", help="images that it did not learn from, one subfolder a class")
    for name, unit in OPTIONS.items():
        add(f"--{name}", type=float, nargs="+", metavar=unit, help="the amounts to try")
    add("--images", type=int, metavar="N", help="use at most this many images")
    add("--threads", type=int, default=-1, help="default: all cores")


def run(args: argparse.Namespace) -> int:
    from wordwood.config import resolve
    from wordwood.datasets.sources import accept, read_catalogue
    from wordwood.experiments.robustness import at_most, errors, points_of
    from wordwood.machine import thread_count
    from wordwood.models.predictor import Predictor
    from wordwood.spreadsheet import write_rows

    given = {key: vars(args)[key] for key in (*OPTIONS, "images") if vars(args)[key] is not None}
    predictor = Predictor.checked(args.model)
    dataset = {"images": args.folder, "duplicates": "keep"}  # nothing is split here
    dataset |= {"bands": predictor.reading.bands, "alpha": predictor.reading.alpha}
    config = resolve({"robustness": given, "datasets": {"d": dataset}}, "options")
    catalogue = read_catalogue(config["datasets"]["d"])
    accept(catalogue, skip=False)
    if catalogue.tested is not None:
        catalogue = catalogue.take(catalogue.tested)
    samples = at_most(catalogue.samples, config["robustness"]["images"])
    points = points_of(config["robustness"])
    (found,) = errors([predictor], samples, points, thread_count(args.threads)).round(6).tolist()
    rows = ((*point, error) for point, error in zip(points, found, strict=True))
    write_rows(sys.stdout, ["distortion", "amount", "error"], rows)
    return 0
