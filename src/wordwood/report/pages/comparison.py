"""All methods on one task: a table, and error against each cost."""

from wordwood import registry
from wordwood.figures import Axis, Chart, Section, Series, Table
from wordwood.report.elements import Card, Cards, Field, field_of
from wordwood.report.remarks import remarks
from wordwood.report.sitemap import StudyPages
from wordwood.report.tasks import ScoredCell, Task
from wordwood.report.wording import interval, title, with_spread, written

_COSTS = ("operations_per_image", "seconds_per_image", "model_bytes", "train_seconds")


def headline_card(study: StudyPages, task: Task, label: str) -> Card:
    cell, score = task.headline, task.score
    chance = cell.mean[f"{score}_chance"]
    return Card(
        label,
        with_spread(cell.mean, score),
        [
            f"{title(score)}; chance {written(score, chance)}",
            f"95% interval {interval(cell.mean, score)}",
            f"{cell.name} ({task.headline_label})",
            *remarks(cell.mean, score),
        ],
        study.href(cell.rows),
        None if score == "mse" else (cell.mean[score], chance),
    )


def extent(task: Task) -> str:
    """Such as "20 classes, 800 test samples, 4 cells"."""
    row = task.cells[0].rows[0]
    counts = {"classes": row.get("classes"), "test samples": row.get("test_samples")}
    counts["cells" if task.cells[1:] else "cell"] = len(task.cells)
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)


def sections(study: StudyPages, task: Task) -> list[Section]:
    error = "Error is the MSE" if task.score == "mse" else "Error is 1 − balanced accuracy"
    found = [
        Section("", blocks=[Cards([headline_card(study, task, "Result")])]),
        Section(
            "Methods",
            f"{error}, as the mean ± sd where there are replicas.",
            [_errors(study, task)],
        ),
    ]
    if task.cells[1:]:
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


def _errors(study: StudyPages, task: Task) -> Table:
    methods = {cell.mean["method"] for cell in task.cells}
    references = {method.reference for method in registry.methods().values()}
    single = [cell for cell in task.ranked if cell.mean["method"] in references]
    baseline = task.loss(single[0]) if single else None
    # The papers set each variant of a method beside the single tree.
    listed = task.cells if baseline else task.by_interest[: len(methods)]
    unit = "mse" if task.score == "mse" else "error"
    costs = ("train_seconds", "seconds_per_image", "operations_per_image", "model_bytes")
    rows, csv_rows = [], []
    for cell in sorted(listed, key=task.loss):
        loss, href = task.loss(cell), study.href(cell.rows, task.score)
        plain = {"model": cell.name, unit: loss, f"{unit}_sd": cell.mean[f"{task.score}_sd"]}
        row = [study.name_field(cell), Field(with_spread(plain, unit), loss, href)]
        if baseline:
            plain["relative_error"] = loss / baseline
            row.append(Field(f"{loss / baseline:.2f}", loss / baseline, href))
        rows.append(row + [study.field(cell, cost) for cost in costs])
        csv_rows.append(plain | {cost: cell.mean.get(cost) for cost in costs})
    relative = ["Relative to single tree"] if baseline else []
    return Table(
        "Every cell" if baseline else "The best cell of each method",
        ["Model", title(unit), *relative, *map(title, costs)],
        rows,
        csv_rows,
    )


def _cells(study: StudyPages, task: Task) -> Table:
    score = task.score
    others = ["r2"] if score == "mse" else ["top1", "top5", "map"]
    others += ["train_seconds", "seconds_per_image", "model_bytes", "tree_bytes", "train_memory"]
    rows = [
        [
            study.name_field(cell),
            study.field(cell, score, bar=True),
            Field(interval(cell.mean, score), cell.mean.get(f"{score}_low")),
            *(study.field(cell, column) for column in others),
            field_of(len(cell.rows)),
        ]
        for cell in task.ranked
    ]
    header = ["Model", title(score), "95% interval", *map(title, others), "Replicas"]
    return Table("Scores and costs", header, rows, [cell.mean for cell in task.ranked])


def _against(study: StudyPages, task: Task, cost: str) -> Chart:
    def line(method: str, cells: list[ScoredCell]) -> Series:
        return Series(
            method,
            [cell.mean[cost] for cell in cells],
            [task.loss(cell) for cell in cells],
            [cell.mean[f"{task.score}_sd"] or 0 for cell in cells],
            joined=False,
            links=[(study.href(cell.rows), cell.name) for cell in cells],
        )

    by_method: dict[str, list[ScoredCell]] = {}
    for cell in task.cells:
        if cell.mean.get(cost):
            by_method.setdefault(cell.mean["method"], []).append(cell)
    unit = "mse" if task.score == "mse" else "error"
    return Chart(
        f"{title(unit)} against {title(cost).lower()}",
        Axis(title(cost), cost, log=True),
        Axis(title(unit), unit),
        [line(method, cells) for method, cells in by_method.items()],
    )
