"""The file that `split.record` names: a table of the side that each sample is on.

A row has a sample's digest, its latest name, and a column for each way of dividing the samples.
Rows are never removed, so a sample that comes back finds its side again. They are sorted by their
digests, so that neither a new name nor a new label moves one.
"""

import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from wordwood.datasets.samples import Samples
from wordwood.datasets.table_files import is_blank
from wordwood.datasets.tables import TableFile, as_read_back, column_key
from wordwood.errors import InputError
from wordwood.files import atomic, partial_files
from wordwood.folder_lock import locked
from wordwood.names import canonical, counted, joined_with_and, natural_sort_key, plain_number
from wordwood.spreadsheet import write_rows

TRAIN = "train"
TEST = "test"
UNUSED = "unused"  # beyond the amounts that `split` asks for; such a sample may still get a side
NO_SIDE = ("", UNUSED)

# The letter keeps a spreadsheet from taking a digest for a number.
_DIGEST = re.compile(r"x([0-9a-f]{16})", re.IGNORECASE)
_SIDE_COLUMN = re.compile(r"(?:split|fold of (?P<folds>\d+))(?: \(replica \d+\))?")
_MERGE_MARK = re.compile(r"[<=>|]{7}")
_PURPOSES = {TRAIN: "for training", TEST: "for testing", UNUSED: "in reserve"}

_Key = tuple[int, str]  # a row's digest and name


def column_name(n_folds: int | None, repeat: int) -> str:
    """Name the column of a split, or of a division into folds. `repeat` counts from 0."""
    name = f"fold of {n_folds}" if n_folds else "split"
    return f"{name} (replica {repeat})" if repeat else name


class SplitRecord:
    """A record as its file holds it, with what this run adds. Only `save` writes."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(os.path.expanduser(path))
        if self.path.suffix.lower() != ".csv" or self.path.is_dir():
            raise InputError(f"split.record is {path}, but must name a file that ends in .csv")
        self._rows: set[_Key] = set()
        self._columns: dict[str, dict[_Key, str]] = {}  # the user's own columns are among them
        self._aliases: dict[_Key, _Key] = {}  # the row of a sample that it names differently
        self._replaced: dict[str, list[_Key]] = {}  # by name, the rows whose content is gone
        self._added: dict[str, dict[_Key, str]] = {}  # by column, the cells that this run has set
        self._is_changed = False
        self._noun = "sample"
        self._bytes_read = self._file_bytes()
        if self._bytes_read and not is_blank(str(self.path)):
            self._read()

    def recognise(self, samples: Samples) -> None:
        """Find the row of each of a dataset's samples by its content, and note any new names."""
        self._noun = "image" if samples.kind == "images" else "sample"
        keys = set(self._keys(samples))
        present_digests = {digest for digest, _ in keys}
        are_files = bool((samples.row < 0).all())
        free_names = defaultdict(list)
        for digest, name in sorted(self._rows - keys, key=_in_natural_order):
            if digest in present_digests:
                free_names[digest].append(name)
            else:
                self._replaced.setdefault(name, []).append((digest, name))

        # Exact copies share a digest. They are paired with their rows in the order of their names.
        renamed = [key for key in keys - self._rows if key[0] in free_names]
        for digest, name in sorted(renamed, key=_in_natural_order):
            if not free_names[digest]:
                continue
            old_name = free_names[digest].pop(0)
            # One new line renumbers a whole table, and two configs may start from other folders.
            if not are_files or name.endswith(f"/{old_name}") or old_name.endswith(f"/{name}"):
                self._aliases[digest, name] = (digest, old_name)
            else:
                self._rename((digest, old_name), (digest, name))

    def cells(self, column: str, samples: Samples) -> list[str]:
        """Return each sample's cell in a column, which is empty for a new sample."""
        cells = self._columns.get(column, {})
        return [cells.get(key, "") for key in self._keys(samples)]

    def cells_of_earlier_versions(self, column: str, samples: Samples) -> list[str]:
        """Return for each sample the cell of a file that had its name, and is gone.

        An image that was cropped, saved again or read by another decoder has another digest.
        """
        cells = self._columns.get(column, {})
        earlier_rows = (self._replaced.get(name, []) for _, name in self._keys(samples))
        return [agreed_side([cells.get(row, "") for row in rows]) for rows in earlier_rows]

    def disputed_digests(self, column: str) -> set[int]:
        """Return the digests whose rows are on different sides, be their samples here or gone."""
        cells = self._columns.get(column, {})
        sides = {(digest, cell) for (digest, _), cell in cells.items() if cell not in NO_SIDE}
        counts = Counter(digest for digest, _ in sides)
        return {digest for digest, count in counts.items() if count > 1}

    def extend(self, column: str, samples: Samples, cells: Sequence[str]) -> None:
        """Set the cells of those of the samples that have no side yet."""
        for key, cell in zip(self._keys(samples), cells, strict=True):
            self._set(column, key, cell)

    def save(self) -> str:
        """Write the file if something has changed, and return what to tell the user, if anything.

        The file is replaced in one step, so a killed run leaves the old record or the new one.
        """
        if not self._is_changed:
            return ""
        target = self.path.resolve()  # A link stays a link.
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with locked(target.parent):
                is_as_read = self._file_bytes() == self._bytes_read
                latest = self if is_as_read else self._merged_into_file()
                news = latest._describe_additions()
                latest._write(target)
        except PermissionError as error:
            raise InputError(
                f"{self.path}: cannot be written ({error.strerror}); close any program that has it "
                "open, or name another file in split.record"
            ) from None
        self._is_changed = False
        return news

    def _keys(self, samples: Samples) -> Iterator[_Key]:
        for digest, name in zip(samples.digests.tolist(), samples.names(), strict=True):
            key = (digest, as_read_back(name))
            yield self._aliases.get(key, key)

    def _set(self, column: str, key: _Key, cell: str) -> None:
        cells = self._columns.setdefault(column, {})
        present = cells.get(key, "")
        if present in NO_SIDE and cell not in ("", present):
            self._rows.add(key)
            cells[key] = cell
            self._added.setdefault(column, {})[key] = cell
            self._is_changed = True

    def _rename(self, old: _Key, new: _Key) -> None:
        self._rows.remove(old)
        self._rows.add(new)
        for cells in self._columns.values():
            if old in cells:
                cells[new] = cells.pop(old)
        self._is_changed = True

    def _file_bytes(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""

    def _read(self) -> None:
        """Read the rows in any order. After a merge, both versions of a conflict count."""
        hint = "the column `digest`, so it is no record of a split; name another file"
        table = TableFile(str(self.path), ["digest"], hint)
        digest_column, name_column = table.columns(["digest", "image"])
        all_rows = list(table.rows(may_be_empty=True))
        rows = [row for row in all_rows if not _MERGE_MARK.match(row[1][0])]
        self._is_changed = len(rows) < len(all_rows)

        keys = []
        names = table.texts(rows, name_column, required=False)
        for (line, cells), name in zip(rows, names, strict=True):
            digest = _DIGEST.fullmatch(cells[digest_column].strip())
            if not digest:
                raise table.error(
                    line,
                    f"{cells[digest_column]!r} is not a digest; restore the file, or drop the row",
                )
            keys.append((int(digest[1], 16), canonical(name)))
        self._rows = set(keys)

        for column, title in enumerate(table.header):
            if not title or column in (digest_column, name_column):
                continue
            texts = table.texts(rows, column, required=False)
            if _SIDE_COLUMN.fullmatch(column_key(title)):
                sides = _checked_sides(table, title, texts, [line for line, _ in rows])
                self._columns[column_key(title)] = _one_side_a_row(keys, sides)
            else:
                self._columns[title] = dict(zip(keys, texts, strict=True))

    def _merged_into_file(self) -> "SplitRecord":
        """Add this run's cells to what another run or dataset has written in the meantime."""
        latest = SplitRecord(self.path)
        latest._noun = self._noun
        for column, added in self._added.items():
            their_sides = defaultdict(set)
            for (digest, _), cell in latest._columns.get(column, {}).items():
                if cell not in NO_SIDE:
                    their_sides[digest].add(cell)
            for key, cell in added.items():
                if cell != UNUSED and cell not in their_sides.get(key[0], [cell]):
                    raise InputError(
                        f"{self.path}: another run or dataset has just put {key[1]} on another "
                        "side; run again to follow it"
                    )
                latest._set(column, key, cell)
        return latest

    def _write(self, target: Path) -> None:
        for leftover in partial_files(target.parent, target.name):
            leftover.unlink(missing_ok=True)  # A run was killed while it wrote this.
        header = ["digest", "image", *self._columns]
        rows = (
            [f"x{key[0]:016x}", key[1], *(cells.get(key, "") for cells in self._columns.values())]
            for key in sorted(self._rows)
        )
        with atomic(target) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
            write_rows(stream, header, rows)
            stream.flush()
            os.fsync(stream.fileno())  # Unlike a result, a record cannot be made again.
            with suppress(OSError):
                shutil.copymode(target, partial)

    def _describe_additions(self) -> str:
        if not self._added:
            return ""
        column, cells = next(iter(self._added.items()))
        added = counted(len(cells), self._noun)
        if not self._bytes_read:
            return (
                f"The new file {self.path} records the split of {added}, so that later runs "
                "keep it. Keep the file with the config."
            )
        if column != column_name(None, 0):
            return f"The record {self.path} gains {added} in its column `{column}`."
        counts = Counter(cells.values())
        if len(counts) == 1:
            return f"The record {self.path} gains {added} {_PURPOSES[next(iter(counts))]}."
        shares = [f"{counts[cell]:,} {text}" for cell, text in _PURPOSES.items() if counts[cell]]
        return f"The record {self.path} gains {added}: {joined_with_and(shares)}."


def agreed_side(cells: Sequence[str]) -> str:
    """Return the side or fold that some cells name, or "" if they name none.

    If they disagree, it is the training side, since a model may have learnt from any of them.
    """
    sides = set(cells).difference(NO_SIDE)
    return TRAIN if len(sides) > 1 else next(iter(sides), "")


def _checked_sides(table: TableFile, title: str, texts: list[str], lines: list[int]) -> list[str]:
    """Return a column's cells as wordwood spells them, and refuse any that is no side or fold."""
    column = _SIDE_COLUMN.fullmatch(column_key(title))
    assert column
    cell_by_text = {text: plain_number(text.casefold()) for text in dict.fromkeys(texts)}
    for text, cell in cell_by_text.items():
        if column["folds"]:
            is_fold = bool(re.fullmatch(r"[1-9][0-9]{0,3}", cell))
            is_valid = cell in ("", TRAIN) or (is_fold and int(cell) <= int(column["folds"]))
            expected = f"a number from 1 to {column['folds']}"
        else:
            is_valid = cell in (TRAIN, TEST, *NO_SIDE)
            expected = f"{TRAIN} or {TEST}"
        if not is_valid:
            raise table.error(lines[texts.index(text)], f"`{title}` is {text!r}; write {expected}")
    return [cell_by_text[text] for text in texts]


def _one_side_a_row(keys: list[_Key], cells: list[str]) -> dict[_Key, str]:
    """Settle the cells of rows that repeat each other, as those of two merged branches may."""
    settled: dict[_Key, str] = {}
    for key, cell in zip(keys, cells, strict=True):
        if key in settled:
            cell = agreed_side([settled[key], cell]) or settled[key] or cell
        settled[key] = cell
    return settled


def _in_natural_order(key: _Key) -> tuple[list[str | int], str]:
    return natural_sort_key(key[1])
