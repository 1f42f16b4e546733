"""Learn the space that the oblique forests of one training set share."""

import time

from wordwood.encoding.matrix import Matrix
from wordwood.machine import peak_memory
from wordwood.stages.job import Job
from wordwood.trees.oblique_space import SPACE, learn_space


def run(job: Job) -> None:
    matrix = Matrix(job.inputs["train"], job.settings["norm"])
    labels, started = matrix.samples.targets, time.perf_counter()
    space, points = learn_space(matrix.read, labels, matrix.shape[1], job.threads)
    costs = {"seconds": time.perf_counter() - started, "memory": peak_memory()}
    SPACE.write(job.output, {"space": space.state(), "points": points, "targets": labels, **costs})
