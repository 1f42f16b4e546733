"""`wordwood.evaluate`, which scores a saved model on labelled data."""

import os
from dataclasses import dataclass, fields
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from wordwood.assessment import evaluate as command
from wordwood.assessment.page import write_page
from wordwood.assessment.result import Assessment
from wordwood.assessment.text import as_text, findings, text_tables, title
from wordwood.errors import InputError, reporting_system_errors
from wordwood.files import StrPath
from wordwood.interactive import display
from wordwood.report.wording import printable

_TABLES = ("scores", "classes", "confusions", "unknown_classes", "answers")
# These tables are empty for a model without mistakes, and a program still asks for their columns.
_COLUMNS = {
    "confusions": ["label", "predicted", "count"],
    "unknown_classes": ["label", "samples", "predicted", "reviewed"],
}


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Assessment):
    """How well a model does on some labelled data. As text, it is what the command prints."""

    def to_pandas(self, table: str = "scores") -> pd.DataFrame:
        """Return the "scores", "classes", "confusions", "unknown_classes" or "answers"."""
        if table not in _TABLES:
            raise ValueError(f"there is no table {table!r}; use one of {', '.join(_TABLES)}")
        rows = getattr(self, table)
        return pd.DataFrame(rows, columns=None if rows else _COLUMNS.get(table))

    def write_page(self, folder: StrPath) -> Path:
        """Write the command's page of the mistakes into a new folder, and return its path."""
        with reporting_system_errors():
            return write_page(self, Path(folder))

    def __repr__(self) -> str:
        return as_text(self).rstrip()

    def _repr_html_(self) -> str:
        scores, *details = text_tables(self)
        return display.document(
            [
                display.heading(title(self)),
                display.table(scores),
                *map(display.paragraph, findings(self)),
                *map(display.table, details),
            ]
        )


def evaluate(
    model: StrPath, path: StrPath, against: StrPath | None = None, *, threads: int = -1
) -> Evaluation:
    """Score a model on the labelled samples that it has not learnt from, as the command does.

    Parameters
    ----------
    model : str or path
        The model's file, such as one of a summary's `models`.
    path : str or path
        A labelled folder, a table, a file of vectors, or a config with one dataset.
    against : str or path, optional
        A model to compare with, on the samples that neither has learnt from.
    threads : int
        The number of threads. The default is all cores.

    Raises
    ------
    InputError
        If a model or the data cannot be used.
    """
    for name, file in {"model": model, "against": against or ""}.items():
        if not isinstance(file, str | os.PathLike):
            raise InputError(
                f"`{name}` is a {type(file).__name__}; give the path of a model's file, such as "
                "one of `summary.models`, or one that `wordwood.save` has written"
            )
    # The command gives BLAS one thread, and BLAS rounds differently on more.
    with reporting_system_errors(), threadpool_limits(1):
        found = command.evaluate(model, path, against, threads=threads)
    for note in found.notes:
        print(printable(note))
    return Evaluation(**{field.name: getattr(found, field.name) for field in fields(found)})
