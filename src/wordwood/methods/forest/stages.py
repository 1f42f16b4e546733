"""The forest's jobs: code the features, grow blocks of trees, and cut cells out of those."""

import time
from collections.abc import Sequence

import numpy as np

from wordwood.jobs.stage import Input, Job, Stage
from wordwood.methods.cell import CellRows, Rows
from wordwood.methods.forest.model import Forest
from wordwood.methods.forest.train import Growth, grow_forest
from wordwood.progress import track
from wordwood.store import mapped, put
from wordwood.trees.blocks import Block, Blocks, write_block
from wordwood.trees.coding import CODES, apply_edges, find_edges
from wordwood.trees.growing import Task


class CodeFeatures(Stage, rule="code_features", output="codes.h5"):
    rows: Rows

    def run(self, job: Job) -> None:
        matrix, started = self.rows.matrix, time.process_time()
        chunks = map(matrix.read, track(matrix.slices(), "finding bins"))
        edges = find_edges(chunks, matrix.shape, job.threads)
        with CODES.create(job.output) as file:
            codes = file.create_dataset("codes", matrix.shape, np.uint8)
            for rows in track(matrix.slices(), "coding"):
                codes[rows] = apply_edges(matrix.read(rows), edges, job.threads)
            seconds = time.process_time() - started
            put(file, {"edges": edges, "targets": matrix.samples.targets, "seconds": seconds})


class GrowForest(Stage, rule="grow_forest", output="trees.h5"):
    codes: Input
    growth: Growth
    ceiling: int
    block: Block

    def run(self, job: Job) -> None:
        with CODES.open(self.codes) as file:
            given = mapped(file["codes"]), file["edges"][()], Task.of(file["targets"][()])
            coding_seconds = file.attrs["seconds"]
        grown = grow_forest(*given, self.growth, *self.block.draws, self.ceiling, job.threads)
        write_block(job.output, *grown, coding_seconds)


class CutForest(Stage, rule="forest"):
    rows: CellRows
    blocks: Sequence[Input]
    trees: int
    depth: int | None
    subsets: bool  # whether its tests on categorical columns are subsets

    def run(self, job: Job) -> None:
        shape = self.rows.matrix.shape[1], self.rows.n_classes
        blocks = Blocks(self.blocks, self.trees, self.depth, *shape)
        categorical = self.rows.samples.layout.get("categorical", []) if self.subsets else []
        forest = Forest(blocks, *shape, categorical, self.rows.weights)
        self.rows.save(job, forest, *blocks.measured(rated=True), {"blocks": blocks.state()})
