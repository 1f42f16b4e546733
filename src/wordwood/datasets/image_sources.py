"""Catalogues of images: from class folders, a table of paths and labels, or IDX files."""

import os
import unicodedata
from collections.abc import Collection
from pathlib import Path

import numpy as np

from wordwood.datasets.catalogue import Catalogue, group_numbers, listed, sided
from wordwood.datasets.digests import stack_digests
from wordwood.datasets.folders import contents
from wordwood.datasets.idx import labels_beside, read_idx
from wordwood.datasets.labels import LABEL_COLUMNS, Labels, interpreted, numbered, read_labels
from wordwood.datasets.names import canonical, some
from wordwood.datasets.survey import remembered, survey_images
from wordwood.datasets.tables import TEST_WORDS, TRAIN_WORDS, VALIDATION_WORDS, Table, given_sides
from wordwood.errors import InputError

_PATH_COLUMNS = ("path", "filepath", "file_path", "image_path", "file", "filename", "image")


def side_folders(folder: str) -> dict[str, str] | None:
    """The train and test folders, if those are what `folder` holds in place of classes."""
    inside = {path.name.lower(): path for path in Path(folder).iterdir() if os.path.isdir(path)}
    train = [inside[name] for name in TRAIN_WORDS if name in inside]
    test = [inside[name] for name in TEST_WORDS + VALIDATION_WORDS if name in inside]
    return {"train": str(train[0]), "test": str(test[0])} if train and test else None


def class_images(folder: str) -> tuple[list[str], list[str]]:
    """(the names of the images in class folders, notes on the other files)."""
    found, notes = contents(folder), []
    names = [name for name in found.images if "/" in name]
    if not names:
        held = "images but no class folders" if found.images else "no images"
        raise InputError(f"{folder}: holds {held}; put each class's images in a subfolder of it")
    if loose := [name for name in found.images if "/" not in name]:
        notes.append(f"images in no class folder of {folder}, not used: {some(loose)}")
    if others := [name for name in found.others if "/" in name]:
        notes.append(f"files in {folder} that are not images: {some(others)}")
    return names, notes


def folder_catalogue(
    folder: str, prefix: str, excluded: Collection[str], cache: Path | None
) -> Catalogue:
    """`prefix` starts each image's name. The images of `excluded` classes are not opened."""
    names, notes = class_images(folder)
    paths = [os.path.join(folder, name) for name in names]
    labels = numbered([name.partition("/")[0] for name in names])
    catalogue = _surveyed(folder, paths, [prefix + n for n in names], labels, excluded, cache)
    catalogue.notes += notes
    return catalogue


def idx_catalogue(path: str, prefix: str, labels: str | None, cache: Path | None) -> Catalogue:
    labels = labels or labels_beside(path)
    targets = read_labels(labels)
    found = remembered([path], "idx", cache, lambda: {"digests": stack_digests(read_idx(path, 3))})
    if (count := len(found["digests"])) != len(targets):
        raise InputError(f"{labels}: holds {len(targets)} labels for the {count} images of {path}")
    name, classes = prefix + Path(path).name, interpreted(targets, "classes", labels)
    return Catalogue(listed("images", [path], [name], [count], found["digests"], classes))


def table_catalogue(
    path: str, prefix: str, target: str | None, excluded: Collection[str], cache: Path | None
) -> Catalogue:
    hint = "the columns `path` and `label`; add it above the first row"
    table = Table(path, _PATH_COLUMNS, hint)
    file = table.column(*_PATH_COLUMNS)
    label = table.column(*([target] if target else LABEL_COLUMNS))
    if file is None or label is None:
        raise InputError(
            f"{path}: has no column `{target or 'label'}`; name one of "
            f"{some(table.header, 20)} in `target`"
        )
    rows = list(table.rows())
    names, labels = table.texts(rows, file), numbered(table.texts(rows, label))
    groups = sides = None
    if (column := table.column("group")) is not None:
        groups = group_numbers(table.texts(rows, column, required=False))
    if (column := table.column("split")) is not None:
        sides = given_sides(table.texts(rows, column), path, [line for line, _ in rows])
    for base in (os.path.dirname(path), ""):
        paths = [_locate(base, name) for name in names]
        if any(map(os.path.exists, paths)):
            break
    else:
        raise table.fault(
            rows[0][0],
            f"{names[0]} is not there, nor is any other image; give paths from the table's folder",
        )
    names = [prefix + name for name in names]
    return _surveyed(path, paths, names, labels, excluded, cache, groups, sides)


def _locate(base: str, name: str) -> str:
    """A table may come from a system with other separators, or the other form of accents."""
    others = (unicodedata.normalize(form, name.replace("\\", "/")) for form in ("NFC", "NFD"))
    paths = [os.path.join(base, os.fsdecode(form.encode())) for form in (name, *others)]
    return next(filter(os.path.exists, paths), paths[0])


def _surveyed(
    source: str,
    paths: list[str],
    names: list[str],
    labels: Labels,
    excluded: Collection[str],
    cache: Path | None,
    groups: np.ndarray | None = None,
    sides: np.ndarray | None = None,
) -> Catalogue:
    digests = np.zeros(len(paths), np.uint64)
    unwanted = [index for index, name in enumerate(labels[0]) if canonical(name) in excluded]
    wanted = np.flatnonzero(~np.isin(labels[1], unwanted))
    digests[wanted], faults = survey_images(source, [paths[index] for index in wanted], cache)
    unreadable = {paths[wanted[index]]: cause for index, cause in faults.items()}
    samples = listed("images", paths, names, None, digests, labels, groups)
    readable = np.array([path not in unreadable for path in paths])
    catalogue = Catalogue(samples, unreadable=unreadable).take(readable)
    return sided(catalogue, None if sides is None else sides[readable])
