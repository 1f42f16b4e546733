"""The evaluation file: one model's answers on one test set. docs/outputs.md has its layout."""

import csv
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.spreadsheet import fields, write_columns, write_csv
from wordwood.store import Format, State, StrPath, get

EVALUATION = Format("evaluation")
PREDICTIONS = "predictions.csv"  # beside the evaluation file


def read_metrics(path: StrPath) -> dict[str, float]:
    """The scores with their intervals and chance levels, and the costs."""
    with EVALUATION.open(path) as file:
        return get(file["metrics"]) | get(file["costs"])


def read_outcomes(path: StrPath) -> np.ndarray:
    """Whether each answer is right, or its squared error."""
    with EVALUATION.open(path) as file:
        if "by_sample" in file:
            return (file["by_sample/rank"][()] == 1).astype(float)
        return np.square(file["scores"][:, 0].astype(float) - file["targets"][()])


def write_predictions(path: Path, samples: Samples, evaluation: State) -> None:
    columns = {"image": _names(samples)}
    if samples.classes:
        found, labels = evaluation["by_sample"], fields(samples.classes)
        columns["label"] = labels[found["top_classes"][:, 0]]
        columns["score"] = found["top_scores"][:, 0].astype(float).round(7)
        columns |= {"true_label": labels[samples.targets], "true_rank": found["rank"]}
    else:
        columns |= {"value": evaluation["scores"][:, 0], "true_value": samples.targets}
    write_columns(path, columns)


@lru_cache(maxsize=1)  # for the cells of a sweep
def _names(samples: Samples) -> np.ndarray:
    return fields(samples.names())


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
