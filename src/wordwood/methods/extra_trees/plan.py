"""Extra-Trees: one cell for each (T, K)."""

from typing import Any

from wordwood.jobs.artefact import Artefact, Needs
from wordwood.methods.extra_trees.stages import ChooseK, GrowExtraTrees
from wordwood.methods.extra_trees.train import tests_per_node
from wordwood.methods.forest.sharing import blocks, forest_cell
from wordwood.methods.training import Cell, Training


def cells(settings: dict[str, Any], training: Training) -> list[Cell]:
    default = "sqrt" if training.encoding == "pixels" else "auto"
    numeric = not training.samples.classes
    ks = (
        k
        if k == "cv"
        else tests_per_node(default if k == "auto" else k, training.n_features, numeric)
        for k in settings["k"]
    )
    return [_cell(n_trees, k, training) for k in dict.fromkeys(ks) for n_trees in settings["trees"]]


def _cell(n_trees: int, k: int | str, training: Training) -> Cell:
    n_rows, choice = len(training.samples), None
    seconds = 5e-8 * (5 + (20 if isinstance(k, str) else k)) * n_rows
    memory = 12 * n_rows * training.n_features
    if k == "cv":
        needs = Needs(5 if seconds > 1e-3 else 1, memory + 4000 * n_rows, 1000 * seconds)
        choosing = ChooseK(rows=training.rows, seed=training.seed)
        choice = Artefact(choosing, training.dataset, "K", section="extra_trees", needs=needs)
    grown = blocks(
        training,
        "extra_trees",
        n_trees,
        lambda block: GrowExtraTrees(rows=training.rows, k=k, choice=choice, block=block),
        tree_seconds=seconds,
        data_bytes=memory,
    )
    columns = {"trees": n_trees, "k": k}
    return forest_cell(training, "extra_trees", f"T{n_trees}_K{k}", grown, columns, subsets=True)
