"""`wordwood check`: what a run would find in a folder. It writes nothing."""

import argparse
from collections.abc import Sequence

from wordwood.errors import InputError

HELP = "list a folder's classes and counts, unreadable files, copies and classes that are too small"


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="or a table of path,label")


def run(args: argparse.Namespace) -> int:
    import numpy as np

    from wordwood.config import resolve
    from wordwood.datasets.protocol import trials
    from wordwood.datasets.sources import read_catalogue
    from wordwood.encoding.settings import completed
    from wordwood.features.undescribed import undescribed

    settings = resolve({"datasets": {"FOLDER": {"images": args.folder}}})["datasets"]["FOLDER"]
    catalogue = read_catalogue(settings)
    samples, notes = catalogue.samples, catalogue.notes
    counts = zip(
        np.bincount(samples.targets, minlength=len(samples.classes)), samples.classes, strict=True
    )
    print(f"{args.folder}: {len(samples):,} readable images in {len(samples.classes):,} classes")
    print(*(f"{count:>9,}  {name}" for count, name in counts), sep="\n")

    faults = []
    try:
        (trial,) = trials(catalogue, settings, seed=0)
        notes += trial.notes + [trial.caveat] * bool(trial.caveat)
        print(f"\nBy default, {len(trial.train):,} would train and {len(trial.test):,} would test.")
    except InputError as fault:
        faults.append(str(fault))
    _section(
        "Copies (=) and near copies (≈), which are never both learnt from and scored",
        [catalogue.families.written(members) for members in catalogue.families.sets],
    )
    if len(samples):
        notes += undescribed(catalogue, completed({}, "bovw"), None)
    _section("Notes", notes)
    _section(
        "Unreadable files, which stop a run unless the config says `unreadable: skip`",
        [f"{path}: {cause}" for path, cause in catalogue.unreadable.items()],
    )
    _section("Cannot be split", faults)
    return 1 if faults or catalogue.unreadable else 0


def _section(title: str, lines: Sequence[str]) -> None:
    if lines:
        print(f"\n{title}:", *lines, sep="\n  ")
