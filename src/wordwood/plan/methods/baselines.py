"""The methods that the papers compare with: a cell for each, and for each tree count and depth."""

from typing import Any

from wordwood.plan.artefact import Needs
from wordwood.plan.cells import Cell, Training, grid

TAKES = "features"
TASKS = {"classes", "number"}
_KEYS = {"knn": (), "single_tree": ("depth",), "three_classifiers": ("depth",)}


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    values, found = len(training.samples) * training.n_features, []
    for method in settings["methods"]:
        if method == "three_classifiers" and not training.samples.classes:
            continue
        keys = [key for key in _KEYS.get(method, ("trees", "depth")) if key in settings]
        for point in grid({key: settings[key] for key in keys}):
            n_trees = point.get("trees", 30)  # about what cross-validating a single one costs
            memory = 24 * values + 16 * n_trees * len(training.samples) * (
                8 + len(training.samples.classes)
            )
            found.append(
                training.cell(
                    method,
                    "baseline",
                    "_".join(
                        [method, *(f"{key[0].upper()}{value}" for key, value in point.items())]
                    ),
                    point | {"seed": training.seed, "class_weight": training.class_weight},
                    section="baselines",
                    needs=Needs(1, memory, 5e-7 * values * n_trees),
                    columns=point,
                    scoring=Needs(
                        1, memory, 1e-10 * values if method == "knn" else 1.5e-7 * n_trees
                    ),
                )
            )
    return found
