"""Plans the blocks of trees that forests share, and the cells that are cut from those blocks.

One job grows one block of trees, down to a depth ceiling. The block's size and the ceiling depend
only on the data and on the cell itself, and never on the rest of the grid. A cell is therefore the
same whether or not other cells are planned.

The bytes and seconds in each `Needs` are rough estimates. They serve to schedule jobs, and to
compare the speed of cells without timing them.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from wordwood.jobs.artefact import Artefact, Needs
from wordwood.jobs.stage import Stage
from wordwood.methods.cell import Cell
from wordwood.methods.forest.cut_stage import CutForest
from wordwood.methods.training_set import TrainingSet
from wordwood.trees.blocks import CUTTING_THREADS, Block

_LOWEST_CEILING = 10
_BLOCK_THREADS = 5  # this divides every block size, so the threads get equally many trees
_MIN_THREADED_SECONDS = 0.2  # a block that takes less time is grown on one thread
_MIN_THREADED_CUT_SECONDS = 2
_DISK_BYTES = 1  # of a stored tree for each training row; deep trees take several times as much


def depth_ceiling(depth: int) -> int:
    """Return the first of 10, 20, 40, … that is at least `depth`.

    Growing trees deeper than a cell needs costs little, because few rows reach the deepest levels.
    """
    doublings = max(0, math.ceil(math.log2(depth / _LOWEST_CEILING)))
    return _LOWEST_CEILING * 2**doublings


def block_size(n_rows: int) -> int:
    """Return the number of trees in a block, for a training set of this size.

    A block has enough trees to be worth starting a job for, and few enough that little work is lost
    if the job is killed.
    """
    if n_rows <= 10_000:
        return 100
    if n_rows <= 300_000:
        return 30
    return 10


def bytes_to_read_block(n_rows: int) -> int:
    """Estimate the memory that reading and cutting one block of axis-aligned trees takes."""
    return 70 * n_rows * block_size(n_rows)


def seconds_to_cut(n_rows: int, n_trees: int) -> float:
    """Estimate the time that making a cell from its blocks takes."""
    return 3e-8 * n_rows * n_trees


def plan_blocks(
    training: TrainingSet,
    section: str,
    n_trees: int,
    make_stage: Callable[[Block], Stage],
    *,
    tree_seconds: float,
    data_bytes: float,
    trees_per_block: int | None = None,
    name_suffix: str = "",
    maps_data: bool = False,
) -> list[Artefact]:
    """Return the jobs that grow the first `n_trees` trees, with one job for each block.

    `section` is the method's section of the config, and `make_stage` returns the stage that grows
    a given block. `tree_seconds` estimates the time for one tree, and `data_bytes` the memory for
    the training data. `maps_data` says that this is a mapped file. `trees_per_block` overrides
    `block_size`.
    """
    n_rows = len(training.samples)
    size = trees_per_block or block_size(n_rows)
    seconds = size * tree_seconds
    threads = _BLOCK_THREADS if seconds > _MIN_THREADED_SECONDS else 1
    bytes_per_row = 130 * threads + 60 * size  # each thread's workspace, and the finished trees
    margin = n_rows * bytes_per_row / 2  # Most trees are far smaller than they could be.
    needs = Needs(
        threads,
        data_bytes + n_rows * bytes_per_row,
        seconds,
        margin,
        disk=_DISK_BYTES * n_rows * size,
        shared=data_bytes if maps_data else 0,
    )
    jobs = []
    for block in Block.covering(n_trees, size, training.seed):
        stage = make_stage(block)
        name = block.name + name_suffix
        jobs.append(Artefact(stage, training.dataset, name, section=section, needs=needs))
    return jobs


def plan_forest_cell(
    training: TrainingSet,
    method: str,
    name: str,
    blocks: list[Artefact],
    columns: dict[str, Any],
    subsets: bool = False,
) -> Cell:
    """Return the cell of a forest of axis-aligned trees, which is cut from these `blocks`.

    `columns` are the cell's settings in the summary. The forest has the first `columns["trees"]`
    trees, cut at `columns["depth"]` if there is one. `subsets` is true if the trees test
    categorical features by subsets of their values.
    """
    n_rows = len(training.samples)
    n_trees = columns["trees"]
    stage = CutForest(
        rows=training.cell_rows(method),
        blocks=blocks,
        trees=n_trees,
        depth=columns.get("depth"),
        n_features=training.n_features,
        subsets=subsets,
    )
    seconds = seconds_to_cut(n_rows, n_trees)
    threads = CUTTING_THREADS if seconds > _MIN_THREADED_CUT_SECONDS else 1
    block_bytes = bytes_to_read_block(n_rows)
    memory = block_bytes * min(2, len(blocks))  # Threads hold a few, which are seldom that large.
    needs = Needs(threads, memory, seconds, margin=memory - block_bytes / 2)
    model = Artefact(stage, training.dataset, name, section=method, needs=needs)
    return Cell(method, columns, model, scoring=replace(needs, seconds=1.5e-7 * n_trees))
