"""The files of one model's answers on one test set. docs/outputs.md describes their layout."""

import csv
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path

import numpy as np

from wordwood.datasets.samples import Samples
from wordwood.files import StrPath
from wordwood.spreadsheet import csv_fields, write_columns, write_csv
from wordwood.store import Format, State, get
from wordwood.targets import target_kind, target_kind_of_results

EVALUATION = Format("evaluation")
PREDICTIONS = "predictions.csv"  # the name of the table beside an evaluation file


def read_metrics(path: StrPath) -> dict[str, float]:
    """Read an evaluation's metrics, with their intervals and chance levels, and its costs."""
    with EVALUATION.open(path) as file:
        return get(file["metrics"]) | get(file["costs"])


def read_outcomes(path: StrPath) -> np.ndarray:
    """Read each sample's outcome: 1 or 0 for a right or wrong class, or else the squared error."""
    with EVALUATION.open(path) as file:
        if target_kind_of_results(file["metrics"].attrs).has_classes:
            return (file["by_sample/rank"][()] == 1).astype(float)
        return np.square(file["scores"][:, 0].astype(float) - file["targets"][()])


def write_predictions(path: Path, samples: Samples, evaluation: State) -> None:
    """Write a table of each sample's answer beside its true label or value."""
    columns = {"image": _name_fields(samples)}
    if target_kind(samples.classes).has_classes:
        by_sample = evaluation["by_sample"]
        labels = csv_fields(samples.classes)
        columns["label"] = labels[by_sample["top_classes"][:, 0]]
        columns["score"] = by_sample["top_scores"][:, 0].astype(float).round(7)
        columns["true_label"] = labels[samples.targets]
        columns["true_rank"] = by_sample["rank"]
    else:
        columns["value"] = evaluation["scores"][:, 0]
        columns["true_value"] = samples.targets
    write_columns(path, columns)


@lru_cache(maxsize=1)  # A batch writes the predictions of many cells for the same samples.
def _name_fields(samples: Samples) -> np.ndarray:
    return csv_fields(samples.names())


def join_predictions(path: Path, sources: dict[int, Path]) -> None:
    """Join the predictions of some replicas. If there are several, a last column numbers them."""
    has_replicas = len(sources) > 1
    header = next(_read_rows(sources[min(sources)]))
    if has_replicas:
        header.append("replica")

    def joined_rows() -> Iterator[list[str]]:
        for replica, source in sorted(sources.items()):
            for row in islice(_read_rows(source), 1, None):
                yield [*row, str(replica)] if has_replicas else row

    write_csv(path, header, joined_rows())


def _read_rows(table: Path) -> Iterator[list[str]]:
    with table.open(encoding="utf-8", newline="") as stream:
        yield from csv.reader(stream)
