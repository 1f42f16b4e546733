"""Plans the thesis's random forest, with one cell for each combination of its swept settings."""

from typing import Any

from wordwood.config import grid
from wordwood.errors import UnsuitedSetting
from wordwood.jobs.artefact import Artefact, Needs
from wordwood.jobs.stage import settings_of
from wordwood.methods.cell import Cell
from wordwood.methods.forest.block_plan import depth_ceiling, plan_blocks, plan_forest_cell
from wordwood.methods.forest.oblique.plan import plan_oblique_cell
from wordwood.methods.forest.stages import CodeFeatures, GrowForest
from wordwood.methods.forest.train import Growth
from wordwood.methods.training_set import TrainingSet
from wordwood.targets import target_kind

# The config's keys that apply to only one kind of split, and those that apply to both.
_KEYS_BY_SPLIT = {"axis": ("features_per_node", "thresholds"), "oblique": ("hyperplanes",)}
_COMMON_KEYS = ("min_gain", "bootstrap", "trees", "depth")

_CODING_THREADS = 8  # Half of that job is writing, so more would only keep other jobs waiting.


def cells(settings: dict[str, Any], training: TrainingSet) -> list[Cell]:
    """Return the cells that the config's `forest` section asks for."""
    planned = []
    if "oblique" in settings["split"] and not target_kind(training.samples.classes).has_classes:
        message = (
            f"forest.split: oblique tells classes apart, but the target of {training.dataset} is a "
            "number; use `split: axis`"
        )
        raise UnsuitedSetting(message, "split", "oblique")
    for split in settings["split"]:
        plan_cell = plan_oblique_cell if split == "oblique" else _plan_axis_aligned_cell
        for point in grid(settings, _KEYS_BY_SPLIT[split] + _COMMON_KEYS):
            columns = point | {"splitter": split}
            del columns["bootstrap"]  # it cannot be swept, so it tells no cells apart
            planned.append(plan_cell(point, columns, training))
    return planned


def _plan_axis_aligned_cell(
    point: dict[str, Any], columns: dict[str, Any], training: TrainingSet
) -> Cell:
    """Return the cell for one point of the grid, with the jobs that grow its trees."""
    n_trees = point["trees"]
    depth = point["depth"]
    ceiling = depth_ceiling(depth)
    growth = settings_of(Growth, point)
    n_rows = len(training.samples)
    codes = _plan_coding(training)
    blocks = plan_blocks(
        training,
        "forest",
        n_trees,
        lambda block: GrowForest(codes=codes, growth=growth, ceiling=ceiling, block=block),
        tree_seconds=3e-9 * growth.features_per_node * growth.thresholds * n_rows,
        data_bytes=2 * n_rows * training.n_features,  # the codes, by row and by column
        name_suffix=f"_D{ceiling}",
        maps_data=True,
    )
    return plan_forest_cell(training, "forest", f"T{n_trees}_D{depth}", blocks, columns)


def _plan_coding(training: TrainingSet) -> Artefact:
    """Return the job that codes the training features as bytes, which all blocks share."""
    n_values = len(training.samples) * training.n_features
    # Beyond a fixed allowance, each feature needs room to find its bins, and each value one byte.
    memory = 2e8 + 7e4 * training.n_features + n_values
    threads = _CODING_THREADS if n_values > 1e7 else 1
    needs = Needs(threads, memory, seconds=1e-8 * n_values, margin=2e8, disk=n_values)
    stage = CodeFeatures(rows=training.rows)
    return Artefact(stage, training.dataset, "codes", section="features", needs=needs)
