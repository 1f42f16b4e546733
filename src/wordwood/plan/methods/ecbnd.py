"""ECBND: an SB and an FBA cell for each tree count, all from the same blocks of trees."""

import math
from typing import Any

from wordwood.plan.artefact import Needs
from wordwood.plan.cells import Cell, Training, grid
from wordwood.plan.kernels import plan_kernel

TAKES = "features"
TASKS = {"classes"}


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    return [
        _cell(point, variant, training) for point in grid(settings) for variant in ("sb", "fba")
    ]


def _cell(point: dict[str, Any], variant: str, training: Training) -> Cell:
    kernel, n_trees = plan_kernel("ecbnd", point["kernel"], training), point["trees"]
    n_rows, n_classes = len(training.samples), len(training.samples.classes)
    size = 10 if n_rows <= 5000 else 2 if kernel.inputs else 1
    levels = math.log2(n_classes)
    tree_values = n_rows * levels if kernel.name == "chi2" else n_classes * training.n_features
    seconds = size * (5e-3 * n_classes + 2 * levels * kernel.pass_seconds)
    shared = {"c": point["c"], "seed": training.seed, "class_weight": training.class_weight}
    blocks = [
        training.artefact(
            "grow_dichotomies",
            f"trees{first + 1}-{first + size}",
            "dichotomies.h5",
            shared | {"block": [first, first + size]},
            kernel.inputs,
            section="ecbnd",
            needs=Needs(1, kernel.bytes + 24 * size * tree_values, seconds),
        )
        for first in range(0, n_trees, size)
    ]
    memory = kernel.scoring.bytes + 24 * n_trees * tree_values
    return training.cell(
        f"ecbnd_{variant}",
        "ecbnd",
        f"{variant}_T{n_trees}",
        {"trees": n_trees},
        {"blocks": blocks, **kernel.inputs},
        section="ecbnd",
        needs=Needs(1, memory, 1e-8 * n_trees * tree_values),
        columns=point | {"kernel": kernel.name},
        scoring=Needs(1, memory, kernel.scoring.seconds + 3e-10 * n_trees * tree_values),
    )
