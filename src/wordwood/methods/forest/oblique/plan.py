"""The cells of `forest.split: oblique`. They share one space, and blocks of trees."""

from typing import Any

from wordwood.errors import InputError
from wordwood.jobs.artefact import Artefact, Needs
from wordwood.jobs.stage import settings_of
from wordwood.methods.forest.oblique.ridge import MOST_SOLVED, block_rows
from wordwood.methods.forest.oblique.space import width_for
from wordwood.methods.forest.oblique.stages import CutOblique, GrowOblique, LearnSpace
from wordwood.methods.forest.oblique.train import ObliqueGrowth, least_split
from wordwood.methods.forest.sharing import block_size, blocks, ceiling
from wordwood.methods.training import Cell, Training


def oblique_cell(point: dict[str, Any], columns: dict[str, Any], training: Training) -> Cell:
    if not training.samples.classes:
        raise InputError(
            f"forest.split: oblique tells classes apart, but the target of {training.dataset} is a "
            "number; use `split: axis`"
        )
    n_trees, depth, length = point["trees"], point["depth"], training.n_features
    n_rows, n_classes = len(training.samples), len(training.samples.classes)
    width, growth = width_for(length, n_classes), settings_of(ObliqueGrowth, point)

    by_features = length <= min(n_rows, MOST_SOLVED)
    side = length if by_features else min(n_rows, block_rows(length))
    memory = 2e8 + 4 * side * length + 32 * side**2 + 7 * n_rows * width
    memory += 24 * length * (n_classes + width)
    needs = Needs(1, memory, n_rows * length * (1e-10 * (side + width) + 2e-8))
    learning = LearnSpace(rows=training.rows)
    space = Artefact(learning, training.dataset, "space", section="features", needs=needs)

    block_bytes = block_size(n_rows) * 2 * width * n_rows / least_split(n_rows, n_classes)
    grown = blocks(
        training,
        "forest",
        n_trees,
        lambda block: GrowOblique(space=space, growth=growth, ceiling=ceiling(depth), block=block),
        tree_seconds=1e-8 * n_rows * width * (1 + growth.hyperplanes),
        data_bytes=2 * n_rows * width + 3 * block_bytes,
        suffix=f"_D{ceiling(depth)}",
    )
    held = 3 * block_bytes + 70 * n_rows * block_size(n_rows) + length * width
    rows, needs = training.cell_rows("forest"), Needs(1, held, 3e-8 * n_rows * n_trees)
    stage = CutOblique(
        rows=rows, space=space, blocks=grown, trees=n_trees, depth=depth, n_features=length
    )
    model = Artefact(stage, training.dataset, f"T{n_trees}_D{depth}", section="forest", needs=needs)
    return Cell("forest", columns, model, Needs(1, held, 1e-10 * length * width + 5e-7 * n_trees))
