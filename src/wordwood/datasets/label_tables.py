"""Tables that list images and their labels: which columns say what, and which files are meant."""

import os
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np

from wordwood.datasets.folders import contents
from wordwood.datasets.groups import group_column, unused_groups
from wordwood.datasets.labels import LABEL_COLUMNS, MORE_LABEL_COLUMNS
from wordwood.datasets.masks import in_mask_folder
from wordwood.datasets.patterns import chosen
from wordwood.datasets.tables import Row, TableFile, given_sides, spellings
from wordwood.errors import InputError
from wordwood.names import canonical, plain_number, some

FILE_COLUMNS = spellings(
    *("path", "file path", "image path", "img path", "file", "file name", "image", "image name"),
    *("image file", "image file name", "img", "img name", "fname", "images", "paths", "file names"),
    *("file paths", "photo", "picture", "image id", "img id", "id", "id code", "name"),
)
_TRIED = 50  # rows that tell whether a column names images
_MARKS = {"1": 1, "true": 1, "0": 0, "false": 0, "": 0}


class NoLabels(InputError):
    """A table lists images, but no column is known to hold their labels."""


class LabelTable:
    def __init__(self, path: str, settings: Mapping[str, Any]) -> None:
        self.table = table = _open(path, settings)
        self.rows, self.notes = list(table.rows()), list(table.notes)
        self._files = _Files(os.path.dirname(path), settings.get("files", []))
        self.file = self._files.column(table, self.rows)
        target = [table.column(settings["target"])] if "target" in settings else []
        self.group, self.split = (
            None if column in target else column
            for column in (group_column(table), table.column("split"))
        )
        others = [c for c, name in enumerate(table.header) if name]
        others = [c for c in others if c not in (self.file, self.group, self.split)]
        if None in target:
            raise NoLabels(
                f"{path}: has no column {settings['target']}; it has {some(table.header, 20)}"
            )
        self.label = [c for c in target if c is not None] or self._label_columns(others)
        if self.group is None and "group_pattern" not in settings:
            self.notes += unused_groups(table, self.rows, set(others) - set(self.label))
        if settings.get("duplicates") != "keep":
            self._drop_repeats()

    @staticmethod
    def could_be(path: str, settings: Mapping[str, Any]) -> bool:
        table = _open(path, settings)
        _Files(os.path.dirname(path), []).column(table, list(table.rows()))
        return sum(map(bool, table.header)) > 1

    @cached_property
    def names(self) -> list[str]:
        return self.table.texts(self.rows, self.file)

    @cached_property
    def labels(self) -> list[str]:
        if len(self.label) == 1:
            return self.table.texts(self.rows, self.label[0])
        return [self.table.header[self.label[n]] for n in self._marks(self.label).argmax(axis=1)]

    def groups(self) -> list[str] | None:
        return None if self.group is None else self.table.texts(self.rows, self.group, False)

    def sides(self) -> np.ndarray | None:
        if self.split is None:
            return None
        words = self.table.texts(self.rows, self.split)
        return given_sides(words, self.table.path, [line for line, _ in self.rows])

    def paths(self) -> list[str]:
        """A name that fits several files is settled by its label, its side, or the other rows."""
        found = self._files.matches(self.names)
        folders = Counter(os.path.dirname(path) for paths in found for path in paths)
        sides = self.table.texts(self.rows, self.split) if self.split is not None else None
        table_word, paths = PurePath(self.table.path).stem.casefold().partition("_")[0], []
        for index, options in enumerate(found):
            words = (
                self.labels[index].casefold(),
                (sides[index] if sides else table_word).casefold(),
            )

            def fitness(path: str, words: tuple[str, str] = words) -> tuple[int, ...]:
                inside = PurePath(os.path.relpath(path, self._files.base or ".").casefold())
                side = any(words[1] in part for part in inside.parent.parts)
                likely = not in_mask_folder(inside), words[0] in inside.parent.parts, side
                return *likely, folders[os.path.dirname(path)]

            if len(options) > 1:
                ranked = sorted(options, key=fitness, reverse=True)
                options = [path for path in ranked if fitness(path) == fitness(ranked[0])]
            if len(options) > 1:
                raise self.table.fault(
                    self.rows[index][0],
                    f"{self.names[index]} could be {some(options)}; give whole paths, or choose "
                    "with `files`",
                )
            paths.append(
                options[0] if options else os.path.join(self._files.base, self.names[index])
            )
        return paths

    def _label_columns(self, others: list[int]) -> list[int]:
        table = self.table
        named = [table.column(name) for name in (*LABEL_COLUMNS, *MORE_LABEL_COLUMNS)]
        found = [column for column in named if column in others]
        if not found and len(others) > 1 and (self._marks(others) >= 0).all():
            counts = self._marks(others).sum(axis=1)
            names = some([table.header[column] for column in others], 20)
            if (counts != 1).any():
                raise table.fault(
                    self.rows[int(np.argmax(counts != 1))][0],
                    f"marks {counts[counts != 1][0]} of {names}"
                    ", and an image has one label; correct it, or name one column in `target`",
                )
            self.notes.append(f"labels are the marked one of {len(others)} columns of {table.path}")
            return others
        if not found and len(others) == 1 and table.column(*FILE_COLUMNS) != others[0]:
            found = others
        texts = [
            table.texts(self.rows, column, required=False) for column in found if column is not None
        ]
        # Such as a class's number beside its name.
        equivalent = all(len(set(zip(*texts, strict=True))) == len(set(own)) for own in texts)
        if not found or not (equivalent or found[0] == table.column("label")):
            raise NoLabels(
                f"{table.path}: cannot tell which column holds the labels; name one of "
                f"{some(table.header, 20)} in `target`"
            )
        assert found[0] is not None
        if len(found) > 1 or found[0] != table.column("label"):
            self.notes.append(f"labels are the column `{table.header[found[0]]}` of {table.path}")
        return [found[0]]

    def _marks(self, columns: list[int]) -> np.ndarray:
        """rows × columns of 0 and 1, or −1 for a cell that is neither."""
        cells = ([row[column].strip().casefold() for column in columns] for _, row in self.rows)
        return np.array([[_MARKS.get(plain_number(c), -1) for c in row] for row in cells], np.int8)

    def _drop_repeats(self) -> None:
        used = [c for c in (self.file, *self.label, self.group, self.split) if c is not None]
        first: dict[tuple[str, ...], Row] = {}
        for row in self.rows:
            first.setdefault(tuple(row[1][column].strip() for column in used), row)
        if count := len(self.rows) - len(first):
            self.notes.append(
                f"rows of {self.table.path} that repeat an earlier one, counted once: {count:,}"
            )
        self.rows = list(first.values())


def _open(path: str, settings: Mapping[str, Any]) -> TableFile:
    labels = [settings["target"]] if "target" in settings else (*LABEL_COLUMNS, *MORE_LABEL_COLUMNS)
    hint = "the columns `path` and `label`; add it above the first row"
    return TableFile(path, (*FILE_COLUMNS, *labels), hint)


class _Files:
    """The images that a table in the folder `base` may mean."""

    def __init__(self, base: str, globs: Sequence[str]) -> None:
        self.base, self._globs = base, globs

    def column(self, table: TableFile, rows: list[Row]) -> int:
        """The first that names images which are there. Usual names are tried first."""
        usual = [column for name in FILE_COLUMNS if (column := table.column(name)) is not None]
        few = rows[:: -(-len(rows) // _TRIED)]
        for column in dict.fromkeys([*usual, *range(len(table.header))]):
            names = table.texts(few, column, required=False)
            found = [name for name, own in zip(names, self.matches(names), strict=True) if own]
            if found and (column in usual or 2 * len(set(found)) > len(few)):
                return column
        if not usual:
            raise InputError(
                f"{table.path}: none of {some(table.header, 20)} names images that are there; add "
                "a column `path`, with paths from the table's folder"
            )
        name = table.texts(rows, usual[0])[0]
        raise table.fault(
            rows[0][0],
            f"{name} is not there, nor is any other image; give paths from the table's folder",
        )

    def matches(self, names: Sequence[str]) -> list[list[str]]:
        """Paths from the table's folder or the working directory; or else ids and bare names."""
        for base in (self.base, ""):
            found = [_as_typed(base, name) for name in names]
            if any(found):
                break
        if 2 * sum(map(bool, found)) > len(found):  # the others are missing, not elsewhere
            return found
        return [
            own or self._by_key.get(_key(name), []) for own, name in zip(found, names, strict=True)
        ]

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        """Every image at any depth of the table's folder, under each way to name it."""
        names, paths = contents(self.base or ".").images, defaultdict(list)
        for name, kept in zip(names, chosen(names, self._globs) if names else [], strict=True):
            parts = name.split("/")
            ends = ["/".join(parts[start:]) for start in range(len(parts))] if kept else []
            for key in {_key(form) for end in ends for form in (end, os.path.splitext(end)[0])}:
                paths[key].append(os.path.join(self.base, name))
        return paths


def _as_typed(base: str, name: str) -> list[str]:
    """A table may come from a system with other separators, or the other form of accents."""
    others = (unicodedata.normalize(form, name.replace("\\", "/")) for form in ("NFC", "NFD"))
    paths = (os.path.join(base, os.fsdecode(form.encode())) for form in (name, *others))
    return next(([path] for path in paths if os.path.isfile(path)), [])


def _key(name: str) -> str:
    """A spreadsheet turns the id 007 into 7 or 7.0."""
    key = plain_number(canonical(name).casefold().replace("\\", "/").removeprefix("./"))
    return (key.lstrip("0") or "0") if key.isdigit() else key
