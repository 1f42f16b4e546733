"""Rewrites packs without the rows that nothing uses any more, and joins small packs into one.

Only `wordwood clean` does this, as no run may be reading the packs meanwhile.
"""

import json
import os
import shutil
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import reduce
from operator import add
from pathlib import Path

import numpy as np

from wordwood.features.features_file import write_features
from wordwood.features.matrix import PICKED, PICKED_FILE, FeatureMatrix
from wordwood.features.packs import PACK_FILE, PACK_RULE, linked_files, read_keys
from wordwood.features.row_keys import row_keys
from wordwood.features.stages.pick import write_picked
from wordwood.files import write_text
from wordwood.home import SPEC
from wordwood.jobs.integrity import mark_finished, mark_unfinished
from wordwood.jobs.specs import read_spec
from wordwood.names import short_hash

_SMALL_PACK_BYTES = 2e7
_MOST_SMALL_PACKS = 8  # of one store; more are joined, as each is opened by every reader
_MOST_JOINED_BYTES = 2e8


@dataclass
class Repacking:
    """Some packs of one store, which are to be replaced by one pack of the rows that are in use."""

    used_rows: dict[Path, np.ndarray]  # for each pack, whether each of its rows is in use

    @property
    def n_unused_rows(self) -> int:
        return sum(int((~is_used).sum()) for is_used in self.used_rows.values())

    @property
    def freed_bytes(self) -> float:
        return sum(
            pack.stat().st_size * (1 - is_used.mean()) for pack, is_used in self.used_rows.items()
        )

    def carry_out(self, folders_in_use: Collection[Path]) -> None:
        """Write the new pack, point the picks at it, and only then delete the old packs."""
        new_pack = self._write_pack()
        for picked in _picked_files(folders_in_use):
            if not self.used_rows.keys().isdisjoint(linked_files(picked)):
                self._relink(picked, new_pack)
        for pack in self.used_rows:
            shutil.rmtree(pack.parent)

    def _write_pack(self) -> Path:
        first_folder = next(iter(self.used_rows)).parent
        contents = [[str(pack), used.tolist()] for pack, used in self.used_rows.items()]
        folder = first_folder.with_name(f"{_store_of(first_folder)}-{short_hash(contents)}")
        # The spec tells later runs which code and settings made the rows.
        spec = read_spec(first_folder)
        spec["inputs"].pop("samples", None)
        write_text(folder / SPEC, json.dumps(spec, indent=1))

        parts = [(FeatureMatrix(pack), used) for pack, used in self.used_rows.items()]
        samples = reduce(add, [matrix.samples.take(used) for matrix, used in parts])
        chunks = (
            matrix.raw(rows)[used[rows]] for matrix, used in parts for rows in matrix.slices()
        )
        seconds = [matrix.seconds * used.sum() for matrix, used in parts]
        mark_unfinished(folder)
        write_features(folder / PACK_FILE, samples, chunks, seconds, keys=row_keys(samples))
        mark_finished(folder)
        return folder / PACK_FILE

    def _relink(self, picked: Path, new_pack: Path) -> None:
        """Write a file of picked rows again, with the new pack as the first of its sources."""
        matrix = FeatureMatrix(picked)
        rows_in_new_pack = {}
        n_rows = 0
        for pack, is_used in self.used_rows.items():
            rows_in_new_pack[pack] = n_rows + np.cumsum(is_used) - 1
            n_rows += int(is_used.sum())
        files = [new_pack]
        new_rows = []
        for file in matrix.files:
            path = Path(file.path)
            if path in rows_in_new_pack:
                new_rows.append(rows_in_new_pack[path])
            else:
                files.append(path)
                new_rows.append(n_rows + np.arange(len(file)))
                n_rows += len(file)

        before = picked.stat()
        mark_unfinished(picked.parent)
        write_picked(picked, matrix.samples, files, np.concatenate(new_rows)[matrix.picked_rows])
        # Snakemake would train the models again if their features were newer than they are.
        os.utime(picked, ns=(before.st_atime_ns, before.st_mtime_ns))
        mark_finished(picked.parent)


def linked_folders(folder: Path) -> list[Path]:
    """List the folders of the features files that a result links to. Only a pick has any."""
    return [file.parent for picked in _picked_files([folder]) for file in linked_files(picked)]


def plan_repacking(folders_in_use: Collection[Path]) -> list[Repacking]:
    """Find the packs that hold rows which none of the results in these folders uses."""
    rows_by_store: dict[str, dict[Path, np.ndarray]] = defaultdict(dict)
    for pack, is_used in sorted(_used_rows(folders_in_use).items()):
        rows_by_store[_store_of(pack.parent)][pack] = is_used

    repackings: list[Repacking] = []
    for used_rows in rows_by_store.values():
        small = {pack for pack in used_rows if pack.stat().st_size < _SMALL_PACK_BYTES}
        joined = small if len(small) > _MOST_SMALL_PACKS else set()
        untidy = {
            pack: is_used
            for pack, is_used in used_rows.items()
            if pack in joined or not is_used.all()
        }
        repackings += _in_portions(untidy)
    return repackings


def _used_rows(folders_in_use: Collection[Path]) -> dict[Path, np.ndarray]:
    """Mark the rows of each pack that are picked.

    A pick with a source that is no sound pack, such as a file of ready vectors, keeps all its
    sources as they are.
    """
    used_rows: dict[Path, np.ndarray] = {}
    untouched: set[Path] = set()
    for picked in _picked_files(folders_in_use):
        packs = linked_files(picked)
        for pack in packs:
            if pack not in used_rows and pack.parents[1].name == PACK_RULE:
                keys = read_keys(pack)
                if keys is not None:
                    used_rows[pack] = np.zeros(len(keys), bool)
        if not all(pack in used_rows for pack in packs):
            untouched.update(packs)
            continue
        ends = np.cumsum([len(used_rows[pack]) for pack in packs])
        is_picked = np.zeros(ends[-1], bool)
        with PICKED.open(picked) as file:
            is_picked[file["rows"][()]] = True
        for pack, part in zip(packs, np.split(is_picked, ends[:-1]), strict=True):
            used_rows[pack] |= part
    return {pack: is_used for pack, is_used in used_rows.items() if pack not in untouched}


def _in_portions(used_rows: dict[Path, np.ndarray]) -> Iterator[Repacking]:
    """Divide packs into portions, so that rewriting one takes little room on the disk."""
    portion: dict[Path, np.ndarray] = {}
    n_bytes = 0
    for pack, is_used in used_rows.items():
        if portion and n_bytes + pack.stat().st_size > _MOST_JOINED_BYTES:
            yield Repacking(portion)
            portion = {}
            n_bytes = 0
        portion[pack] = is_used
        n_bytes += pack.stat().st_size
    if portion:
        yield Repacking(portion)


def _picked_files(folders: Collection[Path]) -> list[Path]:
    files = [folder / PICKED_FILE for folder in sorted(folders)]
    return [file for file in files if file.exists()]


def _store_of(pack_folder: Path) -> str:
    return pack_folder.name.rpartition("-")[0]
