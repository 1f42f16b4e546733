"""A summary's rows, grouped as people compare them: by task, then by cell."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from wordwood.evaluation.summary import Row, Summary, mean_of
from wordwood.report.wording import setting

KINDS = ("encoding", "splitter")  # settings that bring other settings and defaults with them


@dataclass(eq=False)
class ScoredCell:
    """One cell, with its replicas."""

    name: str
    rows: list[Row]
    mean: Row

    @property
    def record(self) -> Row:
        """Its row of a CSV."""
        return {"model": self.name} | self.mean


@dataclass(eq=False)
class Task:
    """A dataset with one number of classes. Only within it are scores comparable."""

    title: str
    cells: list[ScoredCell]
    settings: list[str]

    @property
    def score(self) -> str:
        return "mse" if "mse" in self.cells[0].mean else "balanced_accuracy"

    def loss(self, cell: ScoredCell) -> float:
        value = cell.mean[self.score]
        return value if self.score == "mse" else 1 - value

    @cached_property
    def ranked(self) -> list[ScoredCell]:
        """Those selected most often first, then by test score."""
        return sorted(self.cells, key=lambda cell: (-cell.mean["selected"], self.loss(cell)))

    @cached_property
    def best(self) -> dict[str, ScoredCell]:
        """Each method's cell with the best test score, the best of all first."""
        best: dict[str, ScoredCell] = {}
        for cell in sorted(self.ranked, key=self.loss):
            best.setdefault(cell.mean["method"], cell)
        return best

    @property
    def leader(self) -> ScoredCell:
        return next(iter(self.best.values()))

    @cached_property
    def notable(self) -> list[ScoredCell]:
        """The first of `ranked`, and the best of each method."""
        return list(dict.fromkeys([self.ranked[0], *self.best.values()]))

    @cached_property
    def by_interest(self) -> list[ScoredCell]:
        return list(dict.fromkeys([*self.notable, *self.ranked]))

    @cached_property
    def headline(self) -> ScoredCell:
        """The selected model, or else the one with the highest test score.

        Each split selects for itself, so the honest score is the mean over what they selected.
        """
        chosen = [cell for cell in self.ranked if cell.mean["selected"]]
        if not chosen:
            return self.ranked[0]
        rows = [row for cell in chosen for row in cell.rows if row["selected"]]
        others = f", or {len(chosen) - 1} more on other splits" if chosen[1:] else ""
        if len(rows) == 1 and chosen[0].rows[1:]:
            others = f", replica {rows[0]['replica']}"
        return ScoredCell(chosen[0].name + others, rows, mean_of(rows, self.settings))

    @property
    def headline_label(self) -> str:
        if self.headline.mean["selected"]:
            return "selected on training data"
        return "lowest test error" if self.score == "mse" else "highest test score"


def tasks_of(summary: Summary) -> list[Task]:
    groups = defaultdict(list)
    for rows in summary.cells():
        groups[rows[0]["dataset"], rows[0].get("classes")].append(rows)
    datasets = [dataset for dataset, _ in groups]
    tasks = []
    for (dataset, classes), replicas in groups.items():
        means = [mean_of(rows, summary.settings) for rows in replicas]
        cells = list(map(ScoredCell, _names(means, summary.settings), replicas, means))
        title = f"{dataset}, {classes} classes" if datasets.count(dataset) > 1 else dataset
        tasks.append(Task(title, cells, summary.settings))
    return tasks


def varying(means: Sequence[Row], settings: Iterable[str]) -> list[str]:
    """The settings that these cells sweep."""
    return [key for key in settings if sweeping(means, key)]


def sweeping(means: Sequence[Row], key: str) -> list[int]:
    """Which cells are in a sweep of `key`. Defaults that merely follow their kind are no sweep."""
    kinds = [() if key in KINDS else tuple(map(mean.get, KINDS)) for mean in means]
    values = defaultdict(set)
    for kind, mean in zip(kinds, means, strict=True):
        values[kind].add(mean.get(key))
    return [index for index, kind in enumerate(kinds) if len(values[kind]) > 1]


def _names(means: Sequence[Row], settings: Sequence[str]) -> list[str]:
    """The method, its size, and what else tells a cell from the method's others."""
    shown = {}
    for method in {mean["method"] for mean in means}:
        own = varying([mean for mean in means if mean["method"] == method], settings)
        shown[method] = list(dict.fromkeys(["trees", "depth", *own]))
    names = []
    for mean in means:
        keys = (key for key in shown[mean["method"]] if mean.get(key) is not None)
        names.append(" ".join([mean["method"], *(setting(key, mean[key]) for key in keys)]))
    return names
