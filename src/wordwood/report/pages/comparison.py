"""All methods on one task: a table, and error against each cost."""

from wordwood.report.blocks import Axis, Card, Cards, Chart, Field, Section, Series, Table, field_of
from wordwood.report.remarks import remarks
from wordwood.report.study import Study
from wordwood.report.tasks import Entry, Task
from wordwood.report.wording import interval, title, with_spread, written

BASELINE = "single_tree"
_COSTS = ("operations_per_image", "seconds_per_image", "model_bytes", "train_seconds")


def headline_card(study: Study, task: Task, label: str) -> Card:
    entry, score = task.headline, task.score
    chance = entry.mean[f"{score}_chance"]
    return Card(
        label,
        with_spread(entry.mean, score),
        [
            f"{title(score)}; chance {written(score, chance)}",
            f"95% interval {interval(entry.mean, score)}",
            f"{entry.name} ({task.headline_label})",
            *remarks(entry.mean, score),
        ],
        study.href(entry.rows),
        None if score == "mse" else (entry.mean[score], chance),
    )


def extent(task: Task) -> str:
    """Such as "20 classes, 800 test samples, 4 cells"."""
    row = task.entries[0].rows[0]
    counts = {"classes": row.get("classes"), "test samples": row.get("test_samples")}
    counts["cells" if task.entries[1:] else "cell"] = len(task.entries)
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)


def sections(study: Study, task: Task) -> list[Section]:
    error = "Error is the MSE" if task.score == "mse" else "Error is 1 − balanced accuracy"
    found = [
        Section("", blocks=[Cards([headline_card(study, task, "Result")])]),
        Section(
            "Methods",
            f"{error}, as the mean ± sd where there are replicas.",
            [_errors(study, task)],
        ),
    ]
    if task.entries[1:]:
        charts = [_against(study, task, cost) for cost in _COSTS]
        found += [
            Section(
                "Error against cost",
                "Each point is a cell, and leads to its model. Lower left is better.",
                [chart for chart in charts if chart.series],
            ),
            Section("All cells", blocks=[_cells(study, task)]),
        ]
    return found


def _errors(study: Study, task: Task) -> Table:
    methods = {entry.mean["method"] for entry in task.entries}
    single = [entry for entry in task.ranked if entry.mean["method"] == BASELINE]
    baseline = task.loss(single[0]) if single else None
    # The papers set each variant of a method beside the single tree.
    listed = task.entries if baseline else task.by_interest[: len(methods)]
    unit = "mse" if task.score == "mse" else "error"
    costs = ("train_seconds", "seconds_per_image", "operations_per_image", "model_bytes")
    rows, records = [], []
    for entry in sorted(listed, key=task.loss):
        loss, href = task.loss(entry), study.href(entry.rows, task.score)
        record = {"model": entry.name, unit: loss, f"{unit}_sd": entry.mean[f"{task.score}_sd"]}
        row = [study.name_field(entry), Field(with_spread(record, unit), loss, href)]
        if baseline:
            record["relative_error"] = loss / baseline
            row.append(Field(f"{loss / baseline:.2f}", loss / baseline, href))
        rows.append(row + [study.field(entry, cost) for cost in costs])
        records.append(record | {cost: entry.mean.get(cost) for cost in costs})
    relative = ["Relative to single tree"] if baseline else []
    return Table(
        "Every cell" if baseline else "The best cell of each method",
        ["Model", title(unit), *relative, *map(title, costs)],
        rows,
        records,
    )


def _cells(study: Study, task: Task) -> Table:
    score = task.score
    others = ["r2"] if score == "mse" else ["top1", "top5", "map"]
    others += ["train_seconds", "seconds_per_image", "model_bytes", "tree_bytes", "train_memory"]
    rows = [
        [
            study.name_field(entry),
            study.field(entry, score, bar=True),
            Field(interval(entry.mean, score), entry.mean.get(f"{score}_low")),
            *(study.field(entry, column) for column in others),
            field_of(len(entry.rows)),
        ]
        for entry in task.ranked
    ]
    header = ["Model", title(score), "95% interval", *map(title, others), "Replicas"]
    return Table("Scores and costs", header, rows, [entry.mean for entry in task.ranked])


def _against(study: Study, task: Task, cost: str) -> Chart:
    def line(method: str, entries: list[Entry]) -> Series:
        return Series(
            method,
            [entry.mean[cost] for entry in entries],
            [task.loss(entry) for entry in entries],
            [entry.mean[f"{task.score}_sd"] or 0 for entry in entries],
            joined=False,
            links=[(study.href(entry.rows), entry.name) for entry in entries],
        )

    by_method: dict[str, list[Entry]] = {}
    for entry in task.entries:
        if entry.mean.get(cost):
            by_method.setdefault(entry.mean["method"], []).append(entry)
    unit = "mse" if task.score == "mse" else "error"
    return Chart(
        f"{title(unit)} against {title(cost).lower()}",
        Axis(title(cost), cost, log=True),
        Axis(title(unit), unit),
        [line(method, entries) for method, entries in by_method.items()],
    )
