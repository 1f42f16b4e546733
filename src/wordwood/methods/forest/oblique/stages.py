"""The oblique forest's jobs: learn a space, grow blocks of trees in it, and cut out cells."""

import time
from collections.abc import Sequence

from wordwood.jobs.stage import Input, Job, Stage
from wordwood.machine import peak_memory
from wordwood.methods.cell import CellRows, Rows
from wordwood.methods.forest.oblique.model import ObliqueForest
from wordwood.methods.forest.oblique.space import SPACE, Space, learn_space
from wordwood.methods.forest.oblique.train import ObliqueGrowth, grow_oblique
from wordwood.store import Link, get, mapped
from wordwood.trees.blocks import Block, Blocks, write_block
from wordwood.trees.growing import Task


class LearnSpace(Stage, rule="oblique_space", output="space.h5"):
    rows: Rows

    def run(self, job: Job) -> None:
        matrix, labels, started = self.rows.matrix, self.rows.samples.targets, time.perf_counter()
        space, points = learn_space(matrix.read, labels, matrix.shape[1], job.threads)
        costs = {"seconds": time.perf_counter() - started, "memory": peak_memory()}
        SPACE.write(
            job.output, {"space": space.state(), "points": points, "targets": labels} | costs
        )


class GrowOblique(Stage, rule="grow_oblique", output="trees.h5"):
    space: Input
    growth: ObliqueGrowth
    ceiling: int
    block: Block

    def run(self, job: Job) -> None:
        with SPACE.open(self.space) as file:
            given = mapped(file["points"]), Task.of(file["targets"][()])
            space_seconds = file.attrs["seconds"]
        grown = grow_oblique(*given, self.growth, *self.block.draws, self.ceiling, job.threads)
        write_block(job.output, *grown, space_seconds)


class CutOblique(Stage, rule="oblique"):
    rows: CellRows
    space: Input
    blocks: Sequence[Input]
    trees: int
    depth: int

    def run(self, job: Job) -> None:
        with SPACE.open(self.space) as file:
            space, memory = Space.from_state(get(file["space"])), file.attrs["memory"]
        blocks = Blocks(self.blocks, self.trees, self.depth, len(space.axes), self.rows.n_classes)
        costs, diagnostics = blocks.measured()
        costs["train_memory"] = max(memory, costs["train_memory"])
        costs["model_bytes"] += space.nbytes
        forest = ObliqueForest(blocks, space, self.rows.n_classes, self.rows.weights)
        linked = {"blocks": blocks.state(), "space": Link(self.space.path)}
        self.rows.save(job, forest, costs, diagnostics, linked)
