"""How forests share their trees.

Trees are grown in blocks, down to a ceiling. Both depend only on the data and on the cell itself,
never on the rest of the grid, so a cell is the same whether or not others are planned.
"""

import math
from dataclasses import replace
from typing import Any

from wordwood.plan.artefact import Artefact, Needs
from wordwood.plan.cells import Cell, Training


def ceiling(depth: int) -> int:
    """10, 20, 40, …: the deepest levels cost little, as few rows reach them."""
    return 10 * 2 ** max(0, math.ceil(math.log2(depth / 10)))


def block_size(n_rows: int) -> int:
    """Enough trees to outweigh starting a job, and few enough to lose little when one is killed."""
    return 100 if n_rows <= 10_000 else 30 if n_rows <= 300_000 else 10


def blocks(
    training: Training,
    stage: str,
    section: str,
    n_trees: int,
    settings: dict[str, Any],
    inputs: dict[str, Any],
    *,
    tree_seconds: float,
    data_bytes: float,
    size: int | None = None,
) -> list[Artefact]:
    """The jobs that grow a cell's trees. Each gets `block` (first, end) and `seed`."""
    n_rows = len(training.samples)
    size = size or block_size(n_rows)
    threads = 5 if size * tree_seconds > 0.2 else 1  # 5 divides every block
    needs = Needs(threads, data_bytes + n_rows * (130 * threads + 60 * size), size * tree_seconds)
    shared = settings | {"seed": training.seed}
    depth = f"_D{settings['ceiling']}" if "ceiling" in settings else ""
    return [
        Artefact(
            stage,
            training.dataset,
            f"trees{first + 1}-{first + size}{depth}",
            "trees.h5",
            shared | {"block": [first, first + size]},
            inputs,
            section,
            needs,
        )
        for first in range(0, n_trees, size)
    ]


def cutting_needs(training: Training, n_trees: int) -> Needs:
    """Of reading a forest's blocks, one at a time."""
    n_rows = len(training.samples)
    return Needs(1, 70 * n_rows * block_size(n_rows), 3e-8 * n_rows * n_trees)


def forest_cell(
    training: Training,
    method: str,
    name: str,
    depth: int | None,
    grown: list[Artefact],
    columns: dict[str, Any],
) -> Cell:
    """The first `columns["trees"]` of these axis-aligned trees, cut at `depth`."""
    n_trees = columns["trees"]
    needs = cutting_needs(training, n_trees)
    return training.cell(
        method,
        "forest",
        name,
        {"trees": n_trees, "depth": depth, "class_weight": training.class_weight},
        {"blocks": grown},
        section=method,
        needs=needs,
        columns=columns,
        scoring=replace(needs, seconds=1.5e-7 * n_trees),
    )
