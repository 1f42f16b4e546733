"""What a run ends on: a short table, or the score of a cell."""

import math

from tabulate import tabulate

from wordwood.evaluation.summary import Row, Summary
from wordwood.report.remarks import remarks
from wordwood.report.tasks import Task, tasks_of
from wordwood.report.wording import detector_title, interval, printable, title, with_spread, written

MAX_ROWS = 8  # a task, unless it has more methods
TIME, MUCH_FASTER = "file_to_label_seconds", 2


def short_report(summary: Summary) -> str:
    tasks = tasks_of(summary)
    parts = [f"Study {printable(summary.study)}", *map(_table, tasks)]
    if summary.detectors:
        scores = ("ap", "ap50")
        rows = [
            [row["detector"], *(written(key, row.get(key)) for key in scores), row["model"]]
            for row in summary.detectors
        ]
        header = ["Detector", *map(detector_title, scores), "Model"]
        parts.append(tabulate(rows, header, disable_numparse=True))
    if selected := [task for task in tasks if task.headline.mean["selected"]]:
        verdicts = [line for task in selected for line in _verdict(task, summary.selections)]
        parts.append("\n  ".join(["* Selected on training data alone:", *verdicts]))
    return "\n\n".join(parts) + "\n"


def score_line(metrics: Row) -> str:
    score = "mse" if "mse" in metrics else "balanced_accuracy"
    return f"{title(score)} {written(score, metrics[score])} ({interval(metrics, score)})"


def _table(task: Task) -> str:
    score = task.score
    others = ("r2",) if score == "mse" else ("top1", "map")
    shown = task.by_interest[: max(MAX_ROWS, len(task.notable))]
    rows = [
        [
            cell.name + (" *" if cell.mean["selected"] else ""),
            with_spread(cell.mean, score),
            interval(cell.mean, score),
            written(score, cell.mean[f"{score}_chance"]),
            *(written(k, cell.mean.get(k)) for k in (*others, "train_seconds", "model_bytes")),
        ]
        for cell in task.ranked
        if cell in shown
    ]
    header = [printable(task.title), title(score), "95% interval", "Chance", *map(title, others)]
    header += ["Training", "Size"]
    align = ["left"] + ["right"] * (len(header) - 1)
    table = tabulate(rows, header, disable_numparse=True, colalign=align)
    lines = [table]
    if hidden := len(task.cells) - len(shown):
        lines.append(f"… and {hidden} more in reports/summary.csv")
    if not task.headline.mean["selected"]:  # or else they follow its verdict
        lines += [f"{task.headline.name}: {text}" for text in remarks(task.headline.mean, score)]
    return "\n".join(lines)


def _speed(task: Task) -> list[str]:
    """The choice's time, and the much faster cell that did best in cross-validation."""
    took = task.headline.mean.get(TIME)
    if not took or task.headline.mean.get("encoding") == "vectors":
        return []
    lines = [f"It takes {written(TIME, took)} an image from file to label, on one core."]
    if faster := [cell for cell in task.ranked if MUCH_FASTER * cell.mean[TIME] <= took]:
        best = max(faster, key=lambda cell: cell.mean.get("inner_score", -math.inf))
        score, time = with_spread(best.mean, task.score), written(TIME, best.mean[TIME])
        lines.append(f"The best much faster model: {best.name}; {score} in {time}.")
    return lines


def _review(selection: Row) -> list[str]:
    if "answered" not in selection:
        return []
    answered, accuracy = (written("share", selection[k]) for k in ("answered", "answered_accuracy"))
    return [
        f"{answered} of the test set needs no review, with an accuracy of {accuracy}. "
        f"Doubtful labels: reports/{selection['audit_file']}"
    ]


def _verdict(task: Task, selections: list[Row]) -> list[str]:
    mean, score, rows = task.headline.mean, task.score, task.headline.rows
    tests = f"over {len(rows)} {'folds' if rows[0].get('fold') is not None else 'replicas'}"
    lines = [
        f"{printable(task.title)}: {task.headline.name}; {title(score)} "
        f"{tests if rows[1:] else 'on the test set'} {with_spread(mean, score)} "
        f"({interval(mean, score)})",
        *remarks(mean, score),
        *_speed(task),
    ]
    names = {row["model"]: cell.name for cell in task.cells for row in cell.rows}
    for selection in selections:
        if name := names.get(selection["model"]):
            which = "" if name == task.headline.name else f"{name} did best over all splits. "
            lines += _review(selection)
            lines.append(f"{which}Refitted on all samples and exported: {selection['published']}")
    return lines
