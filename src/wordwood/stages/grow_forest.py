"""Grow one block of the thesis's trees."""

from wordwood.seeds import derive
from wordwood.stages.job import Job
from wordwood.store import mapped
from wordwood.trees.blocks import write_block
from wordwood.trees.coding import CODES, with_real_thresholds
from wordwood.trees.growing import Task, grow, random_splitter
from wordwood.trees.source import Source


def run(job: Job) -> None:
    settings = job.settings
    with CODES.open(job.inputs["codes"]) as file:
        source, edges, targets = (
            Source.matrix(mapped(file["codes"])),
            file["edges"][()],
            file["targets"][()],
        )
        coding_seconds = file.attrs["seconds"]
    task = Task.of(targets)
    trees, record = grow(
        random_splitter(source, task, settings["features_per_node"], settings["thresholds"]),
        task,
        derive(settings["seed"], "trees"),
        range(*settings["block"]),
        settings["ceiling"],
        settings["min_gain"],
        settings["bootstrap"],
        job.threads,
    )
    write_block(job.output, with_real_thresholds(trees, edges), record, coding_seconds)
