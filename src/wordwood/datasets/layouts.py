"""How a folder of images is laid out, as datasets are published: where the labelled images are."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from wordwood.datasets.folders import contents, image_folders, loose_files
from wordwood.datasets.idx import published_pair
from wordwood.datasets.label_tables import LabelTable, NoLabels
from wordwood.datasets.patterns import captures, proposed_pattern
from wordwood.datasets.table_files import is_table
from wordwood.datasets.tables import TEST_WORDS, TRAIN_WORDS, VALIDATION_WORDS
from wordwood.errors import InputError
from wordwood.names import canonical, some

Settings = Mapping[str, Any]
_SIDES = {"train": TRAIN_WORDS, "test": TEST_WORDS, "val": (*VALIDATION_WORDS, "dev", "eval")}
_FILLER = r"(?:set|data|dataset|image|img|pic|photo|file|folder|dir|split|seg|label|meta|\d+)s?"


@dataclass
class FolderLayout:
    """One source, or `train` and `test`. Each is a table, an IDX file or a folder of classes."""

    source: str | dict[str, str]
    notes: list[str] = field(default_factory=list)


def find_layout(folder: str, settings: Settings) -> FolderLayout:
    if pair := published_pair(folder):
        return FolderLayout(pair)
    inside = image_folders(folder)
    sides = _sides(folder, inside)
    if sides and (layout := _given_split(sides, inside, settings)):
        return layout
    unlabelled = len(sides) > 1 or len(inside) < 2
    loose = loose_files(folder)
    tables = [Path(folder, name) for name in loose.others if is_table(name)]
    if "label_pattern" not in settings and (found := _label_tables(tables, settings)):
        if unlabelled:
            return _from_tables(folder, found, settings)
        note = f"the folders of {folder} give the labels; to take them from {found[0]}, name that"
        return FolderLayout(folder, [note])
    if len(inside) == 1 and not _has_labelled_names(loose.images, settings):
        inner = find_layout(str(inside[0]), settings)
        if inner.source != str(inside[0]) or _classes(inside[0], settings):
            passed = [f"images beside it, not used: {some(loose.images)}"] * bool(loose.images)
            return FolderLayout(inner.source, [f"reading {inside[0]}", *passed, *inner.notes])
    if len(sides) > 1:
        raise InputError(
            f"{sides['train']}: holds images but no class folders; put each class's images in a "
            "subfolder of it, name a table of their labels, or set `label_pattern`"
        )
    return FolderLayout(folder)


def side_source(folder: str, settings: Settings) -> str:
    """One side of a split, which may be doubled as in `test_set/test_set`, or have a table."""
    inside = image_folders(folder)
    wrapped = len(inside) == 1 and (
        inside[0].name.casefold() == Path(folder).name.casefold()
        or re.fullmatch(_FILLER.replace(r"|\d+", ""), inside[0].name.casefold())
    )
    if (wrapped or not inside) and "label_pattern" not in settings:
        tables = [Path(folder, name) for name in loose_files(folder).others if is_table(name)]
        if len(found := _label_tables(tables, settings)) == 1:
            return str(found[0])
    return side_source(str(inside[0]), settings) if wrapped else folder


def _side(name: str) -> tuple[str, str]:
    """("train", "asl") for `asl_train_set`: the side that a name speaks of, and what else."""
    words = re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    for side, own in _SIDES.items():
        said = [word for word in words if re.fullmatch(f"(?:{'|'.join(own)})(?:{_FILLER})?", word)]
        if said:
            rest = (word for word in words if word not in said and not re.fullmatch(_FILLER, word))
            return side, " ".join(rest)
    return "", ""


def _sides(folder: str, paths: list[Path]) -> dict[str, Path]:
    """By side, the folders or tables whose names say no more than the training one's does."""
    named = [(*_side(path.stem if path.is_file() else path.name), path) for path in paths]
    rests = [rest for side, rest, _ in named if side == "train"]
    paired = [rest for rest in rests if any(s != "train" and s and r == rest for s, r, _ in named)]
    rest = min(paired or rests, key=len, default=None)
    sides: dict[str, Path] = {}
    for side, own, path in named:
        if side and own == rest and sides.setdefault(side, path) != path and paired:
            raise InputError(
                f"{folder}: both {sides[side].name} and {path.name} could be the {side} side; "
                "name the two sides as `images: {train: …, test: …}`"
            )
    return sides


def _given_split(
    sides: dict[str, Path], inside: list[Path], settings: Settings
) -> FolderLayout | None:
    """None if the training folder has no labels, or is just one of the classes, such as trains."""
    others = [path for path in inside if path not in sides.values()]
    train = side_source(str(sides["train"]), settings)
    classes = _classes(Path(train), settings)
    if not classes or (len(sides) == 1 and (others or len(classes) < 2)):
        return None
    tests = {side: side_source(str(path), settings) for side, path in sides.items()}
    layout = _with_test(train, tests, settings)
    if others:
        layout.notes.append(f"folders beside the split, not used: {some(list(map(str, others)))}")
    return layout


def _with_test(train: str, sides: dict[str, str], settings: Settings) -> FolderLayout:
    """The test is the first of `test` and `val` that has labels; with neither, `train` is split."""
    layout, classes = FolderLayout(train), _classes(Path(train), settings)
    for source in (sides[side] for side in ("test", "val") if side in sides):
        if not _is_labelled(source, classes, settings, train):
            layout.notes.append(f"{source} has no labels, so it is not used")
        elif isinstance(layout.source, dict):
            layout.notes.append(f"{source} is not used, as there is a test")
        else:
            layout.source = {"train": train, "test": source}
    if layout.source == train:
        layout.notes.append(f"reading {train}, which is split to get a test")
    return layout


def _is_labelled(source: str, classes: set[str], settings: Settings, train: str) -> bool:
    """One folder such as `unknown` is no label, but class folders under other names are a fault."""
    if os.path.isdir(source):
        own = _classes(Path(source), settings, train)
        return bool(own & classes) or len(image_folders(source)) > 1
    try:
        return bool(_classes(Path(source), settings) & classes)
    except NoLabels:
        return False


def _classes(source: Path, settings: Settings, like: str | None = None) -> set[str]:
    """What a source would be labelled with. A pattern is proposed from the names of `like`."""
    if source.is_file():
        return set(map(canonical, LabelTable(str(source), settings).labels))
    if "label_pattern" not in settings and (folders := image_folders(source)):
        return {canonical(path.name) for path in folders}
    pattern = settings.get("label_pattern") or pattern_for(like or str(source))
    found = captures(contents(source).images, "label_pattern", pattern) if pattern else []
    return set(found) - {""}


def pattern_for(source: str) -> str | None:
    """The `label_pattern` that the names in a folder without class folders suggest."""
    if not os.path.isdir(source) or len(image_folders(source)) > 1:
        return None
    return proposed_pattern(loose_files(source).images)


def _has_labelled_names(names: list[str], settings: Settings) -> bool:
    pattern = settings.get("label_pattern") or proposed_pattern(names)
    return bool(pattern and any(captures(names, "label_pattern", pattern)))


def _label_tables(paths: list[Path], settings: Settings) -> list[Path]:
    """Those with a column of image files and another. Kaggle's blank answers are none."""
    found = []
    for path in paths:
        with suppress(InputError):
            if "submission" not in path.name.casefold() and LabelTable.could_be(
                str(path), settings
            ):
                found.append(path)
    return found


def _from_tables(folder: str, tables: list[Path], settings: Settings) -> FolderLayout:
    sides = _sides(folder, tables)
    if "train" in sides and len(sides) > 1:
        paths = {side: str(path) for side, path in sides.items()}
        return _with_test(paths["train"], paths, settings)
    if len(tables) > 1:
        names = some([path.name for path in tables])
        raise InputError(f"{folder}: {names} could each hold the labels; name one in `images`")
    return FolderLayout(str(tables[0]), [f"labels are from {tables[0]}"])
