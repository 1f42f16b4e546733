"""Extra-Trees: one cell for each (T, K)."""

from typing import Any

from wordwood.plan.artefact import Needs
from wordwood.plan.blocks import blocks, forest_cell
from wordwood.plan.cells import Cell, Training
from wordwood.trees.extra import tests_per_node

TAKES = "features"
TASKS = {"classes", "number"}


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    default = "sqrt" if training.features.get("encoding") == "pixels" else "auto"
    numeric = not training.samples.classes
    ks = (
        k
        if k == "cv"
        else tests_per_node(default if k == "auto" else k, training.n_features, numeric)
        for k in settings["k"]
    )
    return [_cell(n_trees, k, training) for k in dict.fromkeys(ks) for n_trees in settings["trees"]]


def _cell(n_trees: int, k: int | str, training: Training) -> Cell:
    n_rows = len(training.samples)
    seconds, memory = (
        5e-8 * (5 + (20 if isinstance(k, str) else k)) * n_rows,
        12 * n_rows * training.n_features,
    )
    choice = {}
    if k == "cv":
        needs = Needs(5 if seconds > 1e-3 else 1, memory + 4000 * n_rows, 1000 * seconds)
        tuning = {"seed": training.seed}
        choice["choice"] = training.artefact(
            "choose_k", "K", "choice.json", tuning, section="extra_trees", needs=needs
        )
    grown = blocks(
        training,
        "grow_extra_trees",
        "extra_trees",
        n_trees,
        {"k": k, "norm": training.norm},
        {"train": training.data, **choice},
        tree_seconds=seconds,
        data_bytes=memory,
    )
    columns = {"trees": n_trees, "k": k}
    return forest_cell(training, "extra_trees", f"T{n_trees}_K{k}", None, grown, columns)
