"""Compute the training kernel matrix, once for all SVMs and dichotomies."""

import time

from wordwood.encoding.matrix import Matrix
from wordwood.stages.job import Job
from wordwood.svm.kernels import KERNEL, training_kernel


def run(job: Job) -> None:
    rows = Matrix(job.inputs["train"], job.settings["norm"]).read()
    kernel, started = job.settings["kernel"], time.process_time()
    gram, width = training_kernel(rows, kernel, job.threads)
    seconds = time.process_time() - started
    KERNEL.write(job.output, {"kernel": kernel, "gram": gram, "width": width, "seconds": seconds})
