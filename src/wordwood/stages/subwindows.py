"""Make one subwindows cell out of its blocks of trees."""

from wordwood.datasets.samples import Samples
from wordwood.datasets.weights import class_weights
from wordwood.models.forest import Forest
from wordwood.models.subwindows import Subwindows
from wordwood.stages.job import Job
from wordwood.stages.training import save_cell
from wordwood.stages.tuning import choice, setting
from wordwood.trees.blocks import Blocks


def run(job: Job) -> None:
    settings, samples, size = job.settings, Samples.load(job.inputs["train"]), setting(job, "size")
    shape = size * size * (3 if settings["colour"] else 1), len(samples.classes)
    blocks = Blocks(job.inputs["blocks"], settings["trees"], None, *shape)
    forest = Forest(blocks, *shape, class_weights=class_weights(samples, settings["class_weight"]))
    model = Subwindows(forest, size, settings["stride"], settings["colour"], settings["max_side"])
    costs, levels = blocks.growth()
    costs["train_seconds"] += choice(job).get("seconds", 0)
    nbytes = sum(trees.compact().nbytes for trees in blocks)
    costs |= {"model_bytes": nbytes, "tree_bytes": nbytes / blocks.n_trees}
    save_cell(
        job,
        model,
        samples,
        costs,
        {"levels": levels, "size": size},
        model.state() | {"blocks": blocks.state()},
    )
