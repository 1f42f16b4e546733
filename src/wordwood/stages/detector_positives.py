"""Cut a detector's positives to its window, and set some aside for validation."""

from wordwood.datasets.samples import Samples
from wordwood.detection.positives import Positives
from wordwood.detection.sources import objects
from wordwood.progress import track
from wordwood.stages.job import Job


def run(job: Job) -> None:
    found = track(objects(Samples.load(job.inputs["positives"])), "positives")
    width, height = job.settings["window"]
    Positives.collect(found, (width, height), job.settings["seed"]).save(job.output)
