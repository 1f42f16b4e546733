"""ECBND: an SB and an FBA cell for each tree count, all from the same blocks of trees."""

import math
from typing import Any

from wordwood.config import grid
from wordwood.jobs.artefact import Artefact, Needs
from wordwood.methods.ecbnd.stages import CutDichotomies, GrowDichotomies
from wordwood.methods.svm.plan import plan_kernel
from wordwood.methods.training import Cell, Training
from wordwood.trees.blocks import Block


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    return [
        _cell(point, variant, training) for point in grid(settings) for variant in ("sb", "fba")
    ]


def _cell(point: dict[str, Any], variant: str, training: Training) -> Cell:
    kernel, n_trees = plan_kernel("ecbnd", point["kernel"], training), point["trees"]
    n_rows, n_classes = len(training.samples), len(training.samples.classes)
    size = 10 if n_rows <= 5000 else 2 if kernel.gram else 1
    levels = math.log2(n_classes)
    tree_values = n_rows * levels if kernel.name == "chi2" else n_classes * training.n_features
    seconds = size * (5e-3 * n_classes + 2 * levels * kernel.pass_seconds)
    needs, blocks = Needs(1, kernel.bytes + 24 * size * tree_values, seconds), []
    for block in Block.covering(n_trees, size, training.seed):
        rows, weight = training.rows, training.class_weight
        growing = GrowDichotomies(
            rows=rows, gram=kernel.gram, c=point["c"], class_weight=weight, block=block
        )
        blocks.append(Artefact(growing, training.dataset, block.name, section="ecbnd", needs=needs))
    rows, memory = (
        training.cell_rows(f"ecbnd_{variant}"),
        kernel.scoring.bytes + 24 * n_trees * tree_values,
    )
    stage = CutDichotomies(
        rows=rows, gram=kernel.gram, blocks=blocks, trees=n_trees, variant=variant
    )
    needs = Needs(1, memory, 1e-8 * n_trees * tree_values)
    model = Artefact(stage, training.dataset, f"{variant}_T{n_trees}", section="ecbnd", needs=needs)
    scoring = Needs(1, memory, kernel.scoring.seconds + 3e-10 * n_trees * tree_values)
    return Cell(rows.method, point | {"kernel": kernel.name}, model, scoring)
