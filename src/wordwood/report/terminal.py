"""The short table that ends a run."""

from tabulate import tabulate

from wordwood.evaluation.summary import Record, Summary
from wordwood.report.tasks import Task, tasks_of
from wordwood.report.wording import interval, printable, title, with_spread, written

MAX_ROWS = 8  # a task, unless it has more methods


def short_report(summary: Summary) -> str:
    tasks = tasks_of(summary)
    parts = [f"Study {printable(summary.study)}", *map(_table, tasks)]
    if summary.detectors:
        rows = [[r["detector"], written("ap", r["ap"]), r["model"]] for r in summary.detectors]
        parts.append(tabulate(rows, ["Detector", "AP", "Model"], disable_numparse=True))
    if selected := [task for task in tasks if task.headline.mean["selected"]]:
        verdicts = [_verdict(task, summary.selections) for task in selected]
        parts.append("\n".join(["* Selected on training data alone:", *verdicts]))
    return "\n\n".join(parts) + "\n"


def _table(task: Task) -> str:
    score = task.score
    others = ("r2",) if score == "mse" else ("top1", "map")
    methods = {entry.mean["method"] for entry in task.entries}
    shown = task.by_interest[: max(MAX_ROWS, len(methods))]
    rows = [
        [
            entry.name + (" *" if entry.mean["selected"] else ""),
            with_spread(entry.mean, score),
            interval(entry.mean, score),
            written(score, entry.mean[f"{score}_chance"]),
            *(written(k, entry.mean.get(k)) for k in (*others, "train_seconds", "model_bytes")),
        ]
        for entry in task.ranked
        if entry in shown
    ]
    header = [printable(task.title), title(score), "95% interval", "Chance", *map(title, others)]
    header += ["Training", "Size"]
    align = ["left"] + ["right"] * (len(header) - 1)
    table = tabulate(rows, header, disable_numparse=True, colalign=align)
    hidden = len(task.entries) - len(shown)
    return table + (f"\n… and {hidden} more in reports/summary.csv" if hidden else "")


def _verdict(task: Task, selections: list[Record]) -> str:
    mean, score = task.headline.mean, task.score
    models = {row["model"] for row in task.headline.rows}
    files = [s["exported"] for s in selections if s["model"] in models and "exported" in s]
    return (
        f"  {printable(task.title)}: {task.headline.name}; {title(score)} on the test set "
        f"{with_spread(mean, score)} ({interval(mean, score)})"
    ) + "".join(f"\n  Refitted on all samples and exported: {file}" for file in files)
