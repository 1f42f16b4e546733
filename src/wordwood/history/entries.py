"""The file that describes one export: its row of history.csv, its data, and its test answers."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from wordwood.datasets.changes import LabelledDigests
from wordwood.datasets.copies.grouping import is_in, with_copies_grouped
from wordwood.datasets.samples import Samples
from wordwood.errors import DamagedFile
from wordwood.evaluation.stored import EVALUATION
from wordwood.files import StrPath
from wordwood.models.shared_networks import HISTORY
from wordwood.progress import say
from wordwood.store import Format, State, get

ENTRY = Format("history entry")
ENTRIES = "history-entries"  # the folder, in that of the study
_FILE_NAME = re.compile(r"(.+)-(\d+)\.hdf5")

Row = dict[str, Any]  # JSON values; docs/history.md describes those that history.csv shows


@dataclass(frozen=True, eq=False)
class TestedSplit:
    """The answers of a split's selected model, before its refit, on that split's test set."""

    samples: LabelledDigests
    groups: np.ndarray
    answers: np.ndarray  # indices into the samples' classes, or numbers
    trained_bits: np.ndarray  # which of the dataset's samples the model learnt from, packed

    @classmethod
    def read(cls, train: Samples, test: Samples, evaluation: StrPath, data: Samples) -> Self:
        """Gather them from a split's two sides, the model's evaluation, and the whole dataset."""
        with EVALUATION.open(evaluation) as file:
            answers = file["by_sample/top_classes" if test.classes else "scores"][:, 0]
        trained_bits = np.packbits(is_in(data.digests, train.digests))
        groups = with_copies_grouped(test).groups
        return cls(LabelledDigests.of(test), groups, answers, trained_bits)

    def trained_digests(self, data: LabelledDigests) -> np.ndarray:
        """Return the digests of the samples that the model learnt from."""
        return data.digests[np.unpackbits(self.trained_bits, count=len(data)).astype(bool)]


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that a later export needs to compare itself with this one."""

    data: LabelledDigests  # the whole dataset
    splits: list[TestedSplit]
    good_parts_only: bool = False  # if so, the splits' first class is the normal one

    def state(self) -> State:
        splits = [vars(split) | {"samples": vars(split.samples)} for split in self.splits]
        return {"data": vars(self.data), "splits": splits, "good_parts_only": self.good_parts_only}

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read the evidence in an entry's file."""
        with ENTRY.open(path) as file:
            state = get(file["evidence"])
            splits = [
                TestedSplit(**split | {"samples": LabelledDigests(**split["samples"])})
                for split in state["splits"]
            ]
            return cls(LabelledDigests(**state["data"]), splits, state["good_parts_only"])


def entry_path(folder: Path, name: str, number: int) -> Path:
    """Return the path of an entry, given the study's folder and the name of its current model."""
    return folder / ENTRIES / f"{name}-{number}.hdf5"


def write_entry(path: Path, row: Row, evidence: Evidence | None) -> None:
    """Write an entry. A model that was found under models/, and not exported, has no evidence."""
    ENTRY.write(path, {"row": json.dumps(row), "evidence": evidence.state() if evidence else None})


def entry_numbers(folder: Path) -> dict[str, list[int]]:
    """List the numbers of a study's entries in order, by the name of their current model."""
    numbers: dict[str, list[int]] = {}
    for path in (folder / ENTRIES).glob("*.hdf5"):
        if match := _FILE_NAME.fullmatch(path.name):
            numbers.setdefault(match[1], []).append(int(match[2]))
    return {name: sorted(numbers[name]) for name in sorted(numbers)}


def read_rows(folder: Path, name: str, warn: bool = False) -> list[Row]:
    """Return the rows of one dataset's entries, oldest first. A damaged entry is passed over."""
    rows = []
    for number in entry_numbers(folder).get(name, []):
        path = entry_path(folder, name, number)
        try:
            with ENTRY.open(path) as file:
                row = json.loads(file.attrs["row"])
                rows.append(row | {"model": str(folder / HISTORY / row["file"])})
        except DamagedFile:
            if warn:
                say(f"{path} is damaged, so no new model is compared with that export.")
    return rows
