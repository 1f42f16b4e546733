"""A study's summary: one row per evaluated model, and their means over replicas."""

import json
import math
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import h5py
import numpy as np

from wordwood.evaluation.metrics import CLASS_SCORES, NUMBER_SCORES
from wordwood.store import Format, StrPath, get, put

SUMMARY = Format("summary")
Row = dict[str, Any]

LEADING = ("dataset", "method", "trees", "depth", "norm")
REPLICA = ("replica", "split", "draw", "fold")
SCORES = (*CLASS_SCORES, *NUMBER_SCORES)
# A cell's score less that of its dataset's leader. All its replicas hold the same values.
DIFFERENCE = ("difference", "difference_low", "difference_high", "like_leader")
COSTS = (
    "train_seconds",
    "test_seconds",
    "seconds_per_image",
    "file_to_label_seconds",
    "classifier_seconds",
    "operations_per_image",
    "model_bytes",
    "tree_bytes",
    "train_memory",
    "test_memory",
)
_ALWAYS = (
    *LEADING,
    *REPLICA[:3],
    "top1",
    "top5",
    "balanced_accuracy",
    "map",
    "train_seconds",
    "model",
)
_PATHS = ("model", "evaluation", "predictions", "split_table", "cell")


@dataclass
class Summary:
    study: str
    run: str  # a hash of the settings, data and code behind these rows
    created: str
    seed: int
    config: dict[str, Any]
    code_version: str
    libraries: dict[str, str]
    settings: list[str]  # the columns that tell one cell from another
    rows: list[Row]  # None where a column does not apply
    selections: list[Row]
    detectors: list[Row]
    figures: list[str]  # paths of figures files
    # By dataset, the settings of each encoder. Their defaults depend on the encoding, so the
    # resolved config lacks them.
    features: dict[str, list[Row]] = field(default_factory=dict)

    def header(self) -> list[str]:
        found = dict.fromkeys([*_ALWAYS, *(key for row in self.rows for key in row)])
        measures = *SCORES, *DIFFERENCE, *COSTS
        first = dict.fromkeys([*LEADING, *self.settings, *REPLICA, "selected", *measures])
        rest = [key for key in found if key not in first and key not in _PATHS]
        return [key for key in (*first, *rest, *_PATHS) if key in found]

    def cells(self) -> list[list[Row]]:
        """The rows, with the replicas of each cell together."""
        groups = defaultdict(list)
        for row in self.rows:
            groups[json.dumps([row.get(key) for key in self.settings])].append(row)
        return list(groups.values())

    def means(self) -> list[Row]:
        return [mean_of(replicas, self.settings) for replicas in self.cells()]

    def save(self, path: StrPath) -> None:
        means = self.means()
        with SUMMARY.create(path) as file:
            put(file, {key: getattr(self, key) for key in _PLAIN})
            put(file, {key: json.dumps(getattr(self, key)) for key in _JSON})
            _put_table(file, "table", self.header(), self.rows)
            _put_table(file, "means", keys_of(means), means)

    @classmethod
    def load(cls, path: StrPath) -> "Summary":
        with SUMMARY.open(path) as file:
            state = get(file)
            return cls(
                **{key: state[key] for key in _PLAIN},
                **{key: json.loads(state[key]) for key in _JSON},
                rows=_get_table(file["table"]),
            )


_PLAIN = ("study", "run", "created", "seed", "code_version", "libraries", "settings", "figures")
_JSON = ("config", "features", "selections", "detectors")


def keys_of(records: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(key for record in records for key in record))


def mean_of(replicas: Sequence[Row], settings: Sequence[str]) -> Row:
    """The mean of each measure over replicas, and its sample standard deviation as `_sd`."""
    mean: Row = {key: replicas[0].get(key) for key in settings}
    mean["replicas"] = len(replicas)
    mean["selected"] = sum(bool(row["selected"]) for row in replicas)
    folds = len({row.get("fold") for row in replicas})
    for name in (*SCORES, *COSTS):
        for key in (name, f"{name}_low", f"{name}_high", f"{name}_chance"):
            if values := [row[key] for row in replicas if row.get(key) is not None]:
                mean[key] = statistics.fmean(values)
                if key == name:
                    mean[f"{name}_sd"] = statistics.stdev(values) if values[1:] else None
        # Folds test different samples, so k of them narrow an interval by √k. Other replicas test
        # the same ones again, and narrow nothing.
        for end in (f"{name}_low", f"{name}_high"):
            if folds > 1 and end in mean:
                mean[end] = mean[name] + (mean[end] - mean[name]) / math.sqrt(folds)
    mean |= {key: replicas[0][key] for key in DIFFERENCE if replicas[0].get(key) is not None}
    if sizes := [row["train_samples"] for row in replicas if row.get("train_samples")]:
        mean["train_samples"] = round(statistics.fmean(sizes))
    if inner := [row["inner_score"] for row in replicas if row.get("inner_score") is not None]:
        mean["inner_score"] = statistics.fmean(inner)
    if caveats := [row["caveat"] for row in replicas if row.get("caveat")]:
        mean["caveat"] = caveats[0]
    return mean


def _put_table(file: h5py.File, name: str, header: list[str], rows: list[Row]) -> None:
    table = file.create_group(name, track_order=True)
    for key in header:
        values = [row.get(key) for row in rows]
        given = [value for value in values if value is not None]
        if all(isinstance(value, int | float) for value in given):
            numbers = [math.nan if value is None else value for value in values]
            table[key] = np.array(numbers, float)
            kinds = {type(value) for value in given}
            table[key].attrs["type"] = kinds.pop().__name__ if len(kinds) == 1 else "number"
        elif all(isinstance(value, str) for value in given):
            put(table, {key: [value or "" for value in values]})
        else:
            put(table, {key: [json.dumps(value) for value in values]})
            table[key].attrs["type"] = "json"


def _get_table(table: h5py.Group) -> list[Row]:
    columns = []
    for dataset in table.values():
        if dataset.attrs.get("type") == "json":
            columns.append([json.loads(text) for text in get(dataset)])
        elif "type" in dataset.attrs:
            convert = _TYPES[dataset.attrs["type"]]
            columns.append([None if math.isnan(v) else convert(v) for v in dataset[()].tolist()])
        else:
            columns.append([text or None for text in get(dataset)])
    return [dict(zip(table, values, strict=True)) for values in zip(*columns, strict=True)]


_TYPES: dict[str, Any] = {
    "bool": bool,
    "int": int,
    "float": float,
    "number": lambda value: int(value) if value.is_integer() else value,
}
