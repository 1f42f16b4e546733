"""AdaBoost: one cell for each number of rounds and depth of a member."""

from typing import Any

from wordwood.plan.artefact import Needs
from wordwood.plan.cells import Cell, Training, grid

TAKES = "features"
TASKS = {"classes"}


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    values = len(training.samples) * training.n_features
    scanned = 512 * len(training.samples.classes) * training.n_features
    return [
        training.cell(
            "adaboost",
            "adaboost",
            f"T{point['trees']}_D{point['depth']}",
            point | {"class_weight": training.class_weight, "seed": training.seed},
            section="adaboost",
            needs=Needs(
                1, 12 * values, 1e-9 * point["trees"] * point["depth"] * (values + scanned)
            ),
            columns=point,
            scoring=Needs(1, 1e8, 3e-8 * point["trees"]),
        )
        for point in grid(settings)
    ]
