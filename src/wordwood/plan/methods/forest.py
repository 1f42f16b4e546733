"""The thesis's random forest: one cell for each (T, D)."""

from dataclasses import replace
from importlib import import_module
from typing import Any

from wordwood.plan.artefact import ALL_CORES, Needs
from wordwood.plan.blocks import blocks, ceiling, cutting_needs
from wordwood.plan.cells import Cell, Training, grid

TAKES = "features"
TASKS = {"classes", "number"}
_GROWTH = ("features_per_node", "thresholds", "min_gain", "bootstrap")


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    found = []
    for split in settings["split"]:
        chosen = settings | {"split": split}
        if split == "oblique":
            found += import_module("wordwood.plan.methods.oblique").cells(chosen, training)
        else:
            swept = {key: settings[key] for key in (*_GROWTH, "trees", "depth")}
            found += [_cell(point, training) for point in grid(swept)]
    return found


def _cell(point: dict[str, Any], training: Training) -> Cell:
    n_trees, depth = point["trees"], point["depth"]
    n_rows, values = len(training.samples), len(training.samples) * training.n_features
    coding = Needs(ALL_CORES if values > 1e7 else 1, 1e8 + 7e4 * training.n_features, 1e-8 * values)
    codes = training.artefact(
        "code_features", "codes", "codes.h5", {}, section="features", needs=coding
    )
    tests = point["features_per_node"] * point["thresholds"]
    grown = blocks(
        training,
        "grow_forest",
        "forest",
        n_trees,
        {key: point[key] for key in _GROWTH} | {"ceiling": ceiling(depth)},
        {"codes": codes},
        tree_seconds=3e-9 * tests * n_rows,
        data_bytes=values,
    )
    needs = cutting_needs(training, n_trees)
    return training.cell(
        "forest",
        "forest",
        f"T{n_trees}_D{depth}",
        {"trees": n_trees, "depth": depth, "class_weight": training.class_weight},
        {"blocks": grown},
        section="forest",
        needs=needs,
        columns={key: value for key, value in point.items() if key != "bootstrap"}
        | {"splitter": "axis"},
        scoring=replace(needs, seconds=1.5e-7 * n_trees),
    )
