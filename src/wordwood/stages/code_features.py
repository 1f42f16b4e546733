"""Code the training features as bytes, once for all the forests that are grown on them."""

import time

import numpy as np

from wordwood.encoding.matrix import Matrix
from wordwood.progress import track
from wordwood.stages.job import Job
from wordwood.store import put
from wordwood.trees.coding import CODES, apply_edges, find_edges


def run(job: Job) -> None:
    matrix = Matrix(job.inputs["train"], job.settings["norm"])
    started = time.process_time()
    chunks = map(matrix.read, track(matrix.slices(), "finding bins"))
    edges = find_edges(chunks, matrix.shape, job.threads)
    with CODES.create(job.output) as file:
        codes = file.create_dataset("codes", matrix.shape, np.uint8)
        for rows in track(matrix.slices(), "coding"):
            codes[rows] = apply_edges(matrix.read(rows), edges, job.threads)
        seconds = time.process_time() - started
        put(file, {"edges": edges, "targets": matrix.samples.targets, "seconds": seconds})
