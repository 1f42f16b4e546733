"""Draw a detector's page of the browser."""

from wordwood.datasets.images import Images
from wordwood.datasets.samples import Samples
from wordwood.detection.detector import Detector
from wordwood.detection.page import page
from wordwood.detection.positives import Positives
from wordwood.detection.trial import Trial
from wordwood.stages.job import Job

LABELS = {"cascade": "Cascade", "single": "One classifier of 200 features"}


def run(job: Job) -> None:
    inputs = job.inputs
    page(
        job.settings["name"],
        Detector.load(inputs["model"]),
        Positives.load(inputs["positives"]),
        {label: Trial.load(inputs[key]) for key, label in LABELS.items() if key in inputs},
        Images(Samples.load(inputs["scenes"])) if "scenes" in inputs else [],
        job.settings["notes"],
    ).save(job.output)
