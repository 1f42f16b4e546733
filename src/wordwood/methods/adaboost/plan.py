"""AdaBoost: one cell for each number of rounds and depth of a member."""

from typing import Any

from wordwood.config import grid
from wordwood.jobs.artefact import Artefact, Needs
from wordwood.methods.adaboost.stages import Boost
from wordwood.methods.training import Cell, Training


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    values, found = len(training.samples) * training.n_features, []
    scanned = 512 * len(training.samples.classes) * training.n_features
    for point in grid(settings):
        trees, depth, rows = point["trees"], point["depth"], training.cell_rows("adaboost")
        stage = Boost(rows=rows, trees=trees, depth=depth, seed=training.seed)
        needs = Needs(1, 12 * values, 1e-9 * trees * depth * (values + scanned))
        model = Artefact(
            stage, training.dataset, f"T{trees}_D{depth}", section="adaboost", needs=needs
        )
        found.append(Cell("adaboost", point, model, Needs(1, 1e8, 3e-8 * trees)))
    return found
