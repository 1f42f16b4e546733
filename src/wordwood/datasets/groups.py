"""Groups: the samples of one patient, part or scene, which a split must keep together."""

import re
import unicodedata
from collections.abc import Collection, Sequence

import numpy as np

from wordwood.datasets.tables import TableFile
from wordwood.errors import InputError
from wordwood.seeds import derive

GROUP_COLUMNS = ("group", "groups")
_PART = re.compile(r"^-(?=\d)|\d+|[^\W\d_]+")
_SUBJECT = re.compile(
    r"(patient|subject|person|participant|speaker|writer|author|user|donor|animal|mouse|plant|case"
    r"|study|series|session|visit|video|clip|sequence|scene|site|slide|specimen|lesion|part|lot"
    r"|batch|group|camera|device)s?(id|uid|no|nr|num|number|code|name)?|(p|pat|subj|subj?ect)id"
)


def group_numbers(names: Sequence[str]) -> np.ndarray:
    """0 for an empty name. `Patient 01` and `patient_1` are one group, and so are 7 and 7.0."""
    number = {name: _number(_plain(name)) if name else 0 for name in set(names)}
    return np.array([number[name] for name in names], np.uint64)


def _number(name: str) -> int:
    """Those that `wordwood export` wrote stay as they are, and so a random split does too."""
    if (found := re.fullmatch(r"(?:g )?([0-9]{13,20})", name)) and int(found[1]) < 2**64:
        return int(found[1])
    return derive("group", name)


def _plain(name: str) -> str:
    text = re.sub(r"(?<=\d)[.,]0$", "", unicodedata.normalize("NFKC", name).casefold().strip())
    return " ".join(part.lstrip("0") or "0" for part in _PART.findall(text)) or text


def group_column(table: TableFile) -> int | None:
    found = [column for name in GROUP_COLUMNS if (column := table.column(name)) is not None]
    if len(found) > 1:
        raise InputError(f"{table.path}: has both `group` and `groups`; remove or rename one")
    return found[0] if found else None


def names_a_subject(column: str, with_id: bool = False) -> bool:
    """Whether a column's name is like `patient` or, `with_id`, only if it is like `patient_id`."""
    found = _SUBJECT.fullmatch(re.sub(r"[\W_]", "", column.casefold()))
    return bool(found and (found[2] or found[3] or not with_id))


def unused_groups(
    table: TableFile, rows: Sequence[tuple[int, list[str]]], unused: Collection[int]
) -> list[str]:
    """A note on each of these columns that looks as if it held groups."""
    notes = []
    for column in sorted(unused):
        name = table.header[column]
        if names_a_subject(name) or re.search(r"[\W_](?i:id)$|[a-z]I[dD]$", name):
            values = [value for value in table.texts(rows, column, required=False) if value]
            if 1 < len(set(values)) < len(values):
                notes.append(
                    f"the column `{name}` of {table.path} is not used; if samples that share its "
                    "value must stay on one side of the split, rename it `group`"
                )
    return notes
