"""The thesis's random forest: one cell for each (T, D)."""

from typing import Any

from wordwood.plan.artefact import ALL_CORES, Needs
from wordwood.plan.blocks import blocks, ceiling, forest_cell
from wordwood.plan.cells import Cell, Training, grid
from wordwood.plan.methods import oblique

TAKES = "features"
TASKS = {"classes", "number"}
_GROWTH = ("features_per_node", "thresholds", "min_gain", "bootstrap")


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    found = []
    for split in settings["split"]:
        if split == "oblique":
            found += oblique.cells(settings, training)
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
    columns = {key: value for key, value in point.items() if key != "bootstrap"}
    columns["splitter"] = "axis"
    return forest_cell(training, "forest", f"T{n_trees}_D{depth}", depth, grown, columns)
