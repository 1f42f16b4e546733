"""`wordwood predict`: labels for new images or vectors."""

import argparse
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from wordwood.errors import InputError

HELP = "label images, folders or vector files with a model, and print CSV"


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL", help="from a summary's `model` column, or exported")
    add(
        "paths",
        type=Path,
        nargs="+",
        metavar="PATH",
        help="images, folders, files of vectors, or - for paths on standard input",
    )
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
    top, threads = min(args.top, len(predictor.classes)), thread_count(args.threads)
    places = [f"_{place}" if place > 1 else "" for place in range(1, top + 1)]
    columns = [f"{name}{place}" for place in places for name in ("label", "score")]
    header = ["image", *([*columns, "probability", "review"] if columns else ["value"])]

    def rows(paths: list[Path]) -> Iterator[Iterable[Any]]:
        return _rows(score_files(predictor, paths, threads, faults), predictor.classes, top)

    def line_by_line() -> Iterator[Iterable[Any]]:
        """Every path is answered, as the program at the other end waits for that."""
        sys.stdout.flush()
        for line in filter(None, (line.rstrip(b"\r\n") for line in sys.stdin.buffer)):
            name, before = os.fsdecode(line), len(faults)
            try:
                if os.path.isdir(name):
                    raise InputError(f"{name}: is a folder; give one file a line")
                yield from rows([Path(name)])
            except (InputError, OSError, ValueError) as fault:
                faults.append(fault)
            if len(faults) > before:
                yield [name, *[""] * (len(header) - 2), "unreadable" * bool(columns)]
                print(f"wordwood: {faults[-1]}", file=sys.stderr, flush=True)
                faults[:] = [None]
            sys.stdout.flush()

    write_rows(
        sys.stdout, header, line_by_line() if args.paths == [Path("-")] else rows(args.paths)
    )
    for fault in filter(None, faults):
        print(f"wordwood: {fault}", file=sys.stderr)
    return 1 if faults else 0


def _rows(batches: Iterable[Any], classes: list[str], top: int) -> Iterator[Iterable[Any]]:
    for names, said in batches:
        if not classes:
            yield from zip(names, said.scores[:, 0].tolist(), strict=True)
            continue
        known = said.probabilities
        chances = [""] * len(names) if known is None else known.max(axis=1).round(6).tolist()
        for name, row, *last in zip(
            names, said.scores, chances, said.reviews.tolist(), strict=True
        ):
            best = [row.argmax()] if top == 1 else (-row).argsort(kind="stable")[:top]
            rounded = row[best].astype(float).round(7).tolist()
            pairs = zip((classes[index] for index in best), rounded, strict=True)
            yield [name, *(cell for pair in pairs for cell in pair), *last]
