"""Random subwindows: one cell for each window size, tree count and stride."""

from typing import Any

from wordwood.config import grid
from wordwood.jobs.artefact import Artefact, Needs
from wordwood.jobs.stage import settings_of
from wordwood.methods.forest.sharing import blocks
from wordwood.methods.subwindows.stages import ChooseWindow, CutSubwindows, GrowSubwindows
from wordwood.methods.subwindows.train import Sampling
from wordwood.methods.training import Cell, Training


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    return [_cell(point, training) for point in grid(settings)]


def _cell(point: dict[str, Any], training: Training) -> Cell:
    n_trees, size, sampling = point["trees"], point["size"], settings_of(Sampling, point)
    train, dataset, n_windows = training.listing, training.dataset, sampling.windows
    pixels = sampling.max_side**2 * (3 if sampling.colour else 1)
    # IDX files hold small images.
    images = 2 * len(train.samples) * (pixels if train.samples.row[0] < 0 else min(pixels, 4096))
    seconds, choice = 3e-6 * n_windows, None
    if size == "cv":
        choosing = ChooseWindow(train=train, sampling=sampling, seed=training.seed)
        needs = Needs(5, images + 1500 * n_windows, 150 * seconds)
        choice = Artefact(choosing, dataset, "size", section="subwindows", needs=needs)
    grown = blocks(
        training,
        "subwindows",
        n_trees,
        lambda b: GrowSubwindows(train=train, sampling=sampling, size=size, choice=choice, block=b),
        tree_seconds=seconds,
        data_bytes=images + 900 * n_windows,
        size=10,
    )
    own = {key: point[key] for key in ("trees", "size", "stride", "colour", "max_side")}
    stage = CutSubwindows(rows=training.cell_rows("subwindows"), blocks=grown, choice=choice, **own)
    needs = Needs(1, 80 * n_windows * n_trees, 3e-8 * n_windows * n_trees)
    model = Artefact(stage, dataset, f"T{n_trees}_w{size}", section="subwindows", needs=needs)
    columns = {key: point[key] for key in ("trees", "size", "windows", "stride", "k", "colour")}
    scoring = Needs(1, needs.bytes, 2e-8 * n_trees * pixels / point["stride"] ** 2)
    return Cell("subwindows", columns, model, scoring)
