"""Grow one block of oblique trees."""

from wordwood.seeds import derive
from wordwood.stages.job import Job
from wordwood.store import mapped
from wordwood.trees.blocks import write_block
from wordwood.trees.growing import Task, grow
from wordwood.trees.oblique import oblique_splitter
from wordwood.trees.oblique_space import SPACE


def run(job: Job) -> None:
    settings = job.settings
    with SPACE.open(job.inputs["space"]) as file:
        points, task = mapped(file["points"]), Task.of(file["targets"][()])
        space_seconds = file.attrs["seconds"]
    trees, record = grow(
        oblique_splitter(points, task, settings["hyperplanes"]),
        task,
        derive(settings["seed"], "trees"),
        range(*settings["block"]),
        settings["ceiling"],
        settings["min_gain"],
        settings["bootstrap"],
        job.threads,
    )
    write_block(job.output, trees, record, space_seconds)
