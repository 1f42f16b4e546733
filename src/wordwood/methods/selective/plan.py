"""A selective forest, beside the whole forest that it was chosen from."""

from typing import Any

from wordwood.config import grid
from wordwood.jobs.artefact import ALL_CORES, Artefact, Needs
from wordwood.jobs.stage import settings_of
from wordwood.methods.forest.train import Growth
from wordwood.methods.selective.stages import GrowSelective
from wordwood.methods.training import Cell, Training


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    return [
        _cell(point, thinned, training) for point in grid(settings) for thinned in (True, False)
    ]


def _cell(point: dict[str, Any], thinned: bool, training: Training) -> Cell:
    method, n_rows = "selective" if thinned else "unselected", len(training.samples)
    rows, growth = training.cell_rows(method), settings_of(Growth, point)
    trees, depth, seed = point["trees"], point["depth"], training.seed
    stage = GrowSelective(
        rows=rows, growth=growth, trees=trees, depth=depth, thinned=thinned, seed=seed
    )
    memory = 8e8 + n_rows * (10 * training.n_features + 80 * trees)
    name, needs = f"{method}_T{trees}_D{depth}", Needs(ALL_CORES, memory, 1.5e-6 * n_rows * trees)
    model = Artefact(stage, training.dataset, name, section="selective", needs=needs)
    return Cell(method, point, model, Needs(1, 70 * n_rows * trees, 1.5e-7 * trees))
