"""Run a detector on its test scenes."""

from wordwood.datasets.images import Images
from wordwood.datasets.samples import Samples
from wordwood.detection.detector import Detector
from wordwood.detection.sources import true_boxes
from wordwood.detection.trial import Trial
from wordwood.stages.job import Job


def run(job: Job) -> None:
    detector, scenes = Detector.load(job.inputs["model"]), Samples.load(job.inputs["scenes"])
    trial = Trial.run(detector, Images(scenes), scenes.names(), true_boxes(scenes), job.threads)
    trial.save(job.output)
