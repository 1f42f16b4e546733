"""`wordwood init`: a first config for a folder of images."""

import argparse
import os
import shlex
from collections import Counter
from pathlib import Path

from wordwood.errors import InputError

HELP = "write a short config for a folder of labelled images, and say how it is read"
IMBALANCE = 3  # of the largest class to the smallest, from which classes are weighted
COMMON_NAMES = {"images", "imgs", "img", "photos", "pictures", "data", "dataset", "train", "labels"}
TEMPLATE = """\
# Run with `wordwood run`, from the folder that the path below starts in.
study: {study}
seed: 0

datasets:
  {name}:
    images: {images}
{pattern}{split}\
    # unreadable: skip      # go on without the files that cannot be read
    # mirror: true          # also train on images flipped left to right

# The candidates. A list tries each value, and a method runs if its section is here.
features:
{features}\
svm: {{}}
forest: {{split: oblique, trees: 100, depth: 17}}
fusion: {{}}                  # the two best together, if that helps

class_weight: {weight:<14}# none, or balanced to give every class the same weight
screen: true                # drop hopeless features on a subsample
select: true                # choose by cross-validation on training images alone, and export
"""
PATTERN = "    label_pattern: {}   # its brackets find the class in a file's name\n"
SPLIT = "    # split: {folds: 5}     # in place of one seeded, stratified 80/20 split\n"


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="or a table of path,label")
    parser.add_argument(
        "-o", "--output", type=Path, default="config.yaml", help="default: %(default)s"
    )
    parser.add_argument(
        "--no-download", action="store_true", help="leave out the pretrained network"
    )


def run(args: argparse.Namespace) -> int:
    from wordwood.datasets.image_sources import folder_labels
    from wordwood.datasets.label_tables import LabelTable
    from wordwood.datasets.sources import laid_out
    from wordwood.datasets.table_files import is_table
    from wordwood.features.candidates import candidates
    from wordwood.names import natural, some

    if os.path.lexists(args.output):
        raise InputError(f"{args.output} exists already; remove it, or name another with --output")
    if not os.path.exists(args.folder):
        raise InputError(f"{args.folder}: no such file or folder")
    source, settings, notes = laid_out({"images": args.folder})
    train, pattern = (
        source if isinstance(source, str) else source["train"],
        settings.get("label_pattern"),
    )
    own_split, labels, paths = isinstance(source, str), list[str](), list[str]()
    if os.path.isdir(train):
        names, labels, _ = folder_labels(train, pattern)
        paths = [os.path.join(train, name) for name in names]
    elif is_table(train):
        table = LabelTable(train, settings)
        own_split, labels, paths = own_split and table.split is None, table.labels, table.paths()
        notes += table.notes
    features, reasons = candidates(paths, download=not args.no_download)
    sizes = Counter(labels)
    uneven = sizes and max(sizes.values()) >= IMBALANCE * min(sizes.values())
    place = Path(os.path.abspath(args.folder))
    name = place.name if place.is_dir() else place.stem
    text = TEMPLATE.format(
        study=_yaml(_study(place, name)),
        name=_yaml(name),
        images=_yaml(args.folder),
        pattern=PATTERN.format(_yaml(pattern)) if pattern else "",
        split=SPLIT if own_split else "",
        features=features,
        weight="balanced" if uneven else "none",
    )
    args.output.write_text(text, encoding="utf-8")
    classes = [f"{name} ({sizes[name]:,})" for name in sorted(sizes, key=natural)]
    print(
        *notes, *[f"{len(sizes):,} classes: {some(classes, 30)}"] * bool(sizes), *reasons, sep="\n"
    )
    print(f"Wrote {args.output}. Next: wordwood run {shlex.quote(str(args.output))}")
    return 0


def _study(place: Path, name: str) -> str:
    """birds/images and cars/images are two studies."""
    common = name.lower() in COMMON_NAMES and place.parent != Path.cwd()
    return f"{place.parent.name}-{name}" if common else name


def _yaml(text: str) -> str:
    import yaml

    style = None if text.isprintable() else '"'
    return yaml.safe_dump(
        [text], default_flow_style=True, default_style=style, allow_unicode=True, width=1 << 20
    ).strip()[1:-1]
