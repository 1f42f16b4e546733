"""The cells of `forest.split: oblique`. They share one space, and blocks of trees."""

from typing import Any

from wordwood.errors import InputError
from wordwood.plan.artefact import Needs
from wordwood.plan.blocks import block_size, blocks, ceiling
from wordwood.plan.cells import Cell, Training, grid
from wordwood.trees.oblique import least_split
from wordwood.trees.oblique_ridge import MOST_SOLVED, block_rows
from wordwood.trees.oblique_space import width_for

_GROWTH = ("hyperplanes", "min_gain", "bootstrap")


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    if not training.samples.classes:
        raise InputError(
            f"forest.split: oblique tells classes apart, but the target of {training.dataset} is a "
            "number; use `split: axis`"
        )
    swept = {key: settings[key] for key in (*_GROWTH, "trees", "depth")}
    return [_cell(point, training) for point in grid(swept)]


def _cell(point: dict[str, Any], training: Training) -> Cell:
    n_trees, depth, length = point["trees"], point["depth"], training.n_features
    n_rows, n_classes = len(training.samples), len(training.samples.classes)
    width = width_for(length, n_classes)

    by_features = length <= min(n_rows, MOST_SOLVED)
    side = length if by_features else min(n_rows, block_rows(length))
    memory = 2e8 + 4 * side * length + 32 * side**2 + 7 * n_rows * width
    memory += 24 * length * (n_classes + width)
    solving = Needs(1, memory, n_rows * length * (1e-10 * (side + width) + 2e-8))
    space = training.artefact(
        "oblique_space", "space", "space.h5", {}, section="features", needs=solving
    )

    block_bytes = block_size(n_rows) * 2 * width * n_rows / least_split(n_rows, n_classes)
    grown = blocks(
        training,
        "grow_oblique",
        "forest",
        n_trees,
        {key: point[key] for key in _GROWTH} | {"ceiling": ceiling(depth)},
        {"space": space},
        tree_seconds=1e-8 * n_rows * width * (1 + point["hyperplanes"]),
        data_bytes=2 * n_rows * width + 3 * block_bytes,
    )
    held = 3 * block_bytes + 70 * n_rows * block_size(n_rows) + length * width
    return training.cell(
        "forest",
        "oblique",
        f"T{n_trees}_D{depth}",
        {"trees": n_trees, "depth": depth, "class_weight": training.class_weight},
        {"space": space, "blocks": grown},
        section="forest",
        needs=Needs(1, held, 3e-8 * n_rows * n_trees),
        columns={key: value for key, value in point.items() if key != "bootstrap"}
        | {"splitter": "oblique"},
        scoring=Needs(1, held, 1e-10 * length * width + 5e-7 * n_trees),
    )
