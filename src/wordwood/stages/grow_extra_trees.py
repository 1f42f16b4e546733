"""Grow one block of Extra-Trees."""

from wordwood.encoding.matrix import Matrix
from wordwood.seeds import derive
from wordwood.stages.job import Job
from wordwood.stages.tuning import choice, setting
from wordwood.trees.blocks import write_block
from wordwood.trees.extra import grow_extra_trees
from wordwood.trees.growing import Task


def run(job: Job) -> None:
    settings = job.settings
    matrix = Matrix(job.inputs["train"], settings["norm"])
    rows = matrix.raw() if matrix.norm == "none" else matrix.read()
    targets = matrix.samples.targets
    trees, record = grow_extra_trees(
        rows,
        Task.of(targets),
        setting(job, "k"),
        derive(settings["seed"], "trees"),
        range(*settings["block"]),
        matrix.samples.layout.get("categorical", []),
        threads=job.threads,
    )
    write_block(job.output, trees, record, choice(job).get("seconds", 0))
