"""The evaluation file: one model's answers on one test set. docs/outputs.md has its layout."""

import csv
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from wordwood.datasets.samples import Samples
from wordwood.spreadsheet import write_csv
from wordwood.store import Format, State, StrPath, get

EVALUATION = Format("evaluation")
PREDICTIONS = "predictions.csv"  # beside the evaluation file


def read_metrics(path: StrPath) -> dict[str, float]:
    """The scores with their intervals and chance levels, and the costs."""
    with EVALUATION.open(path) as file:
        return get(file["metrics"]) | get(file["costs"])


def write_predictions(path: Path, samples: Samples, evaluation: State) -> None:
    if not samples.classes:
        numbers = [evaluation["scores"][:, 0].tolist(), samples.targets.tolist()]
        write_csv(
            path, ["image", "value", "true_value"], zip(samples.names(), *numbers, strict=True)
        )
        return
    found = evaluation["by_sample"]
    columns = {
        "image": samples.names(),
        "label": [samples.classes[index] for index in found["top_classes"][:, 0].tolist()],
        "score": found["top_scores"][:, 0].astype(float).round(7).tolist(),
        "true_label": samples.labels().tolist(),
        "true_rank": found["rank"].tolist(),
    }
    write_csv(path, list(columns), zip(*columns.values(), strict=True))


def join_predictions(path: Path, sources: dict[int, Path]) -> None:
    """One table of several replicas' predictions, with the `replica` last if there are several."""

    def rows(source: Path) -> Iterator[list[str]]:
        with source.open(encoding="utf-8", newline="") as stream:
            yield from csv.reader(stream)

    header, several = next(rows(next(iter(sources.values())))), len(sources) > 1
    answers = (
        row + [str(replica)] * several
        for replica, source in sorted(sources.items())
        for row in islice(rows(source), 1, None)
    )
    write_csv(path, header + ["replica"] * several, answers)
