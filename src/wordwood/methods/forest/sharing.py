"""How forests share their trees.

Trees are grown in blocks, down to a ceiling. Both depend only on the data and on the cell itself,
never on the rest of the grid, so a cell is the same whether or not others are planned.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from wordwood.jobs.artefact import Artefact, Needs
from wordwood.jobs.stage import Stage
from wordwood.methods.forest.stages import CutForest
from wordwood.methods.training import Cell, Training
from wordwood.trees.blocks import Block


def ceiling(depth: int) -> int:
    """10, 20, 40, …: the deepest levels cost little, as few rows reach them."""
    return 10 * 2 ** max(0, math.ceil(math.log2(depth / 10)))


def block_size(n_rows: int) -> int:
    """Enough trees to outweigh starting a job, and few enough to lose little when one is killed."""
    return 100 if n_rows <= 10_000 else 30 if n_rows <= 300_000 else 10


def blocks(
    training: Training,
    section: str,
    n_trees: int,
    stage: Callable[[Block], Stage],
    *,
    tree_seconds: float,
    data_bytes: float,
    size: int | None = None,
    suffix: str = "",
) -> list[Artefact]:
    """The jobs that grow a cell's trees."""
    n_rows = len(training.samples)
    size = size or block_size(n_rows)
    threads = 5 if size * tree_seconds > 0.2 else 1  # 5 divides every block
    needs = Needs(threads, data_bytes + n_rows * (130 * threads + 60 * size), size * tree_seconds)
    return [
        Artefact(stage(block), training.dataset, block.name + suffix, section=section, needs=needs)
        for block in Block.covering(n_trees, size, training.seed)
    ]


def forest_cell(
    training: Training,
    method: str,
    name: str,
    grown: list[Artefact],
    columns: dict[str, Any],
    subsets: bool = False,
) -> Cell:
    """The first `columns["trees"]` of these axis-aligned trees, cut at any `columns["depth"]`."""
    n_rows, n_trees, rows = len(training.samples), columns["trees"], training.cell_rows(method)
    needs = Needs(1, 70 * n_rows * block_size(n_rows), 3e-8 * n_rows * n_trees)
    shape = {"trees": n_trees, "depth": columns.get("depth"), "n_features": training.n_features}
    stage = CutForest(rows=rows, blocks=grown, subsets=subsets, **shape)
    model = Artefact(stage, training.dataset, name, section=method, needs=needs)
    return Cell(method, columns, model, replace(needs, seconds=1.5e-7 * n_trees))
