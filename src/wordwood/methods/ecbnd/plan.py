"""Plans ECBND: an SB and an FBA cell for each number of trees, all from the same blocks of trees.

The factors in the formulas for time and memory are rough. They size a job's request for
resources and rank the cells by cost.
"""

import math
from dataclasses import replace
from typing import Any

from wordwood.config import grid
from wordwood.jobs.artefact import Artefact, Needs
from wordwood.methods.cell import Cell
from wordwood.methods.ecbnd.model import VARIANTS
from wordwood.methods.ecbnd.stages import CutDichotomies, GrowDichotomies
from wordwood.methods.svm.plan import KernelPlan, plan_kernel
from wordwood.methods.training_set import TrainingSet
from wordwood.trees.blocks import Block


def cells(settings: dict[str, Any], training: TrainingSet) -> list[Cell]:
    """Plan the cells of the config's `ecbnd` section."""
    planned = []
    for point in grid(settings):
        planned += [_plan_cell(point, variant, training) for variant in VARIANTS]
    return planned


def _plan_cell(point: dict[str, Any], variant: str, training: TrainingSet) -> Cell:
    """Plan one variant's model for one combination of settings."""
    n_trees = point["trees"]
    kernel = plan_kernel("ecbnd", point["kernel"], training)
    rows = training.cell_rows(f"ecbnd_{variant}")
    blocks = _plan_blocks(n_trees, point["c"], kernel, training)
    stage = CutDichotomies(
        rows=rows, gram=kernel.gram, blocks=blocks, trees=n_trees, variant=variant
    )

    tree_weights = _weights_per_tree(kernel, training)
    memory = kernel.scoring.bytes + 24 * n_trees * tree_weights
    margin = kernel.scoring.margin + 12 * n_trees * tree_weights
    needs = Needs(1, memory, 1e-8 * n_trees * tree_weights, margin, disk=kernel.scoring.disk)
    scoring = Needs(1, memory, kernel.scoring.seconds + 3e-10 * n_trees * tree_weights, margin)
    model = Artefact(stage, training.dataset, f"{variant}_T{n_trees}", section="ecbnd", needs=needs)
    return Cell(rows.method, point | {"kernel": kernel.name}, model, scoring)


def _plan_blocks(
    n_trees: int, c: float, kernel: KernelPlan, training: TrainingSet
) -> list[Artefact]:
    """Plan the jobs that train at least the first `n_trees` trees."""
    n_classes = len(training.samples.classes)
    n_levels = math.log2(n_classes)
    block_size = _trees_per_block(len(training.samples))
    tree_seconds = 5e-3 * n_classes + 2 * n_levels * kernel.seconds_per_svm
    needs = replace(
        kernel.training,
        bytes=kernel.training.bytes + 24 * block_size * _weights_per_tree(kernel, training),
        seconds=block_size * tree_seconds,
    )
    jobs = []
    for block in Block.covering(n_trees, block_size, training.seed):
        stage = GrowDichotomies(
            rows=training.rows,
            gram=kernel.gram,
            c=c,
            class_weight=training.class_weight,
            block=block,
        )
        jobs.append(Artefact(stage, training.dataset, block.name, section="ecbnd", needs=needs))
    return jobs


def _trees_per_block(n_rows: int) -> int:
    """Return how many trees one job trains. The slower a tree is, the fewer share a job."""
    return 10 if n_rows <= 5000 else 1


def _weights_per_tree(kernel: KernelPlan, training: TrainingSet) -> float:
    """Estimate the number of weights in all the SVMs of one tree."""
    n_classes = len(training.samples.classes)
    if kernel.name == "chi2":
        # A row can be a support vector once on each level.
        return len(training.samples) * math.log2(n_classes)
    return n_classes * training.n_features
