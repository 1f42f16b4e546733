"""The methods that the papers compare with: a cell for each, and for each tree count and depth."""

from typing import Any

from wordwood.config import grid
from wordwood.jobs.artefact import Artefact, Needs
from wordwood.methods.baselines.stages import FitBaseline
from wordwood.methods.training import Cell, Training

_KEYS = {"knn": (), "single_tree": ("depth",), "three_classifiers": ("depth",)}


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    return [
        _cell(method, point, training)
        for method in settings["methods"]
        if method != "three_classifiers" or training.samples.classes
        for point in grid(settings, _KEYS.get(method, ("trees", "depth")))
    ]


def _cell(method: str, point: dict[str, Any], training: Training) -> Cell:
    n_rows, values = len(training.samples), len(training.samples) * training.n_features
    work = point.get("trees", 30)  # about what cross-validating a single tree costs
    memory = 24 * values + 16 * work * n_rows * (8 + len(training.samples.classes))
    rows, trees, depth = training.cell_rows(method), point.get("trees", 1), point.get("depth")
    stage = FitBaseline(rows=rows, trees=trees, depth=depth, seed=training.seed)
    name = "_".join([method, *(f"{key[0].upper()}{value}" for key, value in point.items())])
    needs = Needs(1, memory, 5e-7 * values * work)
    model = Artefact(stage, training.dataset, name, section="baselines", needs=needs)
    return Cell(
        method, point, model, Needs(1, memory, 1e-10 * values if method == "knn" else 1.5e-7 * work)
    )
