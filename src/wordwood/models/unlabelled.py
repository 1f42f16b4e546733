"""Scores for files that have no labels, a batch at a time."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np

from wordwood.datasets.decoding import UnreadableImage, read_pixels
from wordwood.datasets.folders import ENDINGS, find_images
from wordwood.datasets.idx import is_idx, read_idx
from wordwood.datasets.vector_sources import exact_type
from wordwood.datasets.vectors import file_chunks
from wordwood.errors import InputError
from wordwood.models.predictor import Predictor
from wordwood.models.review import Verdicts
from wordwood.progress import track

Batch = tuple[list[str], Verdicts]  # names, and what is said of each


class _Files(Sequence[np.ndarray]):
    """Lazily read images. A blank stands in for an unreadable one, whose fault is noted."""

    def __init__(self, paths: list[Path], predictor: Predictor) -> None:
        self.paths, self.predictor = paths, predictor
        self.faults: dict[Path, UnreadableImage] = {}

    def __len__(self) -> int:
        return len(self.paths)

    def __getitem__(self, index: Any) -> Any:
        colour = self.predictor.colour
        try:
            return read_pixels(
                self.paths[index], colour, self.predictor.max_side, self.predictor.reading
            )
        except UnreadableImage as fault:
            self.faults[self.paths[index]] = fault
            return np.zeros((32, 32, 3) if colour else (32, 32), np.uint8)


def score_files(
    predictor: Predictor, paths: Sequence[Path], threads: int, faults: list[UnreadableImage]
) -> Iterator[Batch]:
    """Paths are checked at once. Images that turn out unreadable are added to `faults`."""
    if predictor.takes_images:
        return _images(predictor, find_images(paths), threads, faults)
    types = [_row_type(predictor, path) for path in paths]
    return _vectors(predictor, list(zip(paths, types, strict=True)), threads)


def _images(
    predictor: Predictor, paths: list[Path], threads: int, faults: list[UnreadableImage]
) -> Iterator[Batch]:
    for stacked, group in groupby(paths, is_idx):
        files = list(group)
        if stacked:
            for path in files:
                yield from _stack(predictor, path, threads)
            continue
        for batch in track(list(predictor.batches(len(files))), "predicting batches"):
            images = _Files(files[batch], predictor)
            verdicts = predictor.verdicts(images, threads)
            faults += [images.faults[path] for path in images.paths if path in images.faults]
            read = [index for index, path in enumerate(images.paths) if path not in images.faults]
            yield [str(images.paths[index]) for index in read], verdicts.take(read)


def _stack(predictor: Predictor, path: Path, threads: int) -> Iterator[Batch]:
    stack = read_idx(path, 3)
    for batch in predictor.batches(len(stack)):
        images = [
            np.dstack([grey] * 3) if predictor.colour else grey.copy() for grey in stack[batch]
        ]
        yield _row_names(path, batch.start, len(images)), predictor.verdicts(images, threads)


def _vectors(
    predictor: Predictor, files: list[tuple[Path, np.dtype]], threads: int
) -> Iterator[Batch]:
    for path, dtype in files:
        done = 0
        for chunk in track(file_chunks(str(path), predictor.layout), "predicting batches"):
            for batch in predictor.batches(len(chunk)):
                rows = chunk[batch].astype(dtype)
                yield _row_names(path, done, len(rows)), predictor.verdicts(rows, threads)
                done += len(rows)


def _row_type(predictor: Predictor, path: Path) -> np.dtype:
    """Check a whole file, and find the type in which the workflow would hold its rows."""
    if not path.exists():
        raise InputError(f"{path}: no such file")
    if path.is_dir() or path.name.lower().endswith(ENDINGS):
        raise InputError(f"{predictor.path} learnt from vectors, so give it vectors, not {path}")
    types, done = set(), 0
    for chunk in file_chunks(str(path), predictor.layout):
        if chunk.shape[1] != predictor.model.n_features:
            raise InputError(
                f"{path}: its rows have {chunk.shape[1]} values, but the model takes "
                f"{predictor.model.n_features}"
            )
        types.add(exact_type(str(path), chunk, done))
        done += len(chunk)
    return reduce(np.promote_types, types)


def _row_names(path: Path, start: int, count: int) -> list[str]:
    return [f"{path}#{row + 1}" for row in range(start, start + count)]
