"""Scores and costs against each setting that a task's cells vary."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from wordwood.report.blocks import Axis, Chart, HeatMap, Section, Series, Table, field_of
from wordwood.report.study import Study
from wordwood.report.tasks import Entry, Task, sweeping, varying
from wordwood.report.wording import setting, title, written

_SIZES = ("depth", "trees")
_COSTS = ("train_seconds", "seconds_per_image", "model_bytes")
MAX_REPLICATED = 12


@dataclass
class Sweep:
    methods: list[str]
    column: str
    lines: dict[str, list[Entry]]
    held: list[str]  # each method's other settings that vary, in words


def sections(study: Study, task: Task) -> list[Section]:
    found = []
    costed: set[str] = set()
    # A method's first sweep, the longest, shows every measure; its others show the main score.
    for sweep in sorted(_sweeps(study, task), key=_order):
        measures = ["mse", "r2"] if task.score == "mse" else [task.score, "top1", "top5", "map"]
        first = not costed.issuperset(sweep.methods)
        costed.update(sweep.methods)
        found.append(_section(study, task, sweep, [*measures, *_COSTS], first))
    return found + _replicas(study, task)


def _order(sweep: Sweep) -> tuple[bool, int]:
    return sweep.column != "depth", -max(map(len, sweep.lines.values()))


def _sweeps(study: Study, task: Task) -> Iterator[Sweep]:
    dataset = task.entries[0].mean["dataset"]
    subsets = [t for t in study.tasks if t.entries[0].mean["dataset"] == dataset]
    for column in task.settings:
        # Class subsets are tasks of their own, so that sweep reaches into the dataset's others.
        pool = [entry for t in (subsets if column == "classes" else [task]) for entry in t.entries]
        families = defaultdict(list)
        for method in dict.fromkeys(entry.mean["method"] for entry in task.entries):
            own = [entry for entry in pool if entry.mean["method"] == method]
            if own := [own[i] for i in sweeping([entry.mean for entry in own], column)]:
                # T means another thing to each method, but ECBND's two share their trees.
                family = method.removesuffix("_sb").removesuffix("_fba")
                families[family if column in _SIZES else ""].append(own)
        for family in families.values():
            yield _sweep(task, column, family)


def _sweep(task: Task, column: str, family: list[list[Entry]]) -> Sweep:
    lines, held = {}, []
    for own in family:
        method = own[0].mean["method"]
        others = [key for key in varying([e.mean for e in own], task.settings) if key != column]
        by_trees = len(family) == 1 and "trees" in others
        others = [key for key in others if not (by_trees and key == "trees")]
        best = next(entry.mean for entry in task.ranked if entry.mean["method"] == method)
        if others:
            held.append(" ".join([method, *(setting(key, best[key]) for key in others)]))
        groups = defaultdict(list)
        for entry in own:
            groups[setting("trees", entry.mean["trees"]) if by_trees else method].append(entry)
        for label, entries in groups.items():
            lines[label] = _nearest(task, entries, column, {key: best[key] for key in others})
    methods = [own[0].mean["method"] for own in family]
    return Sweep(methods, column, lines, held)


def _nearest(task: Task, entries: list[Entry], column: str, held: dict[str, Any]) -> list[Entry]:
    """At each value of `column`, the cell that differs least from the settings `held`."""

    def distance(entry: Entry) -> tuple[int, float]:
        return sum(entry.mean[key] != value for key, value in held.items()), task.loss(entry)

    points = defaultdict(list)
    for entry in entries:
        points[entry.mean[column]].append(entry)
    return [min(found, key=distance) for found in points.values()]


def _values(entries: Sequence[Entry], column: str) -> list[Any]:
    """Numbers in order, then the rest as the config lists them."""
    values = dict.fromkeys(entry.mean[column] for entry in entries)
    return sorted(values, key=lambda value: (0, value) if field_of(value).numeric else (1, 0))


def _section(study: Study, task: Task, sweep: Sweep, measures: list[str], full: bool) -> Section:
    entries = [entry for line in sweep.lines.values() for entry in line]
    if all(math.isclose(e.mean.get("top1", -1), e.mean[task.score]) for e in entries):
        measures = measures[1:]  # with classes of one size, the two are equal
    measures = [key for key in measures if all(key in entry.mean for entry in entries)]
    blocks: list[Any] = [_chart(study, sweep, key) for key in (measures if full else measures[:1])]
    if sweep.column == "depth" and len(sweep.methods) == 1 and len(sweep.lines) > 1:
        blocks.append(_heat_map(study, task, entries))
    listed = measures if full else [key for key in measures if key not in _COSTS][:3]
    rows = [
        [study.name_field(entry), *(study.field(entry, key) for key in listed)] for entry in entries
    ]
    header, records = ["Model", *map(title, listed)], [entry.mean for entry in entries]
    blocks.append(Table(f"By {sweep.column}", header, rows, records, folded=full))
    text = f"Other settings are those of the best cell: {'; '.join(sweep.held)}. "
    spread = "Bars are ± 1 sd over replicas." if any(e.rows[1:] for e in entries) else ""
    heading = f"{title(sweep.column)}: {', '.join(sweep.methods)}"
    return Section(heading, (text if sweep.held else "") + spread, blocks)


def _chart(study: Study, sweep: Sweep, measure: str) -> Chart:
    column = sweep.column
    entries = [entry for line in sweep.lines.values() for entry in line]
    values = _values(entries, column)
    numeric = all(field_of(value).numeric for value in values)
    if numeric:
        x = Axis(title(column), log=values[0] > 0 and values[-1] >= 25 * values[0])
    else:
        x = Axis(title(column), categories=[written("", value) for value in values])
    series = []
    for label, line in sweep.lines.items():
        line = sorted(line, key=lambda entry: values.index(entry.mean[column]))
        places = [e.mean[column] if numeric else values.index(e.mean[column]) for e in line]
        links = [
            (study.href(e.rows, measure), f"{e.name}: {written(measure, e.mean[measure])}")
            for e in line
        ]
        sd = [entry.mean[f"{measure}_sd"] or 0 for entry in line]
        words = sum(not field_of(entry.mean[column]).numeric for entry in line)
        heights = [entry.mean[measure] for entry in line]
        series.append(Series(label, places, heights, sd, words < len(line), links, words))
    costs = [entry.mean[measure] for entry in entries]
    y = Axis(title(measure), measure, log=measure in _COSTS and max(costs) > 30 * min(costs))
    return Chart(title(measure), x, y, series)


def _heat_map(study: Study, task: Task, entries: list[Entry]) -> HeatMap:
    trees, depths = _values(entries, "trees"), _values(entries, "depth")
    places = {(trees.index(e.mean["trees"]), depths.index(e.mean["depth"])): e for e in entries}
    score = task.score
    scores = {place: entry.mean[score] for place, entry in places.items()}
    return HeatMap(
        f"{title(score)} by T and D",
        title("trees"),
        title("depth"),
        [written("", value) for value in trees],
        [written("", value) for value in depths],
        score,
        scores,
        scores,
        {
            place: field_of(entry.mean[score], score, study.href(entry.rows, score))
            for place, entry in places.items()
        },
    )


def _replicas(study: Study, task: Task) -> list[Section]:
    entries = [entry for entry in task.by_interest if entry.rows[1:]][:MAX_REPLICATED]
    if not entries:
        return []
    score = task.score
    pairs = [(index, row) for index, entry in enumerate(entries) for row in entry.rows]
    links = [(study.href([row], score), f"replica {row['replica']}") for _, row in pairs]
    line = Series("replica", [i for i, _ in pairs], [r[score] for _, r in pairs], (), False, links)
    x = Axis("", categories=[entry.name for entry in entries])
    rows = [
        [study.name_field(entry), field_of(len(entry.rows)), study.field(entry, score)]
        + [field_of(pick(row[score] for row in entry.rows), score) for pick in (min, max)]
        for entry in entries
    ]
    return [
        Section(
            "Replicas",
            "Each point is one split of the data, or one random draw of a method's own.",
            [
                Chart(f"{title(score)} of each replica", x, Axis(title(score), score), [line]),
                Table("Replicas", ["Model", "Replicas", "Mean ± sd", "Lowest", "Highest"], rows),
            ],
        )
    ]
