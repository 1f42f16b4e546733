"""Random subwindows: one cell for each window size, tree count and stride."""

from typing import Any

from wordwood.plan.artefact import Needs
from wordwood.plan.blocks import blocks
from wordwood.plan.cells import Cell, Training, grid

TAKES = "images"
TASKS = {"classes"}


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    return [_cell(point, training) for point in grid(settings)]


def _cell(point: dict[str, Any], training: Training) -> Cell:
    n_trees, size, n_windows = point["trees"], point["size"], point["windows"]
    pixels = point["max_side"] ** 2 * (3 if point["colour"] else 1)
    # IDX files hold small images.
    images = (
        2 * len(training.samples) * (pixels if training.samples.row[0] < 0 else min(pixels, 4096))
    )
    seconds = 3e-6 * n_windows
    drawing = {key: point[key] for key in ("windows", "k", "colour", "max_side")}
    choice = {}
    if size == "cv":
        tuning = drawing | {"seed": training.seed}
        needs = Needs(5, images + 1500 * n_windows, 150 * seconds)
        choice["choice"] = training.artefact(
            "choose_window", "size", "choice.json", tuning, section="subwindows", needs=needs
        )
    grown = blocks(
        training,
        "grow_subwindows",
        "subwindows",
        n_trees,
        drawing | {"size": size},
        {"train": training.data, **choice},
        tree_seconds=seconds,
        data_bytes=images + 900 * n_windows,
        size=10,
    )
    scoring = {key: point[key] for key in ("trees", "size", "stride", "colour", "max_side")}
    memory = 80 * n_windows * n_trees
    return training.cell(
        "subwindows",
        "subwindows",
        f"T{n_trees}_w{size}",
        scoring | {"class_weight": training.class_weight},
        {"blocks": grown, **choice},
        section="subwindows",
        needs=Needs(1, memory, 3e-8 * n_windows * n_trees),
        columns={key: point[key] for key in ("trees", "size", "windows", "stride", "k", "colour")},
        scoring=Needs(1, memory, 2e-8 * n_trees * pixels / point["stride"] ** 2),
    )
