"""A list of labelled images or vectors: where each one is, and what it is.

Nearly every job imports this module, and its result is named after the code that it imports. So
this module imports nothing else of the package `datasets`, and not `wordwood.targets` either.
"""

import hashlib
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from typing import Any, Literal

import numpy as np

from wordwood.errors import DamagedFile, InputError
from wordwood.files import StrPath
from wordwood.progress import say_damaged
from wordwood.store import Format, State, get

SAMPLES = Format("samples")
_COLUMNS = ("file", "row", "digests", "targets", "groups", "mirrored")


@dataclass(frozen=True, eq=False)
class Samples:
    """Labelled samples, without their pixels or values. Each array has an entry for each sample.

    A file is one image, or holds many samples in rows. `layout` says in JSON values how the files
    are read:

    - Vectors have `n_features`, `dtype`, `signed` (whether some value is negative) and
      `categorical`, the indices of the columns that hold the codes of categories.
    - Tables also have the names of their `columns`, and the `categories` of each categorical one.
    - Images may have a `reading`; see `reading.Reading`.
    """

    kind: Literal["images", "vectors"]
    paths: list[str]  # of the files that hold the samples, as the run opens them
    file_names: list[str]  # the same files, relative to their dataset
    classes: list[str]  # empty in a regression
    file: np.ndarray  # int32: the sample's index into `paths`
    row: np.ndarray  # int64: its row in that file, or -1 if the file is one image
    digests: np.ndarray  # uint64: a hash of its decoded pixels or values
    targets: np.ndarray  # int32: its index into `classes`; or float64: its number
    groups: np.ndarray  # uint64: samples that share a group stay on one side of every split
    mirrored: np.ndarray  # bool: the image is flipped left to right when it is read
    layout: dict[str, Any] = field(default_factory=dict)
    # By path, the checksum of each image file when it was surveyed. Only `save` stores these.
    checksums: Mapping[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.file)

    def name(self, index: int) -> str:
        """Return a sample's name: that of its file, with `#ROW` (from 1) if the file has rows."""
        return self._name(self.file[index], self.row[index])

    def names(self) -> list[str]:
        """Return every sample's name."""
        return list(map(self._name, self.file.tolist(), self.row.tolist()))

    def _name(self, file: int, row: int) -> str:
        return self.file_names[file] if row < 0 else f"{self.file_names[file]}#{row + 1}"

    def labels(self) -> np.ndarray:
        """Return each sample's class name or, in a regression, its number."""
        return np.array(self.classes)[self.targets] if self.classes else self.targets

    def group_numbers(self) -> np.ndarray:
        """Return each sample's group, with the groups numbered from 0."""
        return np.unique(self.groups, return_inverse=True)[1]

    def take(self, which: np.ndarray | slice) -> "Samples":
        """Return some of the samples. Files that hold none are dropped, but all classes stay."""
        columns: dict[str, Any] = {name: getattr(self, name)[which] for name in _COLUMNS}
        used_files, file = np.unique(columns["file"], return_inverse=True)
        columns["file"] = file.astype(np.int32)
        return replace(
            self,
            paths=[self.paths[index] for index in used_files],
            file_names=[self.file_names[index] for index in used_files],
            **columns,
        )

    def with_layout(self, entries: dict[str, Any]) -> "Samples":
        """Return the same samples, with these entries set in their layout."""
        return replace(self, layout=self.layout | entries)

    def __add__(self, other: "Samples") -> "Samples":
        """Return these samples followed by the others, which must have the same classes."""
        name_of = dict(zip(self.paths, self.file_names, strict=True))
        name_of.update(zip(other.paths, other.file_names, strict=True))
        index_of = {path: index for index, path in enumerate(name_of)}
        new_file = np.array([index_of[path] for path in other.paths], np.int32)
        other = replace(other, file=new_file[other.file])
        columns: dict[str, Any] = {
            name: np.concatenate([getattr(self, name), getattr(other, name)]) for name in _COLUMNS
        }
        layout = self.layout
        if "dtype" in layout:
            dtype = np.promote_types(layout["dtype"], other.layout["dtype"]).name
            layout = layout | {"dtype": dtype, "signed": layout["signed"] or other.layout["signed"]}
        return replace(
            self,
            paths=list(name_of),
            file_names=list(name_of.values()),
            layout=layout,
            checksums={**self.checksums, **other.checksums},
            **columns,
        )

    def digest(self) -> str:
        """Return a hash of the samples, labels and names, but not of where the dataset lies."""
        description = [self.kind, self.file_names, self.classes, self.layout]
        digest = hashlib.sha256(json.dumps(description, sort_keys=True).encode())
        for name in _COLUMNS:
            digest.update(getattr(self, name).tobytes())
        return digest.hexdigest()

    def state(self) -> State:
        """Return the values that a file stores."""
        state = {column.name: getattr(self, column.name) for column in fields(self)}
        del state["checksums"]
        return state | {"layout": json.dumps(self.layout)}

    @classmethod
    def from_state(cls, state: State) -> "Samples":
        """Build the samples again from what `state` returned."""
        return cls(**state | {"layout": json.loads(state["layout"])})

    def save(self, path: StrPath) -> None:
        """Write the list. A file that holds it already is kept, unless the samples have moved."""
        checksums = np.array([self.checksums.get(file, 0) for file in self.paths], np.uint64)
        identity = ascii([self.digest(), self.paths]).encode() + checksums.tobytes()
        key = hashlib.sha256(identity).hexdigest()
        try:
            with SAMPLES.open(path) as stored:
                if stored.attrs.get("key") == key:
                    return
        except DamagedFile:
            say_damaged(path)
        except InputError:
            pass  # There is no such list yet.
        SAMPLES.write(path, {"samples": self.state(), "checksums": checksums, "key": key})

    @classmethod
    def load(cls, path: StrPath) -> "Samples":
        """Read a list that `save` wrote. Older files have no checksums."""
        with SAMPLES.open(path) as file:
            samples = cls.from_state(get(file["samples"]))
            checksums = file["checksums"][()].tolist() if "checksums" in file else []
        return replace(samples, checksums=dict(zip(samples.paths, checksums, strict=False)))


def changed_file_error(path: str) -> InputError:
    """Return the error for a file that is no longer what the run's snapshot holds."""
    what = "has changed" if os.path.exists(path) else "has been removed"
    return InputError(f"{path}: {what} since the run began; run again")
