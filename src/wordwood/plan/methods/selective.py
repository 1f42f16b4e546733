"""A selective forest, beside the whole forest that it was chosen from."""

from typing import Any

from wordwood.plan.artefact import ALL_CORES, Needs
from wordwood.plan.cells import Cell, Training, grid

TAKES = "features"
TASKS = {"classes"}


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    n_rows = len(training.samples)
    return [
        training.cell(
            method,
            "selective",
            f"{method}_T{point['trees']}_D{point['depth']}",
            point | {"seed": training.seed, "class_weight": training.class_weight},
            section="selective",
            needs=Needs(
                ALL_CORES,
                8e8 + n_rows * (10 * training.n_features + 80 * point["trees"]),
                1.5e-6 * n_rows * point["trees"],
            ),
            columns=point,
            scoring=Needs(1, 70 * n_rows * point["trees"], 1.5e-7 * point["trees"]),
        )
        for point in grid(settings)
        for method in ("selective", "unselected")
    ]
