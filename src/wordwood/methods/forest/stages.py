"""The jobs that code the features and grow blocks of trees. `cut_stage` makes the cells."""

import time
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wordwood.jobs.stage import Input, Job, Stage
from wordwood.methods.forest.train import Growth, grow_forest
from wordwood.methods.training_rows import TrainingRows
from wordwood.progress import track
from wordwood.store import memory_map, put
from wordwood.threads import threaded_map
from wordwood.trees import columns
from wordwood.trees.blocks import Block, write_block
from wordwood.trees.coding import CODES, coded_in_parts
from wordwood.trees.growing import TreeTask
from wordwood.trees.source import Source
from wordwood.trees.trees import Trees

_SLAB_BYTES = 1 << 24
_SLAB_THREADS = 2  # enough to keep ahead of the one that writes


class CodeFeatures(Stage, rule="code_features", output="codes.h5"):
    """Codes the training features as bytes, once for all the blocks of trees."""

    ACTIVITY = "binning features for trees"
    IS_INTERMEDIATE = True
    rows: TrainingRows

    def run(self, job: Job) -> None:
        matrix = self.rows.matrix
        started = time.process_time()
        targets = matrix.samples.targets
        # Bytes that need no normalisation are read as they are stored, and not as floats.
        is_plain_bytes = matrix.norm == "none" and matrix.dtype == np.uint8
        read = matrix.raw if is_plain_bytes else matrix.read
        codes, edges = coded_in_parts(read, matrix.shape, job.threads, track)
        source = Source.matrix(codes)
        task = TreeTask.of(targets)
        with CODES.create(job.output) as file:
            # In the order of their classes, the rows of a node lie closer together in memory.
            put(file, {"edges": edges, "targets": targets[task.rows]})
            by_row = file.create_dataset("codes", codes.shape, np.uint8)
            for positions, slab in _rows_in_slabs(codes, task.rows, job.threads):
                by_row[positions] = slab
            # A column-major copy is stored too, so that not every block's job has to make one.
            if task.labels is not None and columns.is_worthwhile(source):
                shape = (source.n_features, columns.length(source.n_rows))
                by_column = file.create_dataset("columns", shape, np.uint8)
                for positions, slab in columns.in_slabs(source, task.rows, job.threads):
                    by_column[:, positions] = slab
            put(file, {"seconds": time.process_time() - started})


def _rows_in_slabs(
    codes: np.ndarray, order: np.ndarray, threads: int
) -> Iterator[tuple[slice, np.ndarray]]:
    """Yield `codes[order]` in parts, each after its slice of `order`."""
    rows_per_slab = max(1, _SLAB_BYTES // codes.shape[1])

    def slab_from(start: int) -> tuple[slice, np.ndarray]:
        positions = slice(start, start + rows_per_slab)
        return positions, codes.take(order[positions], axis=0)

    starts = range(0, len(order), rows_per_slab)
    return threaded_map(slab_from, starts, min(threads, _SLAB_THREADS), pending_per_thread=1)


class GrownBlock(NamedTuple):
    """The contents of a block's file, in the order in which `write_block` takes them."""

    trees: Trees
    record: np.ndarray  # by tree and level; see `trees.levels`
    setup_seconds: float  # the time that preparing the training data took


class GrowForest(Stage, rule="grow_forest", output="trees.h5"):
    """Grows one block of axis-aligned trees, down to the depth `ceiling`."""

    ACTIVITY = "growing trees"

    codes: Input
    growth: Growth
    ceiling: int
    block: Block

    def run(self, job: Job) -> None:
        write_block(job.output, *self.grow_block(job.threads))

    def grow_block(self, threads: int) -> GrownBlock:
        """Grow the trees without writing them. The batch `GrowOnce` calls this too."""
        with CODES.open(self.codes) as file:
            codes = memory_map(file["codes"])
            edges = file["edges"][()]
            task = TreeTask.of(file["targets"][()])
            by_column = memory_map(file["columns"]) if "columns" in file else None
            coding_seconds = file.attrs["seconds"]
        seed, numbers = self.block.draws
        trees, record = grow_forest(
            codes, edges, task, self.growth, seed, numbers, self.ceiling, threads, by_column
        )
        return GrownBlock(trees, record, coding_seconds)
