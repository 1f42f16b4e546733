"""reports/index.html: all studies and all their models."""

from dataclasses import dataclass

from wordwood.report.blocks import Field, Page, Section, Table, field_of
from wordwood.report.pages import overview
from wordwood.report.study import Study
from wordwood.report.tasks import Task
from wordwood.report.wording import interval, title

_MEASURES = ("balanced_accuracy", "top1", "top5", "map", "mse", "r2")
_COSTS = ("train_seconds", "seconds_per_image", "model_bytes")


@dataclass
class Run:
    """A study's latest run, or an earlier one, which has only its summary."""

    label: str
    study: Study  # the latest run, which has the pages
    tasks: list[Task]
    created: str
    code_version: str
    files: str
    latest: bool


def page(studies: list[tuple[Study, overview.Contents]], runs: list[Run]) -> Page:
    """`studies` come latest first."""
    sections = [
        Section(
            f"Study {study.summary.study}",
            "",
            overview.results(study, contents),
            f"{study.folder}/index.html",
        )
        for study, contents in studies
    ]
    pairs = [(run, task) for run in runs for task in run.tasks]
    if pairs:
        text = "Scores are on the test set, as the mean ± sd where there are replicas."
        sections.append(Section("All models", text, [_models(pairs)]))
    blocks = [_runs(runs)]
    if pairs and runs[1:]:
        blocks.insert(0, _compared(pairs))
    sections.append(Section("Studies", blocks=blocks))
    return Page("index.html", "Results", sections=sections)


def _label(run: Run) -> Field:
    return field_of(run.label, href=f"{run.study.folder}/index.html" if run.latest else "")


def _models(pairs: list[tuple[Run, Task]]) -> Table:
    means = [entry.mean for _, task in pairs for entry in task.entries]
    columns = [key for key in (*_MEASURES, *_COSTS) if any(key in mean for mean in means)]
    rows, records = [], []
    for run, task in pairs:
        for entry in task.ranked:
            named = [run.study.name_field(entry), field_of(run.label), field_of(task.title)]
            measures = [run.study.field(entry, key, bar=key == task.score) for key in columns]
            rows.append([*named, field_of(entry.mean["method"]), *measures])
            records.append({"study": run.label} | entry.mean)
    filters = ["Study", "Dataset", "Method"]
    return Table("Cells", ["Model", *filters, *map(title, columns)], rows, records, filters)


def _compared(pairs: list[tuple[Run, Task]]) -> Table:
    rows = []
    for run, task in sorted(pairs, key=lambda pair: pair[1].title):
        entry, score = task.headline, task.score
        rows.append(
            [
                field_of(task.title),
                _label(run),
                field_of(entry.name, href=run.study.href(entry.rows)),
                field_of(task.headline_label),
                field_of(title(score)),
                run.study.field(entry, score, bar=True),
                field_of(interval(entry.mean, score)),
                field_of(entry.mean[f"{score}_chance"], score),
            ]
        )
    header = [
        "Dataset",
        "Study",
        "Model",
        "Why this one",
        "Score",
        "Value",
        "95% interval",
        "Chance",
    ]
    return Table("Studies compared", header, rows)


def _runs(runs: list[Run]) -> Table:
    rows = [
        [
            _label(run),
            field_of(run.created),
            field_of(run.code_version),
            field_of(sum(len(entry.rows) for task in run.tasks for entry in task.entries)),
            *(
                field_of(name, href=f"{run.files}/{name}")
                for name in ("summary.csv", "config.yaml")
            ),
        ]
        for run in runs
    ]
    return Table("Runs", ["Study", "Made", "Code", "Models", "Summary", "Config"], rows)
