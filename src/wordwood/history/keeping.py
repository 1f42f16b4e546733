"""Puts an exported model into its study's history, and makes it the current one.

Each step writes one file, whole or not at all, and none removes the only copy of a model. So a run
can be killed at any point, and the next export completes what is missing.
"""

import json
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path

from wordwood.errors import DamagedFile, InputError
from wordwood.files import copy, partial_files
from wordwood.folder_lock import locked
from wordwood.history.comparison import compare
from wordwood.history.entries import (
    ENTRIES,
    Evidence,
    Row,
    entry_numbers,
    entry_path,
    read_rows,
    write_entry,
)
from wordwood.history.model_files import (
    has_its_networks,
    is_whole_copy,
    model_checksum,
    restore_networks,
    write_sharing_networks,
    write_whole_copy,
)
from wordwood.history.table import TABLE, StoredTable, update_table
from wordwood.models.saved import MODEL, SavedModel
from wordwood.models.shared_networks import HISTORY
from wordwood.names import canonical

_DATE_IN_NAME = "%Y-%m-%d-%H%M%S"
ModelWriter = Callable[[Path], object]


class History:
    """The exports of one dataset in one study. `current` is models/STUDY/DATASET.h5."""

    def __init__(self, current: Path, dataset: str) -> None:
        self.current = current
        self.dataset = dataset
        self.folder = current.parent
        self.name = current.stem
        self.models = self.folder / HISTORY
        dated = r"-(\d{4}-\d\d-\d\d-\d{6})\.h5"
        self._dated_name = re.compile(re.escape(canonical(self.name)) + dated)

    def ends_with(self, row: Row) -> bool:
        """Tell whether this row is the last one, and the current model is a sound copy of its."""
        return (
            entry_numbers(self.folder).get(self.name, [])[-1:] == [row["number"]]
            and is_whole_copy(self.current, Path(row["model"]))
            and (self.folder / TABLE).exists()
        )

    def add(self, row: Row, evidence: Evidence, model: SavedModel) -> list[Row]:
        """Keep a model and make it the current one. Return all the dataset's rows, with its last.

        `row["id"]` stands for all that made the model. One that the history holds already is not
        written again, and if it is the latest one, it gets no further row either.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        with locked(self.folder):  # Another run of the study may be exporting too.
            self._remove_partial_files()
            return self._add(row, evidence, model)

    def _add(self, row: Row, evidence: Evidence, model: SavedModel) -> list[Row]:
        rows = read_rows(self.folder, self.name, warn=True)
        now = datetime.now().astimezone()
        self._keep_current_model(rows)
        equals = [earlier for earlier in rows if earlier.get("id") == row["id"]]
        kept = [Path(earlier["model"]) for earlier in equals if _holds_its_model(earlier)]
        if kept:
            file = kept[-1]
        else:
            write_model = partial(write_sharing_networks, model.state(), history=self.models)
            file = self._store(write_model, now, rows)

        rows += self._list_unlisted_files(rows, but=file)
        if not equals or equals[-1] is not rows[-1] or rows[-1]["file"] != file.name:
            row = row | self._comparison(row, evidence, rows)
            row["origin"] = "restored" if kept else "trained"
            rows.append(self._write_entry(row, file, now, evidence))
        update_table(self.folder)
        if not is_whole_copy(self.current, file):
            # With a link in place of a copy, overwriting the current model would harm the history.
            write_whole_copy(file, self.current)
        return rows

    def _remove_partial_files(self) -> None:
        """Remove what a killed run had half written. All of it is written under the lock."""
        for name in (self.current.name, TABLE):
            for leftover in partial_files(self.folder, name):
                leftover.unlink()
        for folder in (self.models, self.folder / ENTRIES):
            for leftover in partial_files(folder):
                leftover.unlink()

    def _keep_current_model(self, rows: list[Row]) -> None:
        """Make sure that the history has the model that is about to be replaced.

        An older wordwood or the user may have put it there, or its file may have been deleted.
        """
        if not self.current.is_file() or _method_of(self.current) is None:
            return
        current_checksum = model_checksum(self.current)
        for row in rows:
            if row["checksum"] == current_checksum:
                file = Path(row["model"])
                if not file.is_file() or _method_of(file) is None:
                    copy(self.current, file)
                if _method_of(file) and not has_its_networks(file):
                    with self._scratch_folder() as scratch:
                        restore_networks(self.current, self.models, scratch)
                if _holds_its_model(row):
                    return
        modified = datetime.fromtimestamp(self.current.stat().st_mtime).astimezone()
        self._store(partial(shutil.copyfile, self.current), modified, rows)

    def _store(self, write_model: ModelWriter, date: datetime, rows: list[Row]) -> Path:
        """Write a model under the first free name from `date` on, unless the history has it."""
        with self._scratch_folder() as scratch:
            incoming = scratch / self.current.name
            write_model(incoming)
            checksum = model_checksum(incoming)
            taken = {row["file"]: row["checksum"] for row in rows}
            for file in self._files():
                may_be_equal = taken.get(file.name, checksum) == checksum
                if may_be_equal and model_checksum(file) == checksum and has_its_networks(file):
                    return file
            while True:
                file = self.models / f"{self.name}-{date:{_DATE_IN_NAME}}.h5"
                if not file.exists() and file.name not in taken:
                    return incoming.rename(file)
                date += timedelta(seconds=1)

    @contextmanager
    def _scratch_folder(self) -> Iterator[Path]:
        """Give an empty folder beside the models. That also removes what a killed run has left."""
        scratch = self.models / f".{self.name}.incoming"
        shutil.rmtree(scratch, ignore_errors=True)
        scratch.mkdir(parents=True)
        try:
            yield scratch
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _files(self) -> dict[Path, datetime]:
        """Return the date in the name of each of the dataset's model files, oldest first."""
        dates = {}
        for file in sorted(self.models.glob("*.h5")):
            if match := self._dated_name.fullmatch(canonical(file.name)):
                dates[file] = datetime.strptime(match[1], _DATE_IN_NAME).astimezone()
        return dates

    def _list_unlisted_files(self, rows: list[Row], but: Path) -> list[Row]:
        """Give an entry to each model file that has no row, and return their rows."""
        listed = {canonical(name) for name in (but.name, *(row["file"] for row in rows))}
        listed.update(name for _, name in StoredTable.read(self.folder).exports())
        new_rows = []
        for file, date in self._files().items():
            if canonical(file.name) not in listed and (method := _method_of(file)) is not None:
                row = {"origin": "found", "method": method, "choice": method}
                new_rows.append(self._write_entry(row, file, date, evidence=None))
        return new_rows

    def _comparison(self, row: Row, evidence: Evidence, rows: list[Row]) -> Row:
        """Compare a new export with the last one whose test answers are known."""
        tested = [earlier for earlier in rows if earlier["origin"] != "found"]
        if not tested or tested[-1]["id"] == row["id"]:
            return {}
        number = tested[-1]["number"]
        earlier = Evidence.read(entry_path(self.folder, self.name, number))
        return {"compared_with": number} | compare(earlier, evidence, row["noun"])

    def _write_entry(self, row: Row, file: Path, date: datetime, evidence: Evidence | None) -> Row:
        """Write the next entry, and return its complete row."""
        # The table may have rows whose entries were lost, and their numbers stay taken.
        exports = StoredTable.read(self.folder).exports()
        numbers = [number for number, name in exports if self._dated_name.fullmatch(name)]
        numbers += entry_numbers(self.folder).get(self.name, [])
        row = row | {
            "number": max(numbers, default=0) + 1,
            "date": date.isoformat(timespec="seconds"),
            "dataset": self.dataset,
            "file": file.name,
            "checksum": model_checksum(file),
        }
        write_entry(entry_path(self.folder, self.name, row["number"]), row, evidence)
        return row | {"model": str(file)}


def _holds_its_model(row: Row) -> bool:
    """Tell whether a row's model file is still what it was."""
    file = Path(row["model"])
    return file.is_file() and model_checksum(file) == row["checksum"] and has_its_networks(file)


def _method_of(file: Path) -> str | None:
    """Return a model's method, "" for a file of another format or version, or None if damaged."""
    try:
        with MODEL.open(file) as model:
            return json.loads(model.attrs["about"]).get("method", "")
    except DamagedFile:
        return None
    except InputError:
        return ""
