"""Train the one 200-feature classifier that a cascade is compared with."""

from wordwood.detection.checkpoint import Checkpoint
from wordwood.detection.training import single_classifier
from wordwood.stages.detector_examples import read_job
from wordwood.stages.job import Job


def run(job: Job) -> None:
    cascade = single_classifier(*read_job(job), job.threads)
    Checkpoint(cascade, stopped="it is a single classifier").save(job.output)
