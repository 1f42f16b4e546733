"""A study's summary: one row for each evaluated model, and the rows' means over replicas."""

import json
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any, Self

from wordwood.evaluation.metrics import size_behind, wilson
from wordwood.evaluation.table_columns import get_table, put_table
from wordwood.files import StrPath
from wordwood.names import short_hash
from wordwood.store import Format, get, put
from wordwood.targets import CLASSIFICATION, DEFECT_METRICS, REGRESSION

SUMMARY = Format("summary", 2)
SummaryRow = dict[str, Any]  # by the names of the columns

# The groups of the summary's columns, in their order. docs/outputs.md describes each column.
LEADING = ("dataset", "method", "trees", "depth", "norm")
REPLICA = ("replica", "split", "draw", "fold")
_CHOICES = ("selected", "exported")
SCORES = (*CLASSIFICATION.metrics, *DEFECT_METRICS, "peak_on_defect", *REGRESSION.metrics)
# A cell's score less that of its dataset's leader. All its replicas hold the same values.
DIFFERENCE = ("difference", "difference_low", "difference_high", "difference_p", "like_leader")
COSTS = (
    "total_train_seconds",
    "train_seconds",
    "test_seconds",
    "seconds_per_image",
    "file_to_label_seconds",
    "classifier_seconds",
    "operations_per_image",
    "total_bytes",
    "model_bytes",
    "tree_bytes",
    "train_memory",
    "test_memory",
)
_PATHS = ("model", "evaluation", "predictions", "split_table", "cell")
# Every summary has these columns, even if they are empty.
_ALWAYS = (
    *LEADING,
    "replica",
    "split",
    "draw",
    "top1",
    "top5",
    "balanced_accuracy",
    "map",
    "train_seconds",
    "model",
)

# How the file stores the attributes of a `Summary` other than its rows.
_PLAIN = ("study", "run", "created", "seed", "code_version", "libraries", "settings", "figures")
_JSON = ("config", "features", "selections", "detectors", "pooled")


@dataclass
class Summary:
    """The results of one run of a study. `Summary.load` reads them from a `summary.h5`.

    Attributes
    ----------
    study : str
        The name of the study.
    run : str
        A hash of the settings, data and code behind the rows.
    created : str
        When the summary was made.
    seed : int
        The config's `seed`.
    config : dict
        The config, with its defaults filled in.
    code_version : str
        The version of wordwood.
    libraries : dict
        The version of each numerical library.
    settings : list of str
        The columns that tell one cell from another.
    rows : list of dict
        One row for each evaluated model, with None where a column does not apply.
    selections : list of dict
        What was selected and exported for each dataset.
    detectors : list of dict
        The results of each detector.
    figures : list of str
        The paths of the figures files.
    features : dict
        The settings of each encoder, by dataset. Their defaults depend on the encoding, so
        `config` lacks them.
    pooled : dict
        The scores of pooled folds, which their rows alone don't give, by `pooling_key`.
    """

    study: str
    run: str
    created: str
    seed: int
    config: dict[str, Any]
    code_version: str
    libraries: dict[str, str]
    settings: list[str]
    rows: list[SummaryRow]
    selections: list[SummaryRow]
    detectors: list[SummaryRow]
    figures: list[str]
    features: dict[str, list[SummaryRow]] = field(default_factory=dict)
    pooled: dict[str, SummaryRow] = field(default_factory=dict)

    def header(self) -> list[str]:
        """List the columns: the settings first, then the measures, and the paths last."""
        present = dict.fromkeys([*_ALWAYS, *keys_of(self.rows)])
        measures = (*SCORES, *DIFFERENCE, *COSTS)
        first = dict.fromkeys([*LEADING, *self.settings, *REPLICA, *_CHOICES, *measures])
        others = [column for column in present if column not in first and column not in _PATHS]
        return [column for column in (*first, *others, *_PATHS) if column in present]

    def cells(self) -> list[list[SummaryRow]]:
        """Group the rows by cell, so that each list holds the replicas of one."""
        rows_by_settings = defaultdict(list)
        for row in self.rows:
            settings = json.dumps([row.get(column) for column in self.settings])
            rows_by_settings[settings].append(row)
        return list(rows_by_settings.values())

    def means(self) -> list[SummaryRow]:
        """Return one row for each cell, with the mean over its replicas."""
        return [self.mean(replicas) for replicas in self.cells()]

    def mean(self, replicas: Sequence[SummaryRow]) -> SummaryRow:
        """Return the mean of some rows. If they are folds, the scores are the pooled ones."""
        mean = mean_of(replicas, self.settings)
        if replicas[0].get("fold") is None:
            return mean
        return mean | (self.pooled.get(pooling_key(replicas)) or _fold_intervals(replicas, mean))

    def save(self, path: StrPath) -> None:
        """Write the summary, with its means, as an HDF5 file."""
        means = self.means()
        with SUMMARY.create(path) as file:
            put(file, {key: getattr(self, key) for key in _PLAIN})
            put(file, {key: json.dumps(getattr(self, key)) for key in _JSON})
            put_table(file, "table", self.header(), self.rows)
            put_table(file, "means", keys_of(means), means)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read a summary of any format version."""
        with SUMMARY.open(path) as file:
            state = get(file, without=("table", "means"))
            state.setdefault("pooled", "{}")  # Version 1 has no pooled scores.
            return cls(
                **{key: state[key] for key in _PLAIN},
                **{key: json.loads(state[key]) for key in _JSON},
                rows=get_table(file["table"]),
            )


def keys_of(records: Iterable[SummaryRow]) -> list[str]:
    """List the keys that any of the records has, in the order in which they first appear."""
    return list(dict.fromkeys(chain.from_iterable(records)))


def pooling_key(rows: Iterable[SummaryRow]) -> str:
    """Name a set of rows by their evaluations."""
    return short_hash(sorted(row.get("evaluation") or "" for row in rows))


def mean_by_key(records: Sequence[SummaryRow], keys: Iterable[str] | None = None) -> SummaryRow:
    """Return the mean of each of `keys`, or of all keys, over the records that have it."""
    if keys is None:
        keys = keys_of(records)
    means = {}
    for key in keys:
        values = _values_of(records, key)
        if values:
            means[key] = statistics.fmean(values)
    return means


def mean_of(replicas: Sequence[SummaryRow], settings: Sequence[str]) -> SummaryRow:
    """Return the mean of each measure over the replicas, with its standard deviation as `_sd`."""
    first = replicas[0]
    mean: SummaryRow = {key: first.get(key) for key in settings}
    mean["replicas"] = len(replicas)
    mean["selected"] = sum(bool(row["selected"]) for row in replicas)
    if first.get("exported") is not None:
        mean["exported"] = first["exported"]
    for name in (*SCORES, *COSTS):
        values = _values_of(replicas, name)
        if values:
            mean[name] = statistics.fmean(values)
            mean[f"{name}_sd"] = statistics.stdev(values) if len(values) > 1 else None
            mean |= mean_by_key(replicas, [f"{name}_low", f"{name}_high", f"{name}_chance"])
    mean |= {key: first[key] for key in DIFFERENCE if first.get(key) is not None}
    train_sizes = _values_of(replicas, "train_samples")
    if train_sizes:
        mean["train_samples"] = round(statistics.fmean(train_sizes))
    mean |= mean_by_key(replicas, ["inner_score", "inner_loss", "class_imbalance", "shrinkage"])
    mean |= mean_by_key(replicas, ["test_defects", "test_good_parts", "test_marked_defects"])
    if compositions := _values_of(replicas, "made_of"):  # each split fuses for itself
        mean["made_of"] = " or ".join(dict.fromkeys(compositions))
    caveat = joined_caveats(_values_of(replicas, "caveat"))
    if caveat:
        mean["caveat"] = caveat
    return mean


def _values_of(records: Sequence[SummaryRow], key: str) -> list[Any]:
    return [record[key] for record in records if record.get(key) is not None]


def _fold_intervals(rows: Sequence[SummaryRow], mean: SummaryRow) -> SummaryRow:
    """Estimate the intervals of pooled folds from their rows, which is all that version 1 has."""
    n_folds = len({row["fold"] for row in rows})
    ends = {}
    for name in SCORES:
        low, high = f"{name}_low", f"{name}_high"
        if low not in mean:
            continue
        if name in CLASSIFICATION.metrics:  # These are shares.
            size = statistics.fmean(size_behind(row[name], row[low], row[high]) for row in rows)
            ends[low], ends[high] = wilson(mean[name], n_folds * size)
        else:
            for end in (low, high):
                ends[end] = mean[name] + (mean[end] - mean[name]) / math.sqrt(n_folds)
    return ends


def joined_caveats(caveats: Iterable[str]) -> str:
    """Join the caveats of several splits, with each distinct sentence once."""
    sentences: list[str] = []
    for caveat in caveats:
        if not caveat:
            continue
        parts = re.split(r"(?<=\.) (?=[A-Z])", caveat)
        sentences += [sentence for sentence in parts if sentence not in sentences]
    return " ".join(sentences)
