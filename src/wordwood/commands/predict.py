"""`wordwood predict`: labels for new images or vectors."""

import argparse
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from wordwood.errors import InputError

HELP = "label images, folders or vector files with a model, and print CSV"


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="from a summary's `model` column, or exported")
    add("paths", type=Path, nargs="+", metavar="PATH", help="images, folders or files of vectors")
    add("--top", type=int, default=1, metavar="K", help="give the K best labels of each")
    add("--threads", type=int, default=-1, help="default: all cores")


def run(args: argparse.Namespace) -> int:
    from wordwood.machine import thread_count
    from wordwood.models.predictor import Predictor
    from wordwood.models.unlabelled import score_files
    from wordwood.spreadsheet import write_rows

    if args.top < 1:
        raise InputError("--top is at least 1")
    predictor = Predictor.checked(args.model)
    faults: list[Any] = []
    batches = score_files(predictor, args.paths, thread_count(args.threads), faults)
    top = min(args.top, len(predictor.classes))
    places = [f"_{place}" if place > 1 else "" for place in range(1, top + 1)]
    columns = [f"{name}{place}" for place in places for name in ("label", "score")]
    write_rows(
        sys.stdout, ["image", *(columns or ["value"])], _rows(batches, predictor.classes, top)
    )
    for fault in faults:
        print(f"wordwood: {fault}", file=sys.stderr)
    return 1 if faults else 0


def _rows(batches: Iterable[Any], classes: list[str], top: int) -> Iterator[Iterable[Any]]:
    for names, scores in batches:
        if not classes:
            yield from zip(names, scores[:, 0].tolist(), strict=True)
            continue
        for name, row in zip(names, scores, strict=True):
            best = [row.argmax()] if top == 1 else (-row).argsort(kind="stable")[:top]
            rounded = row[best].astype(float).round(7).tolist()
            pairs = zip((classes[index] for index in best), rounded, strict=True)
            yield [name, *(cell for pair in pairs for cell in pair)]
