"""The thesis's random forest: one cell for each (T, D)."""

from typing import Any

from wordwood.config import grid
from wordwood.jobs.artefact import ALL_CORES, Artefact, Needs
from wordwood.jobs.stage import settings_of
from wordwood.methods.forest.oblique.plan import oblique_cell
from wordwood.methods.forest.sharing import blocks, ceiling, forest_cell
from wordwood.methods.forest.stages import CodeFeatures, GrowForest
from wordwood.methods.forest.train import Growth
from wordwood.methods.training import Cell, Training


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    kinds = {
        "axis": (_cell, ("features_per_node", "thresholds")),
        "oblique": (oblique_cell, ("hyperplanes",)),
    }
    found = []
    for split in settings["split"]:
        cell, own = kinds[split]
        for point in grid(settings, (*own, "min_gain", "bootstrap", "trees", "depth")):
            columns = {key: value for key, value in point.items() if key != "bootstrap"}
            found.append(cell(point, columns | {"splitter": split}, training))
    return found


def _cell(point: dict[str, Any], columns: dict[str, Any], training: Training) -> Cell:
    n_trees, depth, growth = point["trees"], point["depth"], settings_of(Growth, point)
    n_rows, values = len(training.samples), len(training.samples) * training.n_features
    memory = 2e8 + 7e4 * training.n_features + values
    needs = Needs(ALL_CORES if values > 1e7 else 1, memory, 1e-8 * values)
    coding = CodeFeatures(rows=training.rows)
    codes = Artefact(coding, training.dataset, "codes", section="features", needs=needs)
    grown = blocks(
        training,
        "forest",
        n_trees,
        lambda block: GrowForest(codes=codes, growth=growth, ceiling=ceiling(depth), block=block),
        tree_seconds=3e-9 * growth.features_per_node * growth.thresholds * n_rows,
        data_bytes=2 * values,
        suffix=f"_D{ceiling(depth)}",
    )
    return forest_cell(training, "forest", f"T{n_trees}_D{depth}", grown, columns)
