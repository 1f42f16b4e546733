"""One study as the browser shows it: where its pages are, and which models get how much detail."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from typing import TypeVar

from wordwood.evaluation.summary import Row, Summary
from wordwood.names import slug
from wordwood.report.elements import Field, field_of
from wordwood.report.tasks import ScoredCell, Task, tasks_of
from wordwood.report.wording import SHARES, with_spread

T = TypeVar("T")
PAGES = "browser/studies"


@dataclass(frozen=True)
class Caps:
    """The config's `browser` section."""

    models: int
    figures: int
    images: int
    thumbnails: int
    words: int
    vote_maps: int


@dataclass(frozen=True, eq=False)
class ModelPages:
    """A model that has pages."""

    task: Task
    cell: ScoredCell
    row: Row
    folder: str
    drawn: bool  # whether it has figures too
    explained: bool  # whether it shows its method's own curves or votes

    @property
    def name(self) -> str:
        replica = f", replica {self.row['replica']}" if self.cell.rows[1:] else ""
        return self.cell.name + replica


def _interleaved(queues: Iterable[Iterable[T]]) -> Iterator[T]:
    """The first of each queue, then the second of each, and so on."""
    return (item for item in chain.from_iterable(zip_longest(*queues)) if item is not None)


class StudyPages:
    def __init__(self, summary: Summary, name: str, caps: Caps) -> None:
        """`name` is its folder's under reports/studies/."""
        self.summary, self.caps = summary, caps
        self.files, self.folder = f"studies/{name}", f"{PAGES}/{name}"
        self.tasks = tasks_of(summary)
        self.crumbs = [("index.html", "All studies"), (f"{self.folder}/index.html", summary.study)]
        self.shown: dict[str, ModelPages] = {}  # by evaluation, the most interesting first
        for task, rank, cell, row in _interleaved(map(_by_interest, self.tasks)):
            if len(self.shown) < caps.models and _stored(row):
                folder = f"{self.task_folder(task)}/{Path(row['evaluation']).parent.name}"
                shown = ModelPages(
                    task, cell, row, folder, rank < caps.figures, rank < len(task.cells)
                )
                self.shown.setdefault(row["evaluation"], shown)

    def task_folder(self, task: Task) -> str:
        return f"{self.folder}/datasets/{slug(task.title)}"

    def selection_of(self, task: Task) -> Row | None:
        models = {row["model"] for cell in task.cells for row in cell.rows}
        return next((own for own in self.summary.selections if own["model"] in models), None)

    def exported(self, task: Task) -> str:
        selection = self.selection_of(task) or {}
        return selection.get("published") or selection.get("exported", "")

    def href(self, rows: Iterable[Row], column: str = "") -> str:
        """The page behind a number: a score leads to the classes, all else to the model."""
        found = [self.shown[r["evaluation"]] for r in rows if r["evaluation"] in self.shown]
        if not found:
            return ""
        first = next((shown for shown in found if shown.row["selected"]), found[0])
        return f"{first.folder}/{'classes' if column in SHARES else 'index'}.html"

    def name_field(self, cell: ScoredCell) -> Field:
        badge = "selected" if cell.mean["selected"] else ""
        return Field(cell.name, cell.name, self.href(cell.rows), badge=badge)

    def field(self, cell: ScoredCell, column: str, bar: bool = False) -> Field:
        href = self.href(cell.rows, column)
        field = field_of(cell.mean.get(column), column, href, bar and column in SHARES)
        if column in SHARES or column in ("mse", "r2"):
            field.text = with_spread(cell.mean, column)
        return field


def _by_interest(task: Task) -> Iterator[tuple[Task, int, ScoredCell, Row]]:
    """One replica of every cell comes before any cell's second."""
    queues = (
        [(cell, row) for row in sorted(cell.rows, key=lambda row: not row["selected"])]
        for cell in task.by_interest
    )
    return ((task, rank, cell, row) for rank, (cell, row) in enumerate(_interleaved(queues)))


def _stored(row: Row) -> bool:
    """An older study's results may have been deleted since."""
    return Path(row["evaluation"]).exists() and Path(row["model"]).exists()
