"""A summary's rows, grouped as people compare them: by task, then by cell."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from wordwood.evaluation.summary import Record, Summary, mean_of
from wordwood.report.wording import setting

KINDS = ("encoding", "splitter")  # settings that bring other settings and defaults with them


@dataclass(eq=False)
class Entry:
    """One cell, with its replicas."""

    name: str
    rows: list[Record]
    mean: Record


@dataclass(eq=False)
class Task:
    """A dataset with one number of classes. Only within it are scores comparable."""

    title: str
    entries: list[Entry]
    settings: list[str]

    @property
    def score(self) -> str:
        return "mse" if "mse" in self.entries[0].mean else "balanced_accuracy"

    def loss(self, entry: Entry) -> float:
        value = entry.mean[self.score]
        return value if self.score == "mse" else 1 - value

    @cached_property
    def ranked(self) -> list[Entry]:
        """Those selected most often first, then by test score."""
        return sorted(self.entries, key=lambda entry: (-entry.mean["selected"], self.loss(entry)))

    @cached_property
    def by_interest(self) -> list[Entry]:
        """`ranked`, but with the first of every method ahead of any method's second."""
        firsts = {entry.mean["method"]: entry for entry in reversed(self.ranked)}
        return sorted(self.ranked, key=lambda entry: firsts[entry.mean["method"]] is not entry)

    @cached_property
    def headline(self) -> Entry:
        """The selected model, or else the one with the highest test score.

        Each split selects for itself, so the honest score is the mean over what they selected.
        """
        chosen = [entry for entry in self.ranked if entry.mean["selected"]]
        if not chosen:
            return self.ranked[0]
        rows = [row for entry in chosen for row in entry.rows if row["selected"]]
        others = f", or {len(chosen) - 1} more on other splits" if chosen[1:] else ""
        if len(rows) == 1 and chosen[0].rows[1:]:
            others = f", replica {rows[0]['replica']}"
        return Entry(chosen[0].name + others, rows, mean_of(rows, self.settings))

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
    for (dataset, classes), cells in groups.items():
        means = [mean_of(rows, summary.settings) for rows in cells]
        entries = list(map(Entry, _names(means, summary.settings), cells, means))
        title = f"{dataset}, {classes} classes" if datasets.count(dataset) > 1 else dataset
        tasks.append(Task(title, entries, summary.settings))
    return tasks


def varying(cells: Sequence[Record], settings: Iterable[str]) -> list[str]:
    """The settings that these cells sweep."""
    return [key for key in settings if sweeping(cells, key)]


def sweeping(cells: Sequence[Record], key: str) -> list[int]:
    """Which cells are in a sweep of `key`. Defaults that merely follow their kind are no sweep."""
    kinds = [() if key in KINDS else tuple(map(cell.get, KINDS)) for cell in cells]
    values = defaultdict(set)
    for kind, cell in zip(kinds, cells, strict=True):
        values[kind].add(cell.get(key))
    return [index for index, kind in enumerate(kinds) if len(values[kind]) > 1]


def _names(cells: Sequence[Record], settings: Sequence[str]) -> list[str]:
    """The method, its size, and what else tells a cell from the method's others."""
    shown = {}
    for method in {cell["method"] for cell in cells}:
        own = varying([cell for cell in cells if cell["method"] == method], settings)
        shown[method] = list(dict.fromkeys(["trees", "depth", *own]))
    names = []
    for cell in cells:
        keys = (key for key in shown[cell["method"]] if cell.get(key) is not None)
        names.append(" ".join([cell["method"], *(setting(key, cell[key]) for key in keys)]))
    return names
