"""A file that says what a dataset's encoders have been learnt from.

Anything that is learnt anew from the training images changes every row of features. So while those
images change only a little, a run keeps the earlier choice. As the choice is recorded, a run from
scratch makes it too.
"""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from wordwood.datasets.split import Split
from wordwood.datasets.table_files import LEARNT_ENDING
from wordwood.errors import InputError
from wordwood.files import write_text
from wordwood.names import short_hash

_VERSION = 1
_SECTIONS = ("encoders", "ranges")


class LearntRecord:
    """The entries of the file, with those that the present run has set.

    Attributes
    ----------
    notes
        Tell the user what cannot be kept, and why.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.expanduser()
        self.notes: list[str] = []
        self._entries = self._read()
        self._changes: dict[tuple[str, str], Any] = {}

    @classmethod
    def of(cls, dataset: Mapping[str, Any]) -> Self | None:
        """Open the record of a dataset's entry in the config, if it has one."""
        if "learnt" in dataset:
            return cls(Path(dataset["learnt"]))
        if "record" in dataset["split"]:
            split_record = Path(dataset["split"]["record"])
            return cls(split_record.with_name(split_record.stem + LEARNT_ENDING))
        return None

    def get(self, section: str, key: str) -> Any:
        """Return an entry, or None if there is none."""
        return self._entries[section].get(key)

    def set(self, section: str, key: str, entry: dict[str, Any]) -> None:
        self._entries[section][key] = entry
        self._changes[section, key] = entry

    def save(self) -> None:
        """Write any changes. The entries that another run has written meanwhile stay."""
        if not self._changes:
            return
        entries = self._read()
        for (section, key), entry in self._changes.items():
            entries[section][key] = entry
        text = json.dumps({"version": _VERSION} | entries, indent=1, sort_keys=True)
        write_text(self.path, f"{text}\n")
        self._changes.clear()

    def damage_error(self) -> InputError:
        """Return the error for a file that is not as a run has written it."""
        return InputError(
            f"{self.path}: damaged, or not written by wordwood; restore it from version control, "
            "or move it away, which learns the vocabularies anew and changes no image's side"
        )

    def _read(self) -> dict[str, dict[str, Any]]:
        if not self.path.exists():
            return {section: {} for section in _SECTIONS}
        try:
            stored = json.loads(self.path.read_bytes())
            if stored["version"] > _VERSION:
                raise InputError(f"{self.path}: written by a newer wordwood; upgrade wordwood")
            return {section: dict(stored[section]) for section in _SECTIONS}
        except InputError:
            raise
        except (ValueError, LookupError, TypeError):
            raise self.damage_error() from None


def entry_key(split: Split, *settings: Any) -> str:
    """Name an entry by its split and its settings, in a way that no edit of the data changes."""
    columns = dict(split.columns)
    if len(split.train.samples.classes) == len(split.catalogue.samples.classes):
        del columns["classes"]
    return short_hash([split.dataset, columns, *settings])
