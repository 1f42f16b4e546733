"""The short table that ends a run."""

from tabulate import tabulate

from wordwood.evaluation.summary import Record, Summary, main_score, ranked
from wordwood.report.wording import cell_names, interval, title, with_spread, written

MAX_ROWS = 8  # a dataset, unless it has more methods


def short_report(summary: Summary) -> str:
    means = summary.means()
    parts = [f"Study {summary.study}"]
    for dataset in dict.fromkeys(mean["dataset"] for mean in means):
        cells = ranked([mean for mean in means if mean["dataset"] == dataset])
        parts.append(_dataset_table(dataset, cells, summary.settings))
    if summary.detectors:
        rows = [
            [row["detector"], written("ap", row["ap"]), row["model"]] for row in summary.detectors
        ]
        parts.append(tabulate(rows, ["Detector", "AP", "Model"], disable_numparse=True))
    if any(mean["selected"] for mean in means):
        parts.append("* selected on training data alone")
    return "\n\n".join(parts) + "\n"


def _dataset_table(dataset: str, cells: list[Record], settings: list[str]) -> str:
    score = main_score(cells[0])
    others = ("r2",) if score == "mse" else ("top1", "map")
    costs = ("train_seconds", "model_bytes")
    methods = [cell["method"] for cell in cells]
    best_of_each = {methods.index(method) for method in methods}
    rest = [index for index in range(len(cells)) if index not in best_of_each]
    shown = sorted([*best_of_each, *rest[: max(0, MAX_ROWS - len(best_of_each))]])
    names = cell_names(cells, settings)
    rows = [
        [
            names[index] + (" *" if cells[index]["selected"] else ""),
            with_spread(cells[index], score),
            interval(cells[index], score),
            written(score, cells[index][f"{score}_chance"]),
            *(written(key, cells[index].get(key)) for key in (*others, *costs)),
        ]
        for index in shown
    ]
    header = [dataset, title(score), "95% interval", "Chance", *map(title, others), "Train", "Size"]
    align = ["left"] + ["right"] * (len(header) - 1)
    table = tabulate(rows, header, disable_numparse=True, colalign=align)
    hidden = len(cells) - len(shown)
    return table + (f"\n… and {hidden} more in reports/summary.csv" if hidden else "")
