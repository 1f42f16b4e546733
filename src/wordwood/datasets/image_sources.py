"""Catalogues of images: from class folders, a table of paths and labels, or IDX files."""

import os
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from wordwood.datasets.catalogue import Catalogue, listed, sided
from wordwood.datasets.folders import contents
from wordwood.datasets.groups import group_column, group_numbers, unused_groups
from wordwood.datasets.idx import labels_beside
from wordwood.datasets.labels import LABEL_COLUMNS, interpreted, numbered, read_labels
from wordwood.datasets.masks import find_masks
from wordwood.datasets.names import canonical, some
from wordwood.datasets.patterns import captured, chosen
from wordwood.datasets.survey import survey_images, survey_stack
from wordwood.datasets.tables import (
    TEST_WORDS,
    TRAIN_WORDS,
    VALIDATION_WORDS,
    Row,
    Table,
    given_sides,
)
from wordwood.errors import InputError

Settings = Mapping[str, Any]
_PATH_COLUMNS = ("path", "filepath", "file_path", "image_path", "file", "filename", "image")


@dataclass
class _List:
    """Image files and what their source says of each, before any is opened."""

    names: list[str]
    paths: list[str]
    labels: list[str]
    groups: list[str] | None = None
    sides: np.ndarray | None = None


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


def folder_catalogue(folder: str, prefix: str, settings: Settings, cache: Path | None) -> Catalogue:
    """`prefix` starts each image's name."""
    names, notes = class_images(folder)
    paths = [os.path.join(folder, name) for name in names]
    labels = [name.partition("/")[0] for name in names]
    catalogue = _surveyed(folder, _List(names, paths, labels), prefix, settings, cache)
    catalogue.notes += notes
    return catalogue


def idx_catalogue(path: str, prefix: str, labels: str | None, cache: Path | None) -> Catalogue:
    labels = labels or labels_beside(path)
    targets, looks = read_labels(labels), survey_stack(path, cache)
    if (count := len(looks.facts)) != len(targets):
        raise InputError(f"{labels}: holds {len(targets)} labels for the {count} images of {path}")
    name, classes = prefix + Path(path).name, interpreted(targets, "classes", labels)
    samples = listed("images", [path], [name], [count], looks.facts["digest"], classes)
    return Catalogue(samples, looks=[looks])


def table_catalogue(path: str, prefix: str, settings: Settings, cache: Path | None) -> Catalogue:
    hint, target = (
        "the columns `path` and `label`; add it above the first row",
        settings.get("target"),
    )
    table = Table(path, _PATH_COLUMNS, hint)
    file = table.column(*_PATH_COLUMNS)
    label = table.column(*([target] if target else LABEL_COLUMNS))
    if file is None or label is None:
        raise InputError(
            f"{path}: has no column `{target or 'label'}`; name one of "
            f"{some(table.header, 20)} in `target`"
        )
    group, split = (None if c == label else c for c in (group_column(table), table.column("split")))
    used = [column for column in (file, label, group, split) if column is not None]
    rows, notes = list(table.rows()), []
    if settings["duplicates"] != "keep":
        keys = zip(*(table.texts(rows, column, required=False) for column in used), strict=True)
        first: dict[tuple[str, ...], Row] = {}
        if repeats := [
            row
            for key, row in zip(keys, rows, strict=True)
            if first.setdefault(key, row) is not row
        ]:
            notes.append(
                f"rows of {path} that repeat an earlier one, counted once: {len(repeats):,}"
            )
        rows = list(first.values())
    if group is None and "group_pattern" not in settings:
        notes += unused_groups(table, rows, set(range(len(table.header))) - set(used))
    names = table.texts(rows, file)
    for base in (os.path.dirname(path), ""):
        paths = [_locate(base, name) for name in names]
        if any(map(os.path.exists, paths)):
            break
    else:
        raise table.fault(
            rows[0][0],
            f"{names[0]} is not there, nor is any other image; give paths from the table's folder",
        )
    files = _List(names, paths, table.texts(rows, label))
    if group is not None:
        files.groups = table.texts(rows, group, required=False)
    if split is not None:
        files.sides = given_sides(table.texts(rows, split), path, [line for line, _ in rows])
    catalogue = _surveyed(path, files, prefix, settings, cache)
    catalogue.notes += notes
    return catalogue


def _locate(base: str, name: str) -> str:
    """A table may come from a system with other separators, or the other form of accents."""
    others = (unicodedata.normalize(form, name.replace("\\", "/")) for form in ("NFC", "NFD"))
    paths = [os.path.join(base, os.fsdecode(form.encode())) for form in (name, *others)]
    return next(filter(os.path.exists, paths), paths[0])


def _surveyed(
    source: str, files: _List, prefix: str, settings: Settings, cache: Path | None
) -> Catalogue:
    """Images that are not chosen, or of an excluded class, are not opened."""
    names, paths, notes = [prefix + name for name in files.names], files.paths, []
    kept = np.array(chosen(names, settings["files"]))
    if not kept.all():
        notes.append(f"images of {source} that `files` does not choose: {np.sum(~kept):,}")
    excluded = set(map(canonical, settings["exclude"]))
    wanted = np.flatnonzero(kept & [canonical(label) not in excluded for label in files.labels])
    looks, faults = survey_images(source, [paths[index] for index in wanted], cache)
    unreadable = {paths[wanted[index]]: cause for index, cause in faults.items()}
    digests, read = np.zeros(len(paths), np.uint64), looks.facts["digest"] != 0
    digests[wanted] = looks.facts["digest"]
    masks = wanted[read][
        find_masks([names[i] for i in wanted[read]], looks.facts["flatness"][read])
    ]
    kept[wanted[~read]] = kept[masks] = False

    groups = files.groups
    if pattern := settings.get("group_pattern"):
        if groups is not None:
            raise InputError(f"{source}: has a column of groups, so remove `group_pattern`")
        groups = captured(names, "group_pattern", pattern)
        if alone := [names[index] for index in wanted if kept[index] and not groups[index]]:
            notes.append(
                f"names that `group_pattern` misses, each a group by itself: {some(alone)}"
            )
    numbers = None if groups is None else group_numbers(groups)
    samples = listed("images", paths, names, None, digests, numbered(files.labels), numbers)
    masked = [names[index] for index in masks]
    catalogue = Catalogue(samples, None, None, unreadable, notes, masked, [looks]).take(kept)
    return sided(catalogue, None if files.sides is None else files.sides[kept])
