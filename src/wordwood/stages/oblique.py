"""Make one (T, D) cell out of its space and its blocks of oblique trees."""

from wordwood.datasets.weights import class_weights
from wordwood.encoding.matrix import Matrix
from wordwood.models.oblique import ObliqueForest
from wordwood.stages.job import Job
from wordwood.stages.training import save_cell
from wordwood.store import Link, get
from wordwood.trees.blocks import Blocks
from wordwood.trees.oblique_space import SPACE, Space


def run(job: Job) -> None:
    settings, samples = job.settings, Matrix(job.inputs["train"]).samples
    with SPACE.open(job.inputs["space"]) as file:
        space, memory = Space.from_state(get(file["space"])), file.attrs["memory"]
    shape = len(space.axes), len(samples.classes)
    blocks = Blocks(job.inputs["blocks"], settings["trees"], settings["depth"], *shape)
    size = sum(trees.compact().nbytes for trees in blocks)
    costs, levels = blocks.growth()
    costs |= {
        "train_memory": max(memory, costs["train_memory"]),
        "model_bytes": space.nbytes + size,
        "tree_bytes": size / blocks.n_trees,
    }
    weights = class_weights(samples, settings["class_weight"])
    forest = ObliqueForest(blocks, space, len(samples.classes), weights)
    linked = forest.state() | {"blocks": blocks.state(), "space": Link(job.inputs["space"])}
    save_cell(job, forest, samples, costs, {"levels": levels}, linked)
