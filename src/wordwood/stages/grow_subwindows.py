"""Grow one block of Extra-Trees on random windows of the training images."""

import time

from wordwood.datasets.images import Images
from wordwood.datasets.samples import Samples
from wordwood.models.subwindows import grow_on_windows
from wordwood.seeds import derive
from wordwood.stages.job import Job
from wordwood.stages.tuning import setting
from wordwood.trees.blocks import write_block
from wordwood.trees.windows import Windows, prepared


def run(job: Job) -> None:
    settings, size = job.settings, setting(job, "size")
    samples, max_side, started = (
        Samples.load(job.inputs["train"]),
        settings["max_side"],
        time.process_time(),
    )
    images = [
        prepared(image, size, max_side) for image in Images(samples, settings["colour"], max_side)
    ]
    seed = derive(settings["seed"], "trees")
    windows = Windows.random(images, samples.names(), size, settings["windows"], seed)
    seconds = time.process_time() - started
    numbers = range(*settings["block"])
    write_block(
        job.output,
        *grow_on_windows(windows, samples.targets, settings["k"], seed, numbers, job.threads),
        seconds,
    )
