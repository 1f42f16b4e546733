"""All methods on one task: a table, and error against each cost."""

from wordwood import registry
from wordwood.evaluation.summary import DIFFERENCE
from wordwood.figures import Axis, Chart, Section, Series, Table
from wordwood.report.elements import Card, Cards, Field, field_of
from wordwood.report.remarks import remarks
from wordwood.report.sitemap import StudyPages
from wordwood.report.tasks import ScoredCell, Task
from wordwood.report.wording import TIMES, interval, signed, title, with_spread, written

_COSTS = ("operations_per_image", TIMES[0], "model_bytes", "train_seconds")
_PAIRED = ["From the leader", "Its 95% interval", "Verdict"]


def headline_card(study: StudyPages, task: Task, label: str) -> Card:
    cell, score = task.headline, task.score
    chance = cell.mean[f"{score}_chance"]
    return Card(
        label,
        with_spread(cell.mean, score),
        [
            f"{title(score)}; chance {written(score, chance)}",
            f"95% interval {interval(cell.mean, score)}",
            *remarks(cell.mean, score),
        ],
        study.href(cell.rows),
        None if score == "mse" else (cell.mean[score], chance),
        model=(cell.name, task.headline_label),
        exported=study.exported(task),
    )


def extent(task: Task) -> str:
    """Such as "20 classes, 800 test samples, 4 cells"."""
    row = task.cells[0].rows[0]
    counts = {"classes": row.get("classes"), "test samples": row.get("test_samples")}
    counts["cells" if task.cells[1:] else "cell"] = len(task.cells)
    return ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)


def sections(study: StudyPages, task: Task) -> list[Section]:
    error = "Error is the MSE" if task.score == "mse" else "Error is 1 − balanced accuracy"
    text = (
        f"{error}, as the mean ± sd where there are replicas. Time per image is on one core, from "
        "the file to its label."
    )
    found = [
        Section("", blocks=[Cards([headline_card(study, task, "Result")])]),
        Section("Methods", text, [_errors(study, task)]),
    ]
    if task.cells[1:]:
        charts = [_against(study, task, cost) for cost in _COSTS]
        found += [
            Section("Which is really better?", _verdict(task), [_cells(study, task)]),
            Section(
                "Error against cost",
                "Each point is a cell, and leads to its model. Lower left is better.",
                [chart for chart in charts if chart.series],
            ),
        ]
    return found


def _verdict(task: Task) -> str:
    if "difference" not in task.leader.mean:  # of an older study
        return "Run this study again for each model's difference from the leader."
    alike = sum(cell.mean["like_leader"] for cell in task.cells) - 1
    return (
        f"The leader, {task.leader.name}, has the best test score. Of the other "
        f"{len(task.cells) - 1:,}, {alike:,} can't be told from it. A difference is paired, on the "
        f"same test samples{', in points' * (task.score != 'mse')}; its interval respects groups "
        "and replicas."
    )


def _paired(task: Task, cell: ScoredCell) -> list[Field]:
    mean, score = cell.mean, task.score
    if cell is task.leader and task.cells[1:]:
        return [Field("", 0.0), Field(""), Field("", badge="leader")]
    if "difference_low" not in mean:
        return [field_of(None)] * 3
    own, low, high = (signed(score, mean[key]) for key in DIFFERENCE[:3])
    alike = Field("", badge="can't be told apart", faint=True)
    return [
        Field(own, mean["difference"]),
        Field(f"{low} to {high}", mean["difference_low"]),
        alike if mean["like_leader"] else Field("worse"),
    ]


def _errors(study: StudyPages, task: Task) -> Table:
    references = {method.reference for method in registry.methods().values()}
    single = [cell for method, cell in task.best.items() if method in references]
    baseline = task.loss(single[0]) if single else None
    # The papers set each variant of a method beside the single tree.
    listed = task.cells if baseline else list(task.best.values())
    unit = "mse" if task.score == "mse" else "error"
    costs = ("train_seconds", *TIMES, "operations_per_image", "model_bytes")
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
        "Every cell" if baseline else "The best test score of each method",
        ["Model", title(unit), *relative, *map(title, costs)],
        rows,
        csv_rows,
    )


def _cells(study: StudyPages, task: Task) -> Table:
    score, cells = task.score, sorted(task.ranked, key=task.loss)
    others = ["r2"] if score == "mse" else ["top1", "top5", "map"]
    others += ["train_seconds", *TIMES, "model_bytes", "tree_bytes", "train_memory"]
    rows = [
        [
            study.name_field(cell),
            study.field(cell, score, bar=True),
            Field(interval(cell.mean, score), cell.mean.get(f"{score}_low")),
            *_paired(task, cell),
            *(study.field(cell, column) for column in others),
            field_of(len(cell.rows)),
        ]
        for cell in cells
    ]
    header = ["Model", title(score), "95% interval", *_PAIRED, *map(title, others), "Replicas"]
    return Table("All cells", header, rows, [cell.record for cell in cells])


def _against(study: StudyPages, task: Task, cost: str) -> Chart:
    def line(method: str, cells: list[ScoredCell]) -> Series:
        return Series(
            method,
            [cell.mean[cost] for cell in cells],
            [task.loss(cell) for cell in cells],
            [cell.mean[f"{task.score}_sd"] or 0 for cell in cells],
            joined=False,
            links=[(study.href(cell.rows), cell.name) for cell in cells],
            method=method,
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
