"""How columns and their values are named and written for people."""

import math
import unicodedata
from collections.abc import Sequence
from typing import Any

from wordwood.evaluation.metrics import CLASS_SCORES
from wordwood.evaluation.summary import Row

TITLES = {
    "top1": "Accuracy@1",
    "top2": "Accuracy@2",
    "top3": "Accuracy@3",
    "top4": "Accuracy@4",
    "top5": "Accuracy@5",
    "balanced_accuracy": "Balanced accuracy",
    "map": "MAP",
    "ap": "AP",
    "ap50": "AP at IoU 0.5",
    "single_ap": "AP at IoU 0.3, no cascade",
    "ms_per_megapixel": "ms per megapixel",
    "single_ms_per_megapixel": "ms per megapixel, no cascade",
    "mse": "MSE",
    "r2": "R²",
    "train_seconds": "Training time",
    "test_seconds": "Test time",
    "seconds_per_image": "Test time per image",
    "file_to_label_seconds": "Time per image",
    "classifier_seconds": "Classifier's part",
    "train_size": "Training size N",
    "train_samples": "Training samples",
    "found": "Found at any score",
    "false_alarms": "False alarms at any score",
    "threshold": "Least score",
    "found_at_threshold": "Found",
    "false_alarms_at_threshold": "False alarms",
    "operations_per_image": "Operations per image",
    "model_bytes": "Model size",
    "tree_bytes": "Size per tree",
    "train_memory": "Peak memory, training",
    "test_memory": "Peak memory, test",
    "norm": "Normalisation",
    "k": "K",
    "trees": "Trees T",
    "depth": "Depth D",
    "c": "C",
}
SHARES = {*CLASS_SCORES, "ap", "ap50", "single_ap", "accuracy", "error", "share"}
SYMBOLS = {"trees": "T", "depth": "D", "k": "K", "train_size": "N"}
TIMES = ("file_to_label_seconds", "classifier_seconds")  # the whole, and a part of it


def title(column: str) -> str:
    return TITLES.get(column, column.replace("_", " ").capitalize())


def detector_title(column: str) -> str:
    return "AP at IoU 0.3" if column == "ap" else title(column)


def written(column: str, value: Any) -> str:
    """A value with its unit."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "–"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, int | float):
        return str(value)
    if column in SHARES:
        return f"{100 * value:.1f}%"
    if column.endswith(("_bytes", "_memory")):
        return _scaled(value, ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1, "B")))
    if "seconds" in column:
        return _scaled(value, ((3600, "h"), (60, "min"), (1, "s"), (1e-3, "ms"), (1e-6, "µs")))
    return f"{value:,.0f}" if isinstance(value, int) or abs(value) >= 1000 else f"{value:.4g}"


def _scaled(value: float, units: Sequence[tuple[float, str]]) -> str:
    size, unit = next((pair for pair in units if value >= 0.9995 * pair[0]), units[-1])
    return f"{value / size:.3g} {unit}"


def with_spread(mean: Row, column: str) -> str:
    """Mean ± sd where there are replicas."""
    text, sd = written(column, mean.get(column)), mean.get(f"{column}_sd")
    return text if sd is None else f"{text} ± {written(column, sd).rstrip('%')}"


def interval(row: Row, column: str) -> str:
    low, high = (written(column, row.get(f"{column}_{end}")) for end in ("low", "high"))
    return f"{low.rstrip('%')} to {high}"


def signed(column: str, difference: float) -> str:
    """Of two values of `column`. That of shares is in points."""
    size = written(column, abs(difference)).rstrip("%")
    return ("−" if difference < 0 else "+" if difference else "") + size


def setting(column: str, value: Any) -> str:
    return f"{SYMBOLS.get(column, column)}={written('', value)}"


def printable(text: str) -> str:
    """Control characters, and bytes of a name that are not UTF-8, as escapes."""
    if text.isprintable():
        return text
    unfit = ("Cc", "Cs")
    return "".join(ascii(c)[1:-1] if unicodedata.category(c) in unfit else c for c in text)
